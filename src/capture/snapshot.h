#pragma once

#include "capture/capture.h"
#include "capture/words.h"
#include "device/device.h"

namespace drywave::capture {

/// Makes a capture of a launch that is about to run.
class Snapshot {
public:
  Snapshot(device::Device& device, const device::Launch& launch);

  /// To be called when the launch has run to its end.
  void addResults();

  const Capture& capture() const { return capture_; }
  /// Whether the launch was given an address in a code object, such as a function's, which no replay can move.
  bool pointsIntoCode() const { return pointsIntoCode_; }

private:
  /// An allocation of the device, or a variable of the launch's module.
  struct Place {
    uint64_t address = 0, size = 0;
    std::string variable;
    std::optional<unsigned> number; ///< Once it is in the capture.

    ByteView contents() const { return {reinterpret_cast<const uint8_t*>(address), size}; }
  };

  void findPlaces(device::Device& device, const object::CodeObject& code);
  ByteView initialValue(const Place& variable) const;
  unsigned include(Place& place, ByteView contents);
  bool follow(Pointer pointer, uint64_t word);
  void followArguments();
  void followContents(unsigned number);
  void followDescriptor(unsigned number, uint64_t offset);

  uint64_t imageAddress_;
  Bytes initialImage_;
  std::vector<Place> places_;
  RangeIndex placeIndex_, codeIndex_;
  Capture capture_;
  bool pointsIntoCode_ = false;
};

} // namespace drywave::capture

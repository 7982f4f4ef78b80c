// OpenCL kernels print without the host's help, and so do HIP's with -mprintf-kind=buffered. They append records to a
// buffer, each naming a format in the code object's metadata and then its arguments, and the host formats them when
// the kernel has ended. OpenCL names a format by its number, and HIP by its hash.
#pragma once

#include "device/device.h"

namespace drywave::hostcall {

class PrintfBuffer : public device::RuntimeServices {
public:
  /// Passes everything else on to the services that `launch` has now.
  PrintfBuffer(const device::Launch& launch, device::Memory& memory, uint64_t capacity);
  PrintfBuffer(const PrintfBuffer&) = delete;
  PrintfBuffer& operator=(const PrintfBuffer&) = delete;
  ~PrintfBuffer() override { memory_.free(shared_); }

  uint64_t hiddenArgument(std::string_view kind) override;
  void receive(uint32_t message, uint32_t payload) override { others_->receive(message, payload); }

  /// What the kernel has printed. A damaged record ends it.
  std::string text() const;

private:
  struct Shared;

  std::shared_ptr<device::RuntimeServices> others_;
  std::shared_ptr<device::Module> module_;
  device::Memory& memory_;
  uint32_t capacity_;
  Shared* shared_ = nullptr;
};

} // namespace drywave::hostcall

#pragma once

#include "hostcall/buffer.h"
#include "hostcall/grid_group.h"

namespace drywave::hostcall {

/// What all kernels may ask for. Each part is made when a kernel first has an argument for it.
class Services : public device::RuntimeServices {
public:
  explicit Services(device::Memory& memory, Printer printer = printNow)
      : memory_(memory), printer_(std::move(printer)) {}

  uint64_t hiddenArgument(std::string_view kind) override;
  void receive(uint32_t message, uint32_t payload) override;

private:
  Buffer& buffer();
  void* heap();

  device::Memory& memory_;
  Printer printer_;
  ForkSafeMutex mutex_;
  std::optional<Buffer> buffer_;
  void* heap_ = nullptr;
};

/// Adds what one cooperative launch needs to synchronise its grid.
std::shared_ptr<device::RuntimeServices> withGridSync(const device::Launch& launch, device::Memory& memory,
                                                      const GridGroup& group);

} // namespace drywave::hostcall

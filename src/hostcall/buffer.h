// Kernels ask the host for services, such as printf, through a buffer of packets.
//
// A wave pops a packet from the buffer's stack of free ones, fills in a slot for each lane, pushes the packet on the
// stack of ready ones, rings a doorbell and spins until the packet's ready flag is cleared. The doorbell raises an
// interrupt by a message, and we serve the packets inside that message. So no thread listens, and no wave spins.
#pragma once

#include "device/device.h"
#include "hostcall/printf.h"

#include <array>
#include <unordered_map>

namespace drywave::hostcall {

class Buffer {
public:
  Buffer(device::Memory& memory, Printer printer);

  /// For the kernel's hidden argument.
  void* address() const { return shared_; }
  void serveReadyPackets();

private:
  struct Shared;
  using Slot = std::array<uint64_t, 8>;

  void serve(uint32_t service, Slot& slot);
  void continueMessage(Slot& slot);
  void serveMemory(Slot& slot);

  device::Memory& memory_;
  Printer printer_;
  Shared* shared_;
  std::mutex mutex_;
  std::unordered_map<uint64_t, std::vector<uint64_t>> messages_; ///< Those that have begun and not ended.
  uint64_t messagesBegun_ = 0;
};

/// Zeroed memory that kernels may reach and the program does not own. Throws std::bad_alloc.
void* allocateForRuntime(device::Memory& memory, uint64_t size, std::string name);

} // namespace drywave::hostcall

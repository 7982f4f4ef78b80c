#include "hostcall/buffer.h"

#include "device/heap.h"

#include <cstdio>

namespace drywave::hostcall {
namespace {

/// Device code never checks for an empty stack, so there is a packet for every wave that a GPU can hold at once.
/// Those at the bottom of the stack are never touched, and cost only addresses.
constexpr uint64_t packetCount = 16384;
constexpr unsigned lanes = 64;
constexpr uint32_t printfService = 2, memoryService = 3;

struct PacketHeader {
  uint64_t next; ///< An index, under a tag that tells it from null and from its earlier selves.
  uint64_t activeLanes;
  uint32_t service;
  std::atomic<uint32_t> ready;
};

/// An HSA signal. Only one with a mailbox raises interrupts.
struct alignas(64) Signal {
  int64_t kind, value;
  uint64_t* mailbox;
  uint32_t event;
};

/// The first word of each piece of a message, which may take many calls.
struct MessageControl {
  uint64_t begins : 1, ends : 1, reserved : 3, words : 3, id : 56;
};

/// The first word chooses the stream.
uint64_t print(std::span<const uint64_t> message, const Printer& printer) {
  if (message.empty())
    return -1;
  const std::string text = formatPrintf(message.subspan(1));
  printer((message.front() & 1) != 0 ? stderr : stdout, text);
  return text.size();
}

} // namespace

/// The device libraries know the first six members.
struct Buffer::Shared {
  PacketHeader* headersAddress;
  void* payloadsAddress;
  Signal* doorbellAddress;
  uint64_t freeStack;
  std::atomic<uint64_t> readyStack;
  uint64_t indexMask;

  uint64_t mailbox;
  Signal doorbell;
  std::array<PacketHeader, packetCount> headers;
  std::array<std::array<Slot, lanes>, packetCount> payloads;
};

void* allocateForRuntime(device::Memory& memory, uint64_t size, std::string name) {
  void* pointer = memory.allocate(size, {.kind = device::MemoryKind::Runtime, .name = std::move(name)});
  if (pointer == nullptr)
    throw std::bad_alloc();
  return pointer;
}

Buffer::Buffer(device::Memory& memory, Printer printer)
    : memory_(memory), printer_(std::move(printer)),
      shared_(static_cast<Shared*>(allocateForRuntime(memory, sizeof(Shared), "hostcall buffer"))) {
  shared_->headersAddress = shared_->headers.data();
  shared_->payloadsAddress = shared_->payloads.data();
  shared_->doorbellAddress = &shared_->doorbell;
  shared_->indexMask = packetCount - 1;
  shared_->doorbell = {.kind = 1, .value = 1, .mailbox = &shared_->mailbox, .event = 1};
  for (uint64_t index = packetCount; index-- > 0;)
    shared_->headers[index].next = std::exchange(shared_->freeStack, packetCount | index);
}

void Buffer::serveReadyPackets() {
  const std::lock_guard lock(mutex_);
  for (uint64_t packet = shared_->readyStack.exchange(0); packet != 0;) {
    PacketHeader& header = shared_->headers[packet % packetCount];
    if (header.ready == 0)
      throw invalidInput("a kernel has damaged the hostcall buffer");
    for (unsigned lane = 0; lane < lanes; ++lane)
      if ((header.activeLanes >> lane & 1) != 0)
        serve(header.service, shared_->payloads[packet % packetCount][lane]);
    packet = header.next; // The packet is the wave's again once its flag is clear.
    header.ready = 0;
  }
}

void Buffer::serve(uint32_t service, Slot& slot) {
  if (service == printfService)
    continueMessage(slot);
  else if (service == memoryService)
    serveMemory(slot);
  else
    throw unsupported("hostcall service {} is not supported", service);
}

void Buffer::continueMessage(Slot& slot) {
  auto control = std::bit_cast<MessageControl>(slot[0]);
  if (control.begins) {
    control.begins = false;
    control.id = ++messagesBegun_;
  }
  std::vector<uint64_t>& message = messages_[control.id];
  message.insert(message.end(), slot.begin() + 1, slot.begin() + 1 + control.words);
  if (control.ends) {
    slot[0] = print(message, printer_);
    messages_.erase(control.id);
  } else {
    slot[0] = std::bit_cast<uint64_t>(control);
  }
}

/// Device malloc asks for slabs and large blocks by size, and gives them back by address.
void Buffer::serveMemory(Slot& slot) {
  const auto [address, size] = std::pair(slot[0], slot[1]);
  if (address != 0) {
    memory_.free(reinterpret_cast<void*>(address));
    return;
  }
  slot[0] = reinterpret_cast<uint64_t>(memory_.allocate(size, {.name = std::string(device::heapName)}));
}

} // namespace drywave::hostcall

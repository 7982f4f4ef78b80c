#include "hostcall/services.h"

namespace drywave::hostcall {
namespace {

/// The device library's allocator keeps its books here. All zeros is an empty heap.
constexpr uint64_t heapBytes = 128 << 10;

/// What the device library expects behind the argument for synchronising grids.
struct GridInfo {
  void* allGridsBarrier = nullptr;
  uint32_t gridIndex = 0, grids = 1;
  uint64_t earlierWorkItems = 0, allWorkItems = 0;
  uint64_t barrier = 0;
  uint32_t workgroups = 0;
};

/// Tools pass over the runtime's own memory, but they must see the order that this barrier makes.
void* allocateGridInfo(device::Memory& memory) {
  void* place = memory.allocate(sizeof(GridInfo), {.kind = device::MemoryKind::Host, .name = "grid barrier"});
  if (place == nullptr)
    throw std::bad_alloc();
  return place;
}

class GridServices : public device::RuntimeServices {
public:
  GridServices(const device::Launch& launch, device::Memory& memory, const GridGroup& group)
      : shared_(launch.services), memory_(memory),
        info_(new (allocateGridInfo(memory))
                  GridInfo{.allGridsBarrier = group.barrier.get(),
                           .gridIndex = group.index,
                           .grids = group.grids,
                           .earlierWorkItems = group.earlierWorkItems,
                           .allWorkItems = group.barrier ? group.allWorkItems : launch.workItems().volume(),
                           .workgroups = static_cast<uint32_t>(launch.workgroups().volume())}) {}
  GridServices(const GridServices&) = delete;
  GridServices& operator=(const GridServices&) = delete;
  ~GridServices() override { memory_.free(info_); }

  uint64_t hiddenArgument(std::string_view kind) override {
    if (kind == "global_wave_sync") // No kernel uses both kinds of barrier.
      return reinterpret_cast<uint64_t>(&info_->barrier);
    return kind == "hidden_multigrid_sync_arg" ? reinterpret_cast<uint64_t>(info_) : shared_->hiddenArgument(kind);
  }
  void receive(uint32_t message, uint32_t payload) override { shared_->receive(message, payload); }

private:
  std::shared_ptr<device::RuntimeServices> shared_;
  device::Memory& memory_;
  GridInfo* info_;
};

} // namespace

Buffer& Services::buffer() {
  const std::lock_guard lock(mutex_);
  return buffer_ ? *buffer_ : buffer_.emplace(memory_, printer_);
}

void* Services::heap() {
  const std::lock_guard lock(mutex_);
  if (heap_ == nullptr)
    heap_ = allocateForRuntime(memory_, heapBytes, "device heap's books");
  return heap_;
}

uint64_t Services::hiddenArgument(std::string_view kind) {
  if (kind == "hidden_hostcall_buffer")
    return reinterpret_cast<uint64_t>(buffer().address());
  return kind == "hidden_heap_v1" ? reinterpret_cast<uint64_t>(heap()) : 0;
}

void Services::receive(uint32_t /*message*/, uint32_t /*payload*/) { buffer().serveReadyPackets(); }

std::shared_ptr<device::RuntimeServices> withGridSync(const device::Launch& launch, device::Memory& memory,
                                                      const GridGroup& group) {
  return std::make_shared<GridServices>(launch, memory, group);
}

} // namespace drywave::hostcall

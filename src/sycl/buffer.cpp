#include "sycl/buffer.h"

#include <algorithm>

namespace drywave::sycl {

class Buffer::Contents {
public:
  /// Unless the program has promised to keep `initial`, it is copied.
  Contents(size_t size, const char* initial, bool isKept) : size_(size), initial_(initial) {
    if (initial != nullptr && !isKept)
      initial_ = initialCopy_.assign(initial, size).data();
  }
  Contents(const Contents&) = delete;
  Contents& operator=(const Contents&) = delete;
  ~Contents() {
    for (const auto& [device, copy] : copies_)
      hip::deviceFree.attempt(copy.start);
  }

  /// The device is the current one.
  char* use(int device, hip::Stream stream, Access access) {
    const std::scoped_lock lock(mutex_);
    Copy& copy = copies_[device];
    if (copy.start == nullptr)
      hip::deviceMalloc(&copy.start, size_);
    if (!copy.isCurrent)
      refresh(copy, stream);
    if (access == Access::Write)
      for (auto& [other, its] : copies_)
        its.isCurrent = other == device;
    return static_cast<char*>(copy.start);
  }

private:
  struct Copy {
    void* start = nullptr;
    bool isCurrent = false;
  };

  /// It waits on both sides. The command's events need not cover writes to other parts of the buffer, and commands in
  /// other streams will take the copy to be there.
  void refresh(Copy& copy, hip::Stream stream) {
    const void* source = initial_;
    if (const auto latest = std::ranges::find_if(copies_, [](auto& each) { return each.second.isCurrent; });
        latest != copies_.end()) {
      const hip::CurrentDevice owner(latest->first);
      hip::deviceSynchronize();
      source = latest->second.start;
    }
    if (source != nullptr) {
      hip::memcpyAsync(copy.start, source, size_, hip::memcpyDefault, stream);
      hip::streamSynchronize(stream);
    }
    copy.isCurrent = true;
    initial_ = nullptr;
    std::string().swap(initialCopy_);
  }

  size_t size_;
  const char* initial_;
  std::string initialCopy_;
  std::mutex mutex_;
  std::map<int, Copy> copies_;
};

Buffer::Buffer(Context& context, MemoryFlag flags, size_t size, void* host) : context(context), size(size) {
  const bool isKept = hasAny(flags, MemoryFlag::UseHostPointer);
  const bool hasContents = isKept || hasAny(flags, MemoryFlag::AllocCopyHostPointer);
  require(size != 0, Result::InvalidBufferSize);
  require(!hasContents || host != nullptr, Result::InvalidHostPtr);
  host_ = isKept ? static_cast<char*>(host) : nullptr;
  contents_ = std::make_shared<Contents>(size, hasContents ? static_cast<char*>(host) : nullptr, isKept);
}

Buffer::Buffer(const Buffer& whole, const BufferRegion& region)
    : context(*whole.context), size(region.size), contents_(whole.contents_), origin_(whole.origin_ + region.origin) {
  require(size != 0 && size <= whole.size && region.origin <= whole.size - size, Result::InvalidBufferSize);
  host_ = whole.host_ != nullptr ? whole.host_ + region.origin : nullptr;
}

char* Buffer::at(const Submission& submission, Access access, size_t offset, size_t bytes) const {
  require(submission.queue().context.get() == context.get(), Result::InvalidContext);
  require(bytes <= size && offset <= size - bytes, Result::InvalidSize);
  return contents_->use(submission.device().ordinal, submission.stream(), access) + origin_ + offset;
}

char* Buffer::on(Device& device) const {
  context->requireMember(device);
  const hip::CurrentDevice current(device.ordinal);
  return contents_->use(device.ordinal, nullptr, Access::Write) + origin_;
}

void* Buffer::map(const Submission& submission, MapFlag flags, size_t offset, size_t bytes) {
  const char* source = at(submission, Access::Read, offset, bytes);
  Mapping mapping{offset, bytes, hasAny(flags, allOf(MapFlag::Write, MapFlag::WriteInvalidateRegion))};
  if (host_ == nullptr)
    mapping.memory = std::make_unique_for_overwrite<char[]>(bytes);
  char* address = host_ != nullptr ? host_ + offset : mapping.memory.get();
  if (!hasAny(flags, MapFlag::WriteInvalidateRegion))
    hip::memcpyAsync(address, source, bytes, hip::memcpyDefault, submission.stream());
  const std::scoped_lock lock(mutex_);
  mappings_.emplace(address, std::move(mapping));
  return address;
}

void Buffer::unmap(const Submission& submission, void* address) {
  std::unique_lock lock(mutex_);
  const auto entry = mappings_.extract(address);
  lock.unlock();
  require(!entry.empty(), Result::InvalidMemObject);
  const Mapping& mapping = entry.mapped();
  if (mapping.isWritten)
    hip::memcpyAsync(at(submission, Access::Write, mapping.offset, mapping.size), address, mapping.size,
                     hip::memcpyDefault, submission.stream());
  submission.synchronize(); // The mapping's memory is about to go.
}

void addBufferCalls(Calls& calls) {
  calls.add("urMemBufferCreate",
            [](Context& context, MemoryFlag flags, size_t size, const BufferProperties* properties, Buffer*& buffer) {
              buffer = new Buffer(context, flags, size, properties != nullptr ? properties->host : nullptr);
            });
  calls.add("urMemBufferPartition", [](Buffer& whole, MemoryFlag, uint32_t /*kind*/, const BufferRegion& region,
                                       Buffer*& part) { part = new Buffer(whole, region); });
  calls.addCounting<Buffer>("urMem");
  calls.add("urMemGetNativeHandle", [](Buffer& buffer, Device* device, void*& native) {
    native = buffer.on(device != nullptr ? *device : *buffer.context->devices.front());
  });
  calls.addQuery("urMemGetInfo", [](Buffer& buffer, MemoryInfo what) -> Answer {
    switch (what) {
    case MemoryInfo::Size:
      return buffer.size;
    case MemoryInfo::Context:
      return buffer.context.get();
    case MemoryInfo::ReferenceCount:
      return buffer.references.load();
    }
    unknownQuery();
  });

  calls.add("urEnqueueMemBufferMap",
            [](Queue& queue, Buffer& buffer, bool isBlocking, MapFlag flags, size_t offset, size_t size,
               uint32_t waitCount, Event* const* waits, Event** result, void*& address) {
              Submission submission(queue, Command::MemBufferMap, waitCount, waits, result);
              address = buffer.map(submission, flags, offset, size);
              submission.blockIf(isBlocking);
              submission.finish();
            });
  addCommand<Command::MemUnmap>(calls, "urEnqueueMemUnmap", [](Submission& submission, Buffer& buffer, void* address) {
    buffer.unmap(submission, address);
  });
}

} // namespace drywave::sycl

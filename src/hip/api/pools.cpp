#include "hip/api/call.h"
#include "hip/api/location.h"
#include "hip/pool.h"

namespace drywave::hip {

/// hipMemPoolProps.
struct PoolProperties {
  int allocationType, handleTypes;
  Location location;
  void* securityAttributes;
  size_t limit;
};

namespace {

bool isFlag(Pool::Attribute attribute) { return attribute < Pool::Attribute::ReleaseThreshold; }

template <typename Body>
Status withPool(const Pool* handle, Body body) {
  return call([&](Runtime& runtime) { body(runtime, *runtime.part<Pools>().find(handle)); });
}

void* allocateInOrder(Stream& stream, Pool& pool, size_t size) {
  if (size == 0)
    return nullptr;
  const std::shared_ptr<Capture> capture = stream.capture();
  return capture ? capture->allocate(stream, pool.gpu, size) : pool.allocate(stream, size);
}

} // namespace

extern "C" {

Status hipMallocAsync(void** result, size_t size, Stream* handle) {
  return call([&](Runtime& runtime) {
    void*& place = required(result);
    const std::shared_ptr<Stream> stream = runtime.streams.find(handle, Status::InvalidHandle);
    auto& pools = runtime.part<Pools>();
    place = allocateInOrder(*stream, *pools.find(pools.currentOf(stream->gpu)), size);
  });
}

Status hipMallocFromPoolAsync(void** result, size_t size, Pool* handle, Stream* stream) {
  return withPool(handle, [&](Runtime& runtime, Pool& pool) {
    void*& place = required(result);
    place = allocateInOrder(*runtime.streams.find(stream, Status::InvalidHandle), pool, size);
  });
}

Status hipFreeAsync(void* pointer, Stream* handle) {
  return call([&](Runtime& runtime) {
    require(pointer != nullptr);
    const std::shared_ptr<Stream> stream = runtime.streams.find(handle, Status::InvalidHandle);
    std::shared_ptr<Pool> pool;
    if (!stream->capture()) {
      runtime.streams.checkImplicitCapture(*stream);
      pool = std::dynamic_pointer_cast<Pool>(runtime.allocations.expectBack(pointer).lender);
    }
    const Marker place = runtime.submit(*stream, Free{pointer});
    if (pool)
      pool->noteFree(pointer, place);
  });
}

Status hipDeviceGetDefaultMemPool(Pool** pool, int ordinal) {
  return call([&](Runtime& runtime) {
    Pool*& place = required(pool);
    place = runtime.part<Pools>().defaultOf(runtime.gpus[ordinal]);
  });
}

Status hipDeviceGetMemPool(Pool** pool, int ordinal) {
  return call([&](Runtime& runtime) {
    require(runtime.gpus.has(ordinal));
    required(pool) = runtime.part<Pools>().currentOf(runtime.gpus[ordinal]);
  });
}

Status hipDeviceSetMemPool(int ordinal, Pool* handle) {
  return withPool(handle, [&](Runtime& runtime, Pool& pool) {
    require(runtime.gpus.has(ordinal));
    require(pool.gpu.ordinal == ordinal, Status::InvalidDevice);
    runtime.part<Pools>().currentOf(pool.gpu) = &pool;
  });
}

Status hipMemPoolCreate(Pool** pool, const PoolProperties* properties) {
  return call([&](Runtime& runtime) {
    require(pool != nullptr && required(properties).allocationType == pinnedAllocation);
    *pool =
        runtime.part<Pools>().create(properties->location.gpu(runtime), {properties->limit, properties->handleTypes});
  });
}

Status hipMemPoolDestroy(Pool* pool) {
  return call([&](Runtime& runtime) { runtime.part<Pools>().destroy(pool); });
}

Status hipMemPoolTrimTo(Pool* handle, size_t bytes) {
  return withPool(handle, [&](Runtime&, Pool& pool) { pool.trimTo(bytes); });
}

Status hipMemPoolGetAttribute(Pool* handle, Pool::Attribute attribute, void* value) {
  return withPool(handle, [&](Runtime&, const Pool& pool) {
    if (isFlag(attribute))
      required(static_cast<int*>(value)) = static_cast<int>(pool.get(attribute));
    else
      required(static_cast<uint64_t*>(value)) = pool.get(attribute);
  });
}

Status hipMemPoolSetAttribute(Pool* handle, Pool::Attribute attribute, void* value) {
  return withPool(handle, [&](Runtime&, Pool& pool) {
    require(value != nullptr);
    pool.set(attribute, isFlag(attribute) ? *static_cast<unsigned*>(value) : *static_cast<uint64_t*>(value));
  });
}

Status hipMemPoolSetAccess(Pool* handle, const AccessRule* rules, size_t count) {
  return withPool(handle, [&](Runtime& runtime, Pool& pool) {
    require(rules != nullptr);
    require(std::cmp_less_equal(count, runtime.gpus.count()), Status::InvalidDevice);
    for (const AccessRule& rule : std::span(rules, count)) {
      Gpu& guest = rule.location.gpu(runtime, Status::InvalidDevice);
      require(rule.isValid());
      pool.setAccess(guest, rule.access);
    }
  });
}

Status hipMemPoolGetAccess(Access* access, Pool* handle, const Location* location) {
  return withPool(handle, [&](Runtime& runtime, const Pool& pool) {
    required(access) = pool.accessOf(required(location).gpu(runtime));
  });
}

} // extern "C"
} // namespace drywave::hip

// How a lambda becomes one of the interface's C functions.
#pragma once

#include "sycl/abi.h"

#include <atomic>
#include <map>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace drywave::sycl {

/// Thrown to end a call. SYCL shows the message only if the result is `AdapterSpecific`.
struct Failure {
  Result result;
  std::string message;
  int hipStatus = 0;
};

inline void require(bool condition, Result otherwise) {
  if (!condition)
    throw Failure{otherwise};
}

/// Says once, on standard error, that the adapter lacks this.
[[noreturn]] void refuse(const std::string& what);

/// The latest of this thread.
const Failure& lastFailure();
Result resultOfCurrentException();

using Slot = void (*)();
const Slot* dispatchTable();

/// What every object begins with, so none may have virtual functions.
struct Handle {
  const Slot* table = dispatchTable(); ///< Where the loader looks to find out whose object this is.
  std::atomic<uint32_t> references = 1;
};

template <typename Object>
void release(Object& object) {
  if (--object.references == 0)
    delete &object;
}

/// Keeps an object for as long as another needs it.
template <typename Object>
class Retained {
public:
  explicit Retained(Object& object) : object_(&object) { ++object.references; }
  Retained(const Retained&) = delete;
  Retained& operator=(const Retained&) = delete;
  ~Retained() { release(*object_); }

  Object* get() const { return object_; }
  Object* operator->() const { return object_; }
  Object& operator*() const { return *object_; }

private:
  Object* object_;
};

/// The bytes that a query returns. The type must be exactly the one that the interface prescribes.
class Answer {
public:
  template <typename Value>
    requires std::is_trivially_copyable_v<Value>
  Answer(Value value) : Answer(&value, sizeof(Value)) {} // NOLINT(bugprone-sizeof-expression)
  template <typename Value>
  Answer(const std::vector<Value>& values)
      : Answer(values.data(), values.size() * sizeof(Value)) {} // NOLINT(bugprone-sizeof-expression)
  Answer(const std::string& text) : Answer(text.c_str(), text.size() + 1) {}
  Answer(const char* text) : Answer(std::string(text)) {}

  void tell(size_t room, void* value, size_t* size) const;

private:
  Answer(const void* bytes, size_t size) : bytes_(static_cast<const char*>(bytes), size) {}

  std::string bytes_;
};

[[noreturn]] inline void unknownQuery() { throw Failure{Result::UnsupportedEnumeration}; }

/// Hands out as many handles as there is room for, and their number.
template <typename Object>
void tellHandles(const std::vector<Object*>& all, uint32_t room, Object** handles, uint32_t* count) {
  for (size_t i = 0; handles != nullptr && i < room && i < all.size(); ++i)
    handles[i] = all[i];
  if (count != nullptr)
    *count = all.size();
}

struct EntryPoint {
  Slot function;
  std::vector<size_t> parameterSizes;
};

/// The functions that are implemented, by name.
class Calls {
public:
  /// The lambda has the function's parameters, with a reference for each pointer that may not be null.
  template <typename Body>
  void add(const std::string& name, Body /*body*/) {
    bind(name, &Body::operator());
  }

  /// The lambda returns an `Answer`, and lacks the three parameters that say where it goes.
  template <typename Body>
  void addQuery(const std::string& name, Body /*body*/) {
    bindQuery(name, &Body::operator());
  }

  /// PREFIXRetain and PREFIXRelease.
  template <typename Object>
  void addCounting(const std::string& prefix) {
    add(prefix + "Retain", [](Object& object) { ++object.references; });
    add(prefix + "Release", [](Object& object) { release(object); });
  }

  const std::map<std::string, EntryPoint>& entryPoints() const { return entryPoints_; }

private:
  template <typename Parameter>
  using Passed = std::conditional_t<std::is_reference_v<Parameter>, std::remove_reference_t<Parameter>*, Parameter>;

  template <typename Parameter>
  static Parameter receive(Passed<Parameter> argument) {
    if constexpr (std::is_reference_v<Parameter>) {
      constexpr bool isHandle = std::is_convertible_v<Passed<Parameter>, const Handle*>;
      require(argument != nullptr, isHandle ? Result::InvalidNullHandle : Result::InvalidNullPointer);
      return *argument;
    } else {
      return argument;
    }
  }

  template <typename Body, typename... Parameters>
  static Result enter(Passed<Parameters>... arguments) {
    try {
      Body{}(receive<Parameters>(arguments)...);
      return Result::Success;
    } catch (...) {
      return resultOfCurrentException();
    }
  }

  template <typename Body, typename... Parameters>
  void bind(const std::string& name, void (Body::* /*signature*/)(Parameters...) const) {
    // NOLINTNEXTLINE(bugprone-sizeof-expression)
    keep(name, reinterpret_cast<Slot>(&enter<Body, Parameters...>), {sizeof(Passed<Parameters>)...});
  }

  template <typename Body, typename... Parameters>
  void bindQuery(const std::string& name, Answer (Body::* /*signature*/)(Parameters...) const) {
    add(name, [](Parameters... arguments, size_t room, void* value, size_t* size) {
      Body{}(arguments...).tell(room, value, size);
    });
  }

  void keep(const std::string& name, Slot function, std::initializer_list<size_t> parameterSizes);

  std::map<std::string, EntryPoint> entryPoints_;
};

void addPlatformCalls(Calls& calls);
void addDeviceQueries(Calls& calls);
void addContextCalls(Calls& calls);
void addQueueCalls(Calls& calls);
void addBufferCalls(Calls& calls);
void addTransferCalls(Calls& calls);
void addProgramCalls(Calls& calls);
void addKernelCalls(Calls& calls);

const Calls& implementedCalls();

} // namespace drywave::sycl

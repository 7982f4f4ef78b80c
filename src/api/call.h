// What every function of the C API does at the border: check pointers, copy sized structs, and catch.
#pragma once

#include "api/drywave.h"
#include "support/error.h"

#include <algorithm>
#include <cstring>

namespace drywave::api {

/// Keeps the message of the exception that is being handled, and returns its status.
drywave_status statusOfCurrentException() noexcept;

drywave_status call(const auto& body) noexcept {
  try {
    body();
    return DRYWAVE_OK;
  } catch (...) {
    return statusOfCurrentException();
  }
}

template <typename T>
T& required(T* pointer, std::string_view name) {
  if (pointer == nullptr)
    throw invalidInput("'{}' is null", name);
  return *pointer;
}

/// The size of a struct in version 1. When one grows, it gets a specialisation that keeps the old number.
template <typename Struct>
constexpr size_t firstSizeOf = sizeof(Struct);

template <typename Struct>
size_t sizeOf(const Struct* theirs, std::string_view name) {
  constexpr size_t largest = 4096;
  const size_t size = required(theirs, name).size;
  if (size < firstSizeOf<Struct> || size > largest)
    throw invalidInput("the size in '{}' is {}; set it to the size of the struct", name, size);
  return size;
}

/// What an older caller lacks is zero. What a newer one has added must be, or it would be ignored.
template <typename Struct>
Struct copyIn(const Struct* theirs, std::string_view name) {
  const size_t size = sizeOf(theirs, name), known = std::min(size, sizeof(Struct));
  const auto* bytes = reinterpret_cast<const char*>(theirs);
  if (std::any_of(bytes + known, bytes + size, [](char byte) { return byte != 0; }))
    throw unsupported("'{}' sets a member that is newer than this library", name);
  Struct ours{};
  std::memcpy(&ours, theirs, known);
  return ours;
}

template <typename Struct>
void copyOut(Struct ours, Struct* theirs, std::string_view name) {
  ours.size = sizeOf(theirs, name);
  std::memset(theirs, 0, ours.size);
  std::memcpy(theirs, &ours, std::min(ours.size, sizeof(Struct)));
}

} // namespace drywave::api

// The fixed part of the program that declarations_test.cpp writes, and links with a real loader.
#include "sycl/abi.h"

#include <ur_api.h>

#include <cstdio>
#include <utility>
#include <vector>

namespace ours = drywave::sycl;

static_assert(ours::apiVersion == UR_API_VERSION_CURRENT);

int checks = 0, failures = 0;
ur_device_handle_t device = nullptr;

void expect(bool holds, const char* what) {
  ++checks;
  failures += !holds;
  if (!holds)
    std::printf("%s differs\n", what);
}

/// The member's offset and size.
std::pair<long, size_t> placeOf(const auto& whole, const auto& member) {
  return {reinterpret_cast<const char*>(&member) - reinterpret_cast<const char*>(&whole), sizeof member};
}

template <typename... Parameters>
std::vector<size_t> sizesOf(ur_result_t (*)(Parameters...)) {
  return {sizeof(Parameters)...};
}

template <size_t... Slot>
std::vector<void*> numberedSlots(std::index_sequence<Slot...>) {
  return {reinterpret_cast<void*>(+[] { return int{Slot}; })...};
}

/// Which slot of a handle's table the loader's function calls. The table begins with its own address, so a word that
/// points to it passes both for a handle and for a list of handles.
int slotOf(void* function) {
  static std::vector<void*> slots = numberedSlots(std::make_index_sequence<256>());
  slots[0] = slots.data();
  std::vector<void*> words(8, slots.data());
  return reinterpret_cast<int (*)(...)>(function)(&words[0], &words[1], &words[2], &words[3], &words[4], &words[5],
                                                  &words[6], &words[7]);
}

template <typename Answer>
void expectAnswer(ur_device_info_t query, bool isOptional, const char* name) {
  size_t size = 0;
  const ur_result_t result = urDeviceGetInfo(device, query, 0, nullptr, &size);
  expect(result == UR_RESULT_SUCCESS ? size == sizeof(Answer)
                                     : isOptional && result == UR_RESULT_ERROR_UNSUPPORTED_ENUMERATION,
         name);
}

void compare();

int main() {
  ur_adapter_handle_t adapter = nullptr;
  ur_platform_handle_t platform = nullptr;
  urLoaderInit(0, nullptr);
  urAdapterGet(1, &adapter, nullptr);
  urPlatformGet(adapter, 1, &platform, nullptr);
  urDeviceGet(platform, UR_DEVICE_TYPE_GPU, 1, &device, nullptr);
  compare();
  std::printf("%d checks, %d failed\n", checks, failures);
  return failures != 0;
}

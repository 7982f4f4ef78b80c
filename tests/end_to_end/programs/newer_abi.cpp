// Stands for a program that was built with HIP 6 or 7, and opens the runtime by the path that it is given.
// The offsets and numbers are those of HIP 7.1's headers.
#include <dlfcn.h>

#include <cstdio>
#include <cstring>
#include <initializer_list>

/// Copies a 2 x 2 corner of padded rows into the middle of an array, and reads all of that back.
void copyInABatch(auto call) {
  struct Side {
    int type;
    void* start;
    size_t numbers[3];
  };
  struct Copy {
    Side from, to;
    size_t extent[3];
    int accessOrder = 1, flags = 0;
  };
  constexpr int memory = 1, array = 2, channels[5] = {16, 0, 0, 0, 0};
  void* handle = nullptr;
  call("hipMallocArray", "hip_4.2", &handle, channels, size_t{3}, size_t{3}, 0);
  short given[9] = {1, 2, 3, 4, 5, 6, 7, 8, 9}, result[9] = {};
  Copy copies[] = {{{memory, given}, {array, handle}, {3, 3, 1}},
                   {{memory, given, {3}}, {array, handle, {1, 1}}, {2, 2, 1}},
                   {{array, handle}, {memory, result}, {3, 3, 1}},
                   {{array, handle, {1}}, {memory, result}, {3, 3, 1}}};
  for (const size_t count : {4, 3}) {
    size_t failed = 0;
    const int status = call("hipMemcpy3DBatchAsync", "hip_7.1", count, copies, &failed, 0ULL, nullptr);
    call("hipDeviceSynchronize", "hip_4.2");
    std::printf("status %d at %zd: ", status, failed);
    for (const short number : result)
      std::printf("%d", number);
    std::puts("");
  }
}

int main(int count, char** argv) {
  void* library = dlopen(argv[1], RTLD_NOW);
  if (library == nullptr)
    return std::puts(dlerror());
  const auto call = [=](const char* name, const char* version, auto... arguments) {
    return reinterpret_cast<int (*)(decltype(arguments)...)>(dlvsym(library, name, version))(arguments...);
  };

  if (count > 2) {
    copyInABatch(call);
    return 0;
  }

  int version = 0;
  call("hipRuntimeGetVersion", "hip_4.2", &version);
  std::printf("version %d, %s 7.1's calls\n", version / 10'000'000,
              dlvsym(library, "hipStreamGetId", "hip_7.1") != nullptr ? "with" : "without");

  alignas(8) int words[1472 / 4 + 1];
  std::memset(words, -1, sizeof words);
  call("hipGetDevicePropertiesR0600", "hip_6.0", words, 0);
  std::printf("%s: major %d, warp %d, units %d, cooperative %d, large BAR %d, guard %d\n",
              reinterpret_cast<char*>(words) + 1160, words[360 / 4], words[308 / 4], words[388 / 4], words[688 / 4],
              words[1464 / 4], words[1472 / 4]);

  void *properties = nullptr, *foreign = nullptr;
  call("hipGetProcAddress", "hip_6.1", "hipGetDeviceProperties", &properties, 602, 0L, nullptr);
  call("hipGetProcAddress", "hip_6.1", "malloc", &foreign, 602, 0L, nullptr);
  std::printf("by name: %s layout, %s for malloc\n",
              properties == dlsym(library, "hipGetDevicePropertiesR0600") ? "6.0's" : "another",
              foreign == nullptr ? "none" : "one");

  std::printf("unknown limits: %d, %d\n", call("hipDeviceSetLimit", "hip_5.3", -1, 0L),
              call("hipDeviceSetLimit", "hip_5.3", 0xffff, 0L));

  void *device = nullptr, *host = nullptr, *managed = nullptr, *unknown = &version;
  call("hipMalloc", "hip_4.2", &device, sizeof(int));
  call("hipHostAlloc", "hip_4.2", &host, sizeof(int), 0);
  call("hipMallocManaged", "hip_4.2", &managed, sizeof(int), 1);
  for (void* pointer : {unknown, host, device, managed})
    if (call("hipPointerGetAttributes", "hip_4.2", words, pointer) == 0)
      std::printf("type %d\n", words[0]);
}

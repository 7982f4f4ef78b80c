// Stands for a program that was built with HIP 6 or 7, and opens the runtime by the path that it is given.
// The offsets and numbers are those of HIP 7.1's headers.
#include <dlfcn.h>

#include <cstdio>
#include <cstring>
#include <initializer_list>

int main(int, char** argv) {
  void* library = dlopen(argv[1], RTLD_NOW);
  if (library == nullptr)
    return std::puts(dlerror());
  const auto call = [=](const char* name, const char* version, auto... arguments) {
    return reinterpret_cast<int (*)(decltype(arguments)...)>(dlvsym(library, name, version))(arguments...);
  };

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

  void *device = nullptr, *host = nullptr, *managed = nullptr, *unknown = &version;
  call("hipMalloc", "hip_4.2", &device, sizeof(int));
  call("hipHostAlloc", "hip_4.2", &host, sizeof(int), 0);
  call("hipMallocManaged", "hip_4.2", &managed, sizeof(int), 1);
  for (void* pointer : {unknown, host, device, managed})
    if (call("hipPointerGetAttributes", "hip_4.2", words, pointer) == 0)
      std::printf("type %d\n", words[0]);
}

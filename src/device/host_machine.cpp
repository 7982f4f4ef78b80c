#include "device/host_machine.h"

#include <sched.h>
#include <sys/mman.h>
#include <unistd.h>

namespace drywave::device {

uint64_t hostMemoryBytes() {
  static const uint64_t bytes = static_cast<uint64_t>(sysconf(_SC_PHYS_PAGES)) * getpagesize();
  return bytes;
}

unsigned hostCores() {
  cpu_set_t allowed;
  return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : sysconf(_SC_NPROCESSORS_ONLN);
}

bool isMappedOnHost(uint64_t address, uint64_t size) {
  const uint64_t before = address % getpagesize();
  // This writes nothing, and fails at a hole.
  return size <= INT64_MAX && msync(reinterpret_cast<void*>(address - before), before + size, MS_ASYNC) == 0;
}

} // namespace drywave::device

// PoCL, which compiles OpenCL C for the host's own instruction set: the native code that drywave is measured against.
#pragma once

#include "bench/contestant.h"

#include <CL/cl.h>

namespace drywave::bench {

class Pocl {
public:
  /// conda-forge's PoCL needs a newer C++ library than the system's, and a process can hold only one. So this starts
  /// the program again with the library from `prefix`, unless that has been done.
  static void restartWithLibraryFrom(const std::string& prefix, char** arguments);

  /// Refuses any version but 7.1. Older ones are many times slower on kernels with barriers.
  Pocl(const std::string& prefix, unsigned threads);
  Pocl(const Pocl&) = delete;
  Pocl& operator=(const Pocl&) = delete;
  ~Pocl();

  const std::string& version() const { return version_; }

  /// `workload` must outlive the result.
  std::unique_ptr<Contestant> prepare(const Workload& workload) const;

private:
  std::string version_;
  cl_device_id device_ = nullptr;
  cl_context context_ = nullptr;
  cl_command_queue queue_ = nullptr;
};

} // namespace drywave::bench

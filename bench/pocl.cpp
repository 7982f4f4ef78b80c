#include "bench/pocl.h"

#include "bench/shared_library.h"
#include "support/error.h"
#include "support/file.h"
#include "support/process.h"

#include <dlfcn.h>
#include <unistd.h>

#include <array>
#include <source_location>

namespace drywave::bench {
namespace {

/// The loader is found at run time, so that the other sections run on a machine without it.
struct OpenCl {
  SharedLibrary library{"libOpenCL.so.1", "Install ocl-icd-libopencl1, or pass --alone"};
  decltype(&clBuildProgram) buildProgram = library.find("clBuildProgram");
  decltype(&clCreateBuffer) createBuffer = library.find("clCreateBuffer");
  decltype(&clCreateCommandQueue) createCommandQueue = library.find("clCreateCommandQueue");
  decltype(&clCreateContext) createContext = library.find("clCreateContext");
  decltype(&clCreateKernelsInProgram) createKernelsInProgram = library.find("clCreateKernelsInProgram");
  decltype(&clCreateProgramWithSource) createProgramWithSource = library.find("clCreateProgramWithSource");
  decltype(&clEnqueueNDRangeKernel) enqueueNDRangeKernel = library.find("clEnqueueNDRangeKernel");
  decltype(&clEnqueueReadBuffer) enqueueReadBuffer = library.find("clEnqueueReadBuffer");
  decltype(&clEnqueueWriteBuffer) enqueueWriteBuffer = library.find("clEnqueueWriteBuffer");
  decltype(&clFinish) finish = library.find("clFinish");
  decltype(&clGetDeviceIDs) getDeviceIDs = library.find("clGetDeviceIDs");
  decltype(&clGetDeviceInfo) getDeviceInfo = library.find("clGetDeviceInfo");
  decltype(&clGetPlatformIDs) getPlatformIDs = library.find("clGetPlatformIDs");
  decltype(&clGetPlatformInfo) getPlatformInfo = library.find("clGetPlatformInfo");
  decltype(&clReleaseCommandQueue) releaseCommandQueue = library.find("clReleaseCommandQueue");
  decltype(&clReleaseContext) releaseContext = library.find("clReleaseContext");
  decltype(&clReleaseKernel) releaseKernel = library.find("clReleaseKernel");
  decltype(&clReleaseMemObject) releaseMemObject = library.find("clReleaseMemObject");
  decltype(&clReleaseProgram) releaseProgram = library.find("clReleaseProgram");
  decltype(&clSetKernelArg) setKernelArg = library.find("clSetKernelArg");
};

const OpenCl& openCl() {
  static const OpenCl functions;
  return functions;
}

void check(cl_int status, std::source_location where = std::source_location::current()) {
  if (status != CL_SUCCESS)
    throw std::runtime_error(fmt::format("OpenCL error {} at {}:{}", status, where.file_name(), where.line()));
}

/// Calls one of the functions that return an object and take a place for their status last.
template <typename Create, typename... Arguments>
auto create(Create function, Arguments... arguments) {
  cl_int status = CL_SUCCESS;
  const auto object = function(arguments..., &status);
  check(status);
  return object;
}

class PoclKernel : public Contestant {
public:
  PoclKernel(const Workload& workload, cl_device_id device, cl_context context, cl_command_queue queue)
      : workload_(workload), queue_(queue) {
    const std::string source = readTextFile(projectFile(workload.source));
    const char* text = source.c_str();
    program_ = create(openCl().createProgramWithSource, context, 1, &text, nullptr);
    check(openCl().buildProgram(program_, 1, &device, "", nullptr, nullptr));
    check(openCl().createKernelsInProgram(program_, 1, &kernel_, nullptr));
    for (cl_uint index = 0; const Argument& argument : workload.arguments)
      pass(context, index++, argument);
  }
  PoclKernel(const PoclKernel&) = delete;
  PoclKernel& operator=(const PoclKernel&) = delete;
  ~PoclKernel() override {
    for (cl_mem buffer : buffers_)
      openCl().releaseMemObject(buffer);
    openCl().releaseKernel(kernel_);
    openCl().releaseProgram(program_);
  }

  std::string name() const override { return workload_.source + " on PoCL"; }

  void resetOutput() override {
    check(openCl().enqueueWriteBuffer(queue_, output_, CL_TRUE, 0, initialOutput_.size(), initialOutput_.data(), 0,
                                      nullptr, nullptr));
  }

  void run() override {
    const Dim3 grid = workload_.grid, block = workload_.block;
    const std::array<size_t, 3> local{block.x, block.y, block.z};
    const std::array<size_t, 3> global{grid.x * local[0], grid.y * local[1], grid.z * local[2]};
    check(openCl().enqueueNDRangeKernel(queue_, kernel_, 3, nullptr, global.data(), local.data(), 0, nullptr, nullptr));
    check(openCl().finish(queue_));
  }

  bool isCorrect() override {
    Bytes result(initialOutput_.size());
    check(openCl().enqueueReadBuffer(queue_, output_, CL_TRUE, 0, result.size(), result.data(), 0, nullptr, nullptr));
    return workload_.isCorrect(result.data());
  }

private:
  void pass(cl_context context, cl_uint index, const Argument& argument) {
    const Bytes& bytes = argument.bytes;
    if (argument.kind == Argument::Kind::Value)
      return check(openCl().setKernelArg(kernel_, index, bytes.size(), bytes.data()));
    cl_mem& buffer = buffers_.emplace_back(
        create(openCl().createBuffer, context, CL_MEM_COPY_HOST_PTR, bytes.size(), const_cast<uint8_t*>(bytes.data())));
    check(openCl().setKernelArg(kernel_, index, sizeof(cl_mem), &buffer));
    if (argument.kind == Argument::Kind::Output) {
      output_ = buffer;
      initialOutput_ = bytes;
    }
  }

  const Workload& workload_;
  cl_command_queue queue_;
  cl_program program_ = nullptr;
  cl_kernel kernel_ = nullptr;
  std::vector<cl_mem> buffers_;
  cl_mem output_ = nullptr;
  ByteView initialOutput_;
};

} // namespace

void Pocl::restartWithLibraryFrom(const std::string& prefix, char** arguments) {
  const std::string library = prefix + "/lib/libstdc++.so.6";
  if (environmentVariable("LD_PRELOAD") == library) {
    unsetenv("LD_PRELOAD");
  } else if (isFile(library)) {
    setenv("LD_PRELOAD", library.c_str(), 1);
    execv("/proc/self/exe", arguments);
  }
}

Pocl::Pocl(const std::string& prefix, unsigned threads) {
  setenv("OCL_ICD_VENDORS", (prefix + "/etc/OpenCL/vendors").c_str(), 1);
  setenv("POCL_CPU_MAX_CU_COUNT", std::to_string(threads).c_str(), 1);

  openCl(); // The system's loader, before PoCL can bring another.
  // PoCL brings its own LLVM and clang, which would otherwise bind to parts of ours.
  dlopen((prefix + "/lib/libpocl.so.2").c_str(), RTLD_NOW | RTLD_DEEPBIND);

  cl_platform_id platform = nullptr;
  std::array<char, 256> version{};
  if (openCl().getPlatformIDs(1, &platform, nullptr) == CL_SUCCESS)
    check(openCl().getPlatformInfo(platform, CL_PLATFORM_VERSION, version.size(), version.data(), nullptr));
  version_ = version.data();
  if (!version_.contains("PoCL 7.1"))
    throw invalidInput("{0} holds no PoCL 7.1. Name another folder with --pocl, pass --alone, or install it:\n"
                       "  micromamba create -p {0} -c conda-forge pocl=7.1",
                       prefix);

  check(openCl().getDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 1, &device_, nullptr));
  cl_uint units = 0;
  check(openCl().getDeviceInfo(device_, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof units, &units, nullptr));
  if (units != threads)
    throw invalidInput("PoCL would use {} threads, and drywave {}", units, threads);
  context_ = create(openCl().createContext, nullptr, 1, &device_, nullptr, nullptr);
  queue_ = create(openCl().createCommandQueue, context_, device_, 0);
}

Pocl::~Pocl() {
  openCl().releaseCommandQueue(queue_);
  openCl().releaseContext(context_);
}

std::unique_ptr<Contestant> Pocl::prepare(const Workload& workload) const {
  return std::make_unique<PoclKernel>(workload, device_, context_, queue_);
}

} // namespace drywave::bench

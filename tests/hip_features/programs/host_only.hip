// Cases that bring no device code of their own.
#include "../../end_to_end/programs/expect.h"

#include <hip/hiprtc.h>

#include <map>
#include <string>
#include <vector>

// HIP 5.2's header lacks these.
hiprtcResult createLink(unsigned optionCount, int* options, void** values, void** link) asm("hiprtcLinkCreate");
hiprtcResult addData(void* link, int kind, const void*, size_t, const char* name = "",
                     unsigned optionCount = 0) asm("hiprtcLinkAddData");
hiprtcResult completeLink(void* link, void** code, size_t*) asm("hiprtcLinkComplete");
hiprtcResult destroyLink(void* link) asm("hiprtcLinkDestroy");
hiprtcResult bitcodeSize(hiprtcProgram, size_t*) asm("hiprtcGetBitcodeSize");
hiprtcResult getBitcode(hiprtcProgram, char*) asm("hiprtcGetBitcode");

hiprtcProgram create(const char* source) {
  const char* headers[] = {"#include \"factor.h\"\n", "constexpr int factor = 3;\n"};
  const char* names[] = {"nested/all.h", "nested/factor.h"};
  hiprtcProgram program;
  expect(hiprtcCreateProgram(&program, source, "given.hip", 2, headers, names) == HIPRTC_SUCCESS);
  return program;
}

/// Prints the log.
hiprtcResult compile(hiprtcProgram program, std::vector<const char*> options = {}) {
  const hiprtcResult result = hiprtcCompileProgram(program, options.size(), options.data());
  size_t size = 0;
  hiprtcGetProgramLogSize(program, &size);
  std::string log(size, 0);
  hiprtcGetProgramLog(program, log.data());
  std::printf("%s", log.c_str());
  return result;
}

int launch(hipModule_t module, const char* name) {
  hipFunction_t function;
  expect(hipModuleGetFunction(&function, module, name));
  int* result = shared<int>();
  void* arguments[] = {&result};
  expect(hipModuleLaunchKernel(function, 1, 1, 1, 2, 1, 1, 0, nullptr, arguments, nullptr));
  expect(hipDeviceSynchronize());
  return *result;
}

void names() {
  hiprtcProgram program = create(R"(
    #include <nested/all.h>
    typedef long long int64_t; // The standard library's is another type.
    namespace space { __device__ int offset = 100; }
    template <int N> __global__ void scale(int* result) {
      atomicAdd(result, N * factor * SCALE + space::offset + __shfl(threadIdx.x, 1));
    })");
  const char *kernel, *variable;
  expect(hiprtcAddNameExpression(program, "scale<1 + 1>") == HIPRTC_SUCCESS);
  expect(hiprtcAddNameExpression(program, "&space::offset") == HIPRTC_SUCCESS);
  expect(hiprtcGetLoweredName(program, "scale<1 + 1>", &kernel) == HIPRTC_ERROR_NO_LOWERED_NAMES_BEFORE_COMPILATION);
  expect(compile(program, {"-DSCALE=5"}) == HIPRTC_SUCCESS);
  expect(hiprtcGetLoweredName(program, "scale<2>", &kernel) == HIPRTC_ERROR_NAME_EXPRESSION_NOT_VALID);
  expect(hiprtcGetLoweredName(program, "scale<1 + 1>", &kernel) == HIPRTC_SUCCESS);
  expect(hiprtcGetLoweredName(program, "&space::offset", &variable) == HIPRTC_SUCCESS);
  std::printf("%s %s\n", kernel, variable);

  size_t size = 0;
  expect(hiprtcGetCodeSize(program, &size) == HIPRTC_SUCCESS);
  std::string code(size, 0);
  expect(hiprtcGetCode(program, code.data()) == HIPRTC_SUCCESS);
  hipModule_t module;
  expect(hipModuleLoadData(&module, code.data()));
  expect(launch(module, kernel) == 2 * 131);
  expect(hiprtcDestroyProgram(&program) == HIPRTC_SUCCESS);
}

void failures() {
  hiprtcProgram program = create("\n__global__ void broken() { missing(); }");
  size_t size;
  expect(compile(program, {"--gpu-architecture=gfx9000"}) == HIPRTC_ERROR_INVALID_OPTION);
  expect(compile(program) == HIPRTC_ERROR_COMPILATION);
  expect(hiprtcGetCodeSize(program, &size) == HIPRTC_ERROR_INVALID_INPUT);
  expect(hiprtcGetCodeSize(nullptr, &size) == HIPRTC_ERROR_INVALID_PROGRAM);
}

void linking() {
  constexpr int bitcodeInput = 100;
  void* link;
  expect(createLink(0, nullptr, nullptr, &link) == HIPRTC_SUCCESS);
  const auto add = [&](const char* source) {
    hiprtcProgram program = create(source);
    size_t size = 0;
    expect(compile(program, {"-fgpu-rdc"}) == HIPRTC_SUCCESS && bitcodeSize(program, &size) == HIPRTC_SUCCESS);
    std::string bitcode(size, 0);
    expect(getBitcode(program, bitcode.data()) == HIPRTC_SUCCESS);
    expect(addData(link, bitcodeInput, bitcode.data(), size) == HIPRTC_SUCCESS);
  };
  void* code;
  size_t size;
  add(R"(__device__ int root(int); extern "C" __global__ void caller(int* result) { *result = root(49); })");
  expect(completeLink(link, &code, &size) != HIPRTC_SUCCESS);
  add("__device__ int root(int square) { return sqrtf(square); }");
  expect(completeLink(link, &code, &size) == HIPRTC_SUCCESS);
  hipModule_t module;
  expect(hipModuleLoadData(&module, code));
  expect(launch(module, "caller") == 7);
  expect(destroyLink(link) == HIPRTC_SUCCESS);
}

void noImages() {
  int hasImages = 1;
  expect(hipDeviceGetAttribute(&hasImages, hipDeviceAttributeImageSupport, 0));
  expect(hasImages == 0);
  const hipChannelFormatDesc format{32, 0, 0, 0, hipChannelFormatKindFloat};
  hipArray_t array;
  expect(hipMallocArray(&array, &format, 4, 4, 0), hipErrorInvalidValue);
  const hipResourceDesc resource{hipResourceTypeLinear, {.linear = {shared<float>(), format, 4}}};
  const hipTextureDesc sampling{};
  hipTextureObject_t texture;
  expect(hipCreateTextureObject(&texture, &resource, &sampling, nullptr), hipErrorNotSupported);
}

int main(int, char** arguments) {
  const std::map<std::string, void (*)()> cases{
      {"names", names}, {"failures", failures}, {"linking", linking}, {"noImages", noImages}};
  cases.at(arguments[1])();
}

// Stands between a program and any HIP runtime, and hands the runtime code for its devices.
//
// A program registers all its code before `main`, and a library may hold a hundred binaries of which one is used. A
// runtime is free to read them at any time. So registrations are held back here, and a binary is translated and passed
// on when a call first names one of its kernels or variables. The calls themselves go on unchanged, through a stub that
// needs to know only which argument is the name.
#include "hip/shim/core.h"
#include "rewrite/preload/cache.h"

#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <memory>
#include <mutex>
#include <unordered_map>

namespace drywave::rewrite {
namespace {

using hip::FatBinary;

/// A library that was opened privately brings a runtime which the usual search does not see.
void* inRuntime(const char* name) {
  if (void* function = dlsym(RTLD_NEXT, name))
    return function;
  for (const char* file : {"libamdhip64.so.7", "libamdhip64.so.6", "libamdhip64.so.5"})
    if (void* library = dlopen(file, RTLD_LAZY | RTLD_NOLOAD))
      return dlsym(library, name);
  return nullptr;
}

template <typename Result = void, typename... Arguments>
Result callRuntime(const char* name, Arguments... arguments) {
  const auto function = reinterpret_cast<Result (*)(Arguments...)>(inRuntime(name));
  return function != nullptr ? function(arguments...) : Result();
}

/// The layout of the properties differs between versions of HIP, but the target is their first text after the name.
std::string targetOfDevice(int device) {
  constexpr size_t nameBytes = 256;
  alignas(8) std::array<char, 4096> properties{};
  callRuntime<int>("hipGetDeviceProperties", properties.data(), device);
  const size_t found = std::string_view(properties.data(), properties.size()).find("gfx", nameBytes);
  return found != std::string_view::npos ? &properties[found] : "";
}

std::vector<std::string> targetsOfDevices() {
  int count = 0;
  callRuntime<int>("hipGetDeviceCount", &count);
  std::vector<std::string> targets;
  for (int device = 0; device < count; ++device)
    if (std::string target = targetOfDevice(device); std::ranges::find(targets, target) == targets.end())
      targets.push_back(std::move(target));
  return targets;
}

std::string currentTarget() {
  int device = 0;
  callRuntime<int>("hipGetDevice", &device);
  return targetOfDevice(device);
}

std::string fileHolding(const void* address) {
  Dl_info info;
  return dladdr(address, &info) != 0 ? info.dli_fname : program_invocation_short_name;
}

/// Made absolute at once, because the program may change its working folder.
const std::string& cachePath() {
  static const std::string& path = *[] {
    const std::unique_ptr<char, decltype(&std::free)> own(
        realpath(fileHolding(reinterpret_cast<void*>(&inRuntime)).c_str(), nullptr), &std::free);
    const std::string_view file = own != nullptr ? own.get() : "";
    return new std::string(std::string(file.substr(0, file.rfind('/') + 1)) + "libdrywave-translate-cache.so");
  }();
  return path;
}

[[gnu::constructor]] void start() { cachePath(); }

template <typename Function>
Function* inCache(const char* name) {
  void* library = dlopen(cachePath().c_str(), RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
  if (library == nullptr)
    std::fprintf(stderr, "drywave: %s\n", dlerror());
  return library != nullptr ? reinterpret_cast<Function*>(dlsym(library, name)) : nullptr;
}

const void* translated(const void* image, const std::vector<std::string>& targets, const std::string& owner) {
  const auto translate = inCache<decltype(drywaveTranslateImage)>("drywaveTranslateImage");
  return translate != nullptr && !targets.empty() && !targets.front().empty() ? translate(image, targets, owner.c_str())
                                                                              : image;
}

/// Its address is the handle that the program gets.
class Binary {
public:
  explicit Binary(const FatBinary* original) : original_(original), wrapper_(*original) {}

  void add(std::function<void(void* handle)> registration) {
    const std::lock_guard lock(mutex_);
    if (isPassedOn_)
      registration(handle_);
    else
      waiting_.push_back(std::move(registration));
  }

  void passOn() {
    if (isPassedOn_)
      return;
    // Without our lock, since this needs the dynamic linker's, under which static constructors come here.
    const bool isHip = original_->magic == FatBinary::hipMagic;
    const void* bundle =
        isHip ? translated(original_->bundle, targetsOfDevices(), fileHolding(original_)) : original_->bundle;
    const auto registerBinary = reinterpret_cast<void* (*)(const FatBinary*)>(inRuntime("__hipRegisterFatBinary"));
    const std::lock_guard lock(mutex_);
    if (isPassedOn_ || registerBinary == nullptr)
      return;
    wrapper_.bundle = bundle;
    handle_ = registerBinary(bundle != original_->bundle ? &wrapper_ : original_);
    for (const auto& registration : waiting_)
      registration(handle_);
    waiting_ = {};
    isPassedOn_ = true;
  }

  void withdraw() {
    if (isPassedOn_)
      callRuntime("__hipUnregisterFatBinary", handle_);
  }

private:
  const FatBinary* original_;
  FatBinary wrapper_;
  std::mutex mutex_;
  std::atomic<bool> isPassedOn_ = false;
  void* handle_ = nullptr;
  std::vector<std::function<void(void*)>> waiting_;
};

/// The binaries by the host addresses of their kernels and variables. An inline kernel may be in several.
class Names {
public:
  /// Never destroyed, since programs call HIP from their destructors.
  static Names& get() {
    static Names& names = *new Names;
    return names;
  }

  void add(const void* host, Binary* binary) {
    const std::lock_guard lock(mutex_);
    binaries_[host].push_back(binary);
  }

  void remove(Binary* binary) {
    const std::lock_guard lock(mutex_);
    for (auto& [host, binaries] : binaries_)
      std::erase(binaries, binary);
  }

  void use(const void* host) {
    std::unique_lock lock(mutex_);
    const auto found = binaries_.find(host);
    Binary* binary = found != binaries_.end() && !found->second.empty() ? found->second.front() : nullptr;
    lock.unlock();
    if (binary != nullptr)
      binary->passOn();
  }

private:
  std::mutex mutex_;
  std::unordered_map<const void*, std::vector<Binary*>> binaries_;
};

template <typename... Rest>
void holdBack(const char* call, Binary* binary, void* host, Rest... rest) {
  if (const auto function = reinterpret_cast<void (*)(void*, void*, Rest...)>(inRuntime(call)))
    binary->add([=](void* handle) { function(handle, host, rest...); });
  Names::get().add(host, binary);
}

/// What an argument is.
enum class Role : uint8_t { Name, KernelNode, LaunchList, Image, Path, AnyNode };

/// The stubs lay these out in assembly.
struct Stub {
  std::atomic<void*> function;
  const char* name;
  Role role;
  uint8_t argument;
};

int refuse() {
  constexpr int notSupported = 801;
  return notSupported;
}

} // namespace

/// Returns the runtime's function. `arguments` are the registers that the stub will load again.
extern "C" [[gnu::used]] void* drywavePrepareCall(Stub& stub, const void** arguments) {
  // In pointers, of hipKernelNodeParams, hipGraphNodeParams and hipLaunchParams.
  constexpr size_t kernelInNode = 3, nodeHeader = 2, wordsInLaunch = 7;
  const void*& argument = arguments[stub.argument];
  const auto* words = static_cast<const void* const*>(argument);
  if (stub.function == nullptr)
    stub.function = inRuntime(stub.name);
  void* function = stub.function != nullptr ? stub.function.load() : reinterpret_cast<void*>(&refuse);
  if (argument == nullptr)
    return function;
  if (stub.role == Role::Name) {
    Names::get().use(argument);
  } else if (stub.role == Role::KernelNode) {
    Names::get().use(words[kernelInNode]);
  } else if (stub.role == Role::AnyNode) {
    Names::get().use(words[nodeHeader + kernelInNode]);
  } else if (stub.role == Role::LaunchList) {
    int devices = 0;
    callRuntime<int>("hipGetDeviceCount", &devices);
    for (int index = 0; index < std::min(devices, static_cast<int>(reinterpret_cast<intptr_t>(arguments[1]))); ++index)
      Names::get().use(words[index * wordsInLaunch]);
  } else if (stub.role == Role::Image) {
    argument = translated(argument, {currentTarget()}, "a module");
  } else if (const auto translate = inCache<decltype(drywaveTranslateFile)>("drywaveTranslateFile");
             translate != nullptr && !currentTarget().empty()) {
    argument = translate(static_cast<const char*>(argument), currentTarget());
  }
  return function;
}

#pragma GCC visibility push(default)
extern "C" {

void* __hipRegisterFatBinary(const FatBinary* binary) { return new Binary(binary); }

void __hipUnregisterFatBinary(void* handle) {
  const std::unique_ptr<Binary> binary(static_cast<Binary*>(handle));
  Names::get().remove(binary.get());
  binary->withdraw();
}

void __hipRegisterFunction(void* binary, void* host, char* stub, char* name, unsigned threadLimit, void* thread,
                           void* block, void* blockSize, void* gridSize, int* waveSize) {
  holdBack("__hipRegisterFunction", static_cast<Binary*>(binary), host, stub, name, threadLimit, thread, block,
           blockSize, gridSize, waveSize);
}

void __hipRegisterVar(void* binary, void* host, char* hostName, char* name, int isExtern, size_t size, int isConstant,
                      int isGlobal) {
  holdBack("__hipRegisterVar", static_cast<Binary*>(binary), host, hostName, name, isExtern, size, isConstant,
           isGlobal);
}

// Host code uses the next three without a call that names them, so they cannot wait.

void __hipRegisterManagedVar(void* binary, void* pointer, void* initial, char* name, size_t size, unsigned alignment) {
  holdBack("__hipRegisterManagedVar", static_cast<Binary*>(binary), pointer, initial, name, size, alignment);
  Names::get().use(pointer);
}

void __hipRegisterTexture(void* binary, void* host, char* hostName, char* name, int type, int isNormalised,
                          int isExtern) {
  holdBack("__hipRegisterTexture", static_cast<Binary*>(binary), host, hostName, name, type, isNormalised, isExtern);
  Names::get().use(host);
}

void __hipRegisterSurface(void* binary, void* host, char* hostName, char* name, int type, int isExtern) {
  holdBack("__hipRegisterSurface", static_cast<Binary*>(binary), host, hostName, name, type, isExtern);
  Names::get().use(host);
}

} // extern "C"
#pragma GCC visibility pop

} // namespace drywave::rewrite

// None of these calls takes a floating-point argument.
asm(R"(
  .pushsection .text
.Lforward:
  .cfi_startproc
  .irp register, r11, r9, r8, rcx, rdx, rsi, rdi
    push %\register
    .cfi_adjust_cfa_offset 8
  .endr
  mov %r11, %rdi
  mov %rsp, %rsi
  call drywavePrepareCall
  .irp register, rdi, rsi, rdx, rcx, r8, r9, r11
    pop %\register
    .cfi_adjust_cfa_offset -8
  .endr
  jmp *%rax
  .cfi_endproc

  .macro forward role, argument, names:vararg
    .irp name, \names
      .section .rodata
    1:
      .asciz "\name"
      .data
      .p2align 3
    2:
      .quad 0, 1b
      .byte \role, \argument
      .text
      .globl \name
      .type \name, @function
    \name:
      lea 2b(%rip), %r11
      jmp .Lforward
    .endr
  .endm

  .set .Lname, 0; .set .LkernelNode, 1; .set .LlaunchList, 2; .set .Limage, 3; .set .Lpath, 4; .set .LanyNode, 5
  forward .Lname, 0, hipLaunchKernel, hipLaunchKernel_spt, hipExtLaunchKernel, hipLaunchByPtr, hipKernelNameRefByPtr
  forward .Lname, 0, hipLaunchCooperativeKernel, hipLaunchCooperativeKernel_spt
  forward .Lname, 0, hipFuncSetAttribute, hipFuncSetCacheConfig, hipFuncSetSharedMemConfig
  forward .Lname, 0, hipMemcpyToSymbol, hipMemcpyToSymbol_spt, hipMemcpyToSymbolAsync, hipMemcpyToSymbolAsync_spt
  forward .Lname, 1, hipMemcpyFromSymbol, hipMemcpyFromSymbol_spt, hipMemcpyFromSymbolAsync, hipMemcpyFromSymbolAsync_spt
  forward .Lname, 1, hipGetSymbolAddress, hipGetSymbolSize, hipGetFuncBySymbol, hipFuncGetAttributes, hipLaunchKernelExC
  forward .Lname, 1, hipOccupancyMaxActiveBlocksPerMultiprocessor, hipOccupancyMaxActiveBlocksPerMultiprocessorWithFlags
  forward .Lname, 1, hipOccupancyAvailableDynamicSMemPerBlock, hipGraphMemcpyNodeSetParamsToSymbol
  forward .Lname, 2, hipOccupancyMaxPotentialBlockSize, hipGraphMemcpyNodeSetParamsFromSymbol
  forward .Lname, 2, hipGraphExecMemcpyNodeSetParamsToSymbol
  forward .Lname, 3, hipGraphExecMemcpyNodeSetParamsFromSymbol
  forward .Lname, 4, hipGraphAddMemcpyNodeToSymbol
  forward .Lname, 5, hipGraphAddMemcpyNodeFromSymbol
  forward .LkernelNode, 1, hipGraphKernelNodeSetParams
  forward .LkernelNode, 2, hipGraphExecKernelNodeSetParams
  forward .LkernelNode, 4, hipGraphAddKernelNode
  forward .LanyNode, 1, hipGraphNodeSetParams
  forward .LanyNode, 2, hipGraphExecNodeSetParams
  forward .LanyNode, 4, hipGraphAddNode
  forward .LlaunchList, 0, hipLaunchCooperativeKernelMultiDevice, hipExtLaunchMultiKernelMultiDevice
  forward .Limage, 1, hipModuleLoadData, hipModuleLoadDataEx, hipModuleLoadFatBinary, hipLibraryLoadData
  forward .Lpath, 1, hipModuleLoad, hipLibraryLoadFromFile
  .popsection
)");

#include "hip/api/call.h"
#include "support/file.h"

namespace drywave::hip {
namespace {

/// A module holds a managed variable's first value under this suffix.
constexpr std::string_view managedSuffix = ".managed";

void pointAtManagedVariables(device::Module& module) {
  for (const object::Symbol& symbol : module.code().symbols()) {
    const std::string_view name = symbol.name;
    if (const auto storage = name.ends_with(managedSuffix) ? module.findGlobal(name) : std::nullopt)
      pointAtManagedVariable(module, name.substr(0, name.rfind('.')), storage->address);
  }
}

Function* handleOf(Runtime& runtime, LoadedModule& loaded, const object::Kernel& kernel) {
  const std::lock_guard lock(loaded.mutex);
  Function*& handle = loaded.functions[&kernel];
  if (handle == nullptr)
    handle = runtime.functions.add(std::make_shared<Function>(loaded.gpu, loaded.module, &kernel, &loaded));
  return handle;
}

LoadedModule* add(Runtime& runtime, const object::Bundle& bundle, const std::string& owner) {
  const auto loaded = std::make_shared<LoadedModule>();
  loaded->gpu = &runtime.gpu();
  loaded->module = loadModule(runtime.gpu().device, bundle, owner);
  pointAtManagedVariables(*loaded->module);
  return runtime.modules.add(loaded);
}

/// The program may free or overwrite its image as soon as the module is loaded.
object::Bundle copyOf(object::Bundle bundle, const target::TargetId& device) {
  const object::Entry* chosen = bundle.select(device);
  if (chosen == nullptr)
    return bundle;
  const auto bytes = std::make_shared<Bytes>(chosen->bytes.begin(), chosen->bytes.end());
  return {{{chosen->targetName, chosen->target, *bytes, bytes}}};
}

} // namespace

extern "C" {

Status hipModuleLoad(LoadedModule** module, const char* path) {
  return call([&](Runtime& runtime) {
    require(module != nullptr && path != nullptr && *path != '\0');
    require(isFile(path), Status::FileNotFound);
    *module = add(runtime, copyOf(object::readBundles(path).front(), runtime.gpu().device.target()), path);
  });
}

Status hipModuleLoadData(LoadedModule** module, const void* image) {
  return call([&](Runtime& runtime) {
    require(module != nullptr && image != nullptr);
    *module = add(runtime, copyOf(object::readBundleInMemory(image), runtime.gpu().device.target()), "the module");
  });
}

/// Queued launches keep the code until they have run.
Status hipModuleUnload(LoadedModule* module) {
  return query([&](Runtime& runtime) {
    const std::shared_ptr<LoadedModule> loaded =
        runtime.modules.remove(module, module == nullptr ? Status::InvalidHandle : Status::NotFound);
    const std::lock_guard lock(loaded->mutex);
    for (const auto& [kernel, function] : loaded->functions)
      runtime.functions.remove(function);
  });
}

Status hipModuleGetFunction(Function** function, LoadedModule* module, const char* name) {
  return call([&](Runtime& runtime) {
    require(function != nullptr && name != nullptr && *name != '\0');
    const std::shared_ptr<LoadedModule> loaded = runtime.modules.find(module);
    const object::Kernel* kernel = loaded->module->code().findKernel(name);
    require(kernel != nullptr, Status::NotFound);
    *function = handleOf(runtime, *loaded, *kernel);
  });
}

Status hipModuleGetFunctionCount(unsigned* count, LoadedModule* module) {
  return call(
      [&](Runtime& runtime) { required(count) = runtime.modules.find(module)->module->code().kernels().size(); });
}

Status hipModuleGetGlobal(void** address, size_t* size, LoadedModule* handle, const char* name) {
  return call([&](Runtime& runtime) {
    require((address != nullptr || size != nullptr) && name != nullptr && *name != '\0');
    const std::shared_ptr<device::Module> module = runtime.modules.find(handle)->module;
    std::optional<device::Global> global = module->findGlobal(std::string(name).append(managedSuffix));
    if (!global)
      global = module->findGlobal(name);
    require(global.has_value(), Status::NotFound);
    tellIfAsked(address, global->address);
    tellIfAsked(size, global->size);
  });
}

Status hipGetFuncBySymbol(Function** function, const void* kernel) {
  return call([&](Runtime& runtime) {
    required(function) = runtime.functions.add(runtime.findFunction(runtime.gpu(), kernel));
  });
}

const char* hipKernelNameRefByPtr(const void* kernel) { return Registry::get().nameOf(kernel); }

// To HIP 7's calls for libraries, a library is a module and a kernel is its function.

Status hipLibraryEnumerateKernels(Function** functions, unsigned count, LoadedModule* module) {
  return call([&](Runtime& runtime) {
    require(functions != nullptr);
    const std::shared_ptr<LoadedModule> loaded = runtime.modules.find(module);
    const auto& kernels = loaded->module->code().kernels();
    for (size_t i = 0; i < std::min<size_t>(count, kernels.size()); ++i)
      functions[i] = handleOf(runtime, *loaded, kernels[i]);
  });
}

Status hipKernelGetLibrary(const void** module, const Function* function) {
  return call([&](Runtime& runtime) { required(module) = runtime.functions.find(function)->library; });
}

Status hipKernelGetName(const char** name, const Function* function) {
  return call([&](Runtime& runtime) { required(name) = runtime.functions.find(function)->kernel->name.c_str(); });
}

const char* hipKernelNameRef(const Function* function) {
  const char* name = nullptr;
  hipKernelGetName(&name, function);
  return name;
}

Status hipKernelGetParamInfo(const Function* handle, size_t index, size_t* offset, size_t* size) {
  return call([&](Runtime& runtime) {
    const std::shared_ptr<Function> function = runtime.functions.find(handle);
    const auto& arguments = function->kernel->arguments;
    require(index < arguments.size() && !arguments[index].hidden());
    required(offset) = arguments[index].offset;
    tellIfAsked(size, arguments[index].size);
  });
}

} // extern "C"
} // namespace drywave::hip

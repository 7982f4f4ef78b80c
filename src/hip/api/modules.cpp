#include "hip/api/call.h"
#include "support/file.h"

namespace drywave::hip {
namespace {

LoadedModule* add(Runtime& runtime, const object::Bundle& bundle, const std::string& owner) {
  const auto loaded = std::make_shared<LoadedModule>();
  loaded->module = loadModule(runtime.device, bundle, owner);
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
    require(module != nullptr && path != nullptr);
    require(isFile(path), Status::FileNotFound);
    *module = add(runtime, copyOf(object::readBundles(path).front(), runtime.device.target()), path);
  });
}

Status hipModuleLoadData(LoadedModule** module, const void* image) {
  return call([&](Runtime& runtime) {
    require(module != nullptr && image != nullptr);
    *module = add(runtime, copyOf(object::readBundleInMemory(image), runtime.device.target()), "the module");
  });
}

/// Queued launches keep the code until they have run.
Status hipModuleUnload(LoadedModule* module) {
  return query([&](Runtime& runtime) {
    const std::shared_ptr<LoadedModule> loaded = runtime.modules.remove(module);
    const std::lock_guard lock(loaded->mutex);
    for (const auto& [kernel, function] : loaded->functions)
      runtime.functions.remove(function);
  });
}

Status hipModuleGetFunction(Function** function, LoadedModule* module, const char* name) {
  return call([&](Runtime& runtime) {
    require(function != nullptr && name != nullptr);
    const std::shared_ptr<LoadedModule> loaded = runtime.modules.find(module);
    const object::Kernel* kernel = loaded->module->code().findKernel(name);
    require(kernel != nullptr, Status::NotFound);

    const std::lock_guard lock(loaded->mutex);
    Function*& handle = loaded->functions[kernel];
    if (handle == nullptr)
      handle = runtime.functions.add(std::make_shared<Function>(loaded->module, kernel));
    *function = handle;
  });
}

Status hipModuleGetFunctionCount(unsigned* count, LoadedModule* module) {
  return call(
      [&](Runtime& runtime) { required(count) = runtime.modules.find(module)->module->code().kernels().size(); });
}

Status hipModuleGetGlobal(void** address, size_t* size, LoadedModule* module, const char* name) {
  return call([&](Runtime& runtime) {
    require(name != nullptr);
    const std::optional<device::Global> global = runtime.modules.find(module)->module->findGlobal(name);
    require(global.has_value(), Status::NotFound);
    if (address != nullptr)
      *address = global->address;
    if (size != nullptr)
      *size = global->size;
  });
}

Status hipGetFuncBySymbol(Function** function, const void* kernel) {
  return call([&](Runtime& runtime) {
    required(function) = runtime.functions.add(Registry::get().kernel(runtime.device, kernel));
  });
}

} // extern "C"
} // namespace drywave::hip

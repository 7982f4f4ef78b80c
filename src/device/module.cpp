#include "device/module.h"

#include "device/device.h"
#include "device/kernel_code.h"
#include "support/hash.h"

namespace drywave::device {

Module::Module(Device& device, object::CodeObject code) : device_(device), code_(std::move(code)) {
  if (!device.target().canRun(code_.target()))
    throw invalidInput("the code object is for {}, but the device is a {}", code_.target().str(),
                       device.target().str());
}

Module::~Module() { device_.memory().free(image_); }

uint64_t Module::imageAddress() {
  const Memory::Stay stay = image_ == nullptr ? Memory::bringHome(nullptr) : Memory::Stay();
  const std::lock_guard lock(mutex_);
  if (image_ != nullptr)
    return reinterpret_cast<uint64_t>(image_.load());

  Memory& memory = device_.memory();
  auto* image = static_cast<uint8_t*>(memory.allocate(
      code_.imageSize(), {.kind = MemoryKind::Image, .writable = false, .name = "a module's code and variables"}));
  if (image == nullptr)
    throw invalidInput("there is no room for the {} bytes of the code object's image", code_.imageSize());
  try {
    code_.load({image, code_.imageSize()});
  } catch (...) {
    memory.free(image);
    throw;
  }
  for (const object::Segment& segment : code_.segments())
    if (segment.writable)
      memory.allowWrites(image + segment.address, segment.size);
  image_ = image;
  return reinterpret_cast<uint64_t>(image_.load());
}

std::optional<Global> Module::findGlobal(std::string_view name) {
  const object::Symbol* symbol = code_.findSymbol(name);
  if (symbol == nullptr || symbol->function)
    return std::nullopt;
  if (symbol->address > code_.imageSize() || symbol->size > code_.imageSize() - symbol->address)
    throw invalidInput("the variable {} lies outside its code object", name);
  return Global{reinterpret_cast<void*>(imageAddress() + symbol->address), symbol->size};
}

KernelCode& Module::codeOf(const object::Kernel& kernel) {
  const std::lock_guard lock(mutex_);
  std::unique_ptr<KernelCode>& code = kernels_[&kernel];
  if (hash_.empty())
    hash_ = hashOf(code_.bytes());
  if (!code)
    code = std::make_unique<KernelCode>(device_, code_, hash_, kernel);
  return *code;
}

} // namespace drywave::device

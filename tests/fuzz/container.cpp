// Offload bundles and NVIDIA's fatbins, alone or in ELF, PE and ar files.
#include "fuzz.h"
#include "object/inventory.h"
#include "object/module_choice.h"

namespace drywave {

void fuzz::parse(ByteView input) {
  const bool holdsBundles = attempt([&] {
    object::forEachBundle(input, nullptr, [](const object::Bundle& bundle, const std::string&) {
      bundle.select(target::TargetId::parse("gfx942"));
      for (const object::Entry& entry : bundle.entries) {
        touch(entry.bytes);
        object::formOf(entry.bytes);
      }
    });
  });
  const std::vector<object::NvidiaModule> modules = object::findNvidiaModules(input);
  for (const object::NvidiaModule& module : modules)
    touch(module.stored);
  if (!holdsBundles || !modules.empty())
    object::chooseModule(modules, input.size() % 2 == 0 ? "" : "upscale");
}

} // namespace drywave

#include "api/handles.h"
#include "device/signature.h"
#include "inspect/figures.h"
#include "inspect/listing.h"
#include "inspect/target_choice.h"

#include <deque>
#include <set>

using namespace drywave;
using namespace drywave::api;

/// A library may hold thousands of kernels for each of many targets, so only the targets that are asked for are read.
struct drywave_file {
  explicit drywave_file(std::vector<object::Bundle> bundles) : bundles_(std::move(bundles)) {
    for (const object::Bundle& bundle : bundles_)
      for (const object::Entry& entry : bundle.entries)
        if (std::ranges::count(targets, std::string_view(entry.targetName)) == 0)
          targets.push_back(entry.targetName.c_str());
  }

  const std::vector<drywave_kernel*>& kernelsFor(const char* targetName) {
    const auto wanted = targetName != nullptr ? std::optional(target::TargetId::parse(targetName)) : std::nullopt;
    const target::TargetId device = inspect::chooseTarget(bundles_, wanted, "the file");
    const std::scoped_lock lock(mutex_);
    if (!lists_.contains(device.str()))
      lists_.emplace(device.str(), listFor(device));
    return lists_.at(device.str());
  }

  std::vector<const char*> targets;

private:
  /// A template's kernel may be in several of a program's code objects.
  std::vector<drywave_kernel*> listFor(const target::TargetId& device) {
    std::vector<drywave_kernel*> list;
    std::set<std::string_view> names;
    for (const object::Bundle& bundle : bundles_)
      if (const object::Entry* entry = bundle.select(device))
        for (drywave_kernel& each : kernelsOf(*entry))
          if (names.insert(each.kernel->name).second)
            list.push_back(&each);
    return list;
  }

  std::deque<drywave_kernel>& kernelsOf(const object::Entry& entry) {
    if (kernels_.contains(&entry))
      return kernels_.at(&entry);
    const auto unit = std::make_shared<const Unit>(Unit{entry, entry.open()});
    std::deque<drywave_kernel> kernels;
    for (const object::Kernel& kernel : unit->code.kernels()) {
      drywave_kernel& handle = kernels.emplace_back();
      handle.unit = unit;
      handle.kernel = &kernel;
      handle.signature = device::signatureOf(kernel);
      handle.parameters = device::explicitArguments(kernel);
    }
    return kernels_[&entry] = std::move(kernels);
  }

  const std::vector<object::Bundle> bundles_;
  std::mutex mutex_;
  std::map<const object::Entry*, std::deque<drywave_kernel>> kernels_;
  std::map<std::string, std::vector<drywave_kernel*>> lists_;
};

namespace {

std::string disassemble(const drywave_kernel& kernel) {
  std::string text;
  for (const object::Function& function : functionsOf(kernel.unit->code))
    if (function.kernel == kernel.kernel)
      inspect::forEachInstruction(kernel.unit->code, function, [&](const inspect::ListedInstruction& instruction) {
        text += fmt::format("{:x}: {}\n", instruction.address, instruction.text);
      });
  return text;
}

} // namespace

drywave_status drywave_file_open(const char* path, drywave_file** file) {
  return call([&] {
    required(file, "file") = nullptr;
    *file = new drywave_file(object::readBundles(&required(path, "path")));
  });
}

drywave_status drywave_file_open_memory(const void* bytes, size_t size, drywave_file** file) {
  return call([&] {
    required(file, "file") = nullptr;
    const uint8_t* start = &required(static_cast<const uint8_t*>(bytes), "bytes");
    const auto copy = std::make_shared<const Bytes>(start, start + size);
    *file = new drywave_file(object::readBundles(*copy, copy));
  });
}

void drywave_file_close(drywave_file* file) { delete file; }

drywave_status drywave_file_targets(drywave_file* file, const char* const** targets, size_t* count) {
  return call([&] {
    required(targets, "targets") = required(file, "file").targets.data();
    required(count, "count") = file->targets.size();
  });
}

drywave_status drywave_file_kernels(drywave_file* file, const char* target, drywave_kernel* const** kernels,
                                    size_t* count) {
  return call([&] {
    const std::vector<drywave_kernel*>& list = required(file, "file").kernelsFor(target);
    required(kernels, "kernels") = list.data();
    required(count, "count") = list.size();
  });
}

drywave_status drywave_file_find_kernel(drywave_file* file, const char* target, const char* name,
                                        drywave_kernel** kernel) {
  return call([&] {
    required(kernel, "kernel") = nullptr;
    const std::vector<drywave_kernel*>& list = required(file, "file").kernelsFor(target);
    std::vector<const object::Kernel*> choices(list.size());
    std::ranges::transform(list, choices.begin(), &drywave_kernel::kernel);
    const object::Kernel& chosen = device::chooseKernel(choices, name != nullptr ? name : "");
    *kernel = *std::ranges::find(list, &chosen, &drywave_kernel::kernel);
  });
}

drywave_status drywave_kernel_get_info(drywave_kernel* kernel, drywave_kernel_info* info) {
  return call([&] {
    const object::Kernel& facts = *required(kernel, "kernel").kernel;
    const object::KernelDescriptor& descriptor = facts.descriptor;
    const inspect::RegisterCounts registers = inspect::registersOf(&kernel->unit->code, facts);
    copyOut({.name = facts.name.c_str(),
             .signature = kernel->signature.c_str(),
             .target = kernel->unit->entry.targetName.c_str(),
             .wave_size = descriptor.waveSize,
             .vgprs = registers.vgprs,
             .acc_vgprs = registers.accVgprs,
             .sgprs = registers.sgprs,
             .lds_bytes = descriptor.ldsBytes,
             .scratch_bytes = descriptor.scratchBytes,
             .max_block_threads = facts.maxBlockThreads,
             .parameter_count = static_cast<uint32_t>(kernel->parameters.size())},
            info, "info");
  });
}

drywave_status drywave_kernel_get_parameter(drywave_kernel* kernel, size_t index, drywave_parameter_info* info) {
  return call([&] {
    if (index >= required(kernel, "kernel").parameters.size())
      throw invalidInput("{} has no parameter {}", kernel->signature, index);
    const object::KernelArgument& parameter = kernel->parameters[index];
    copyOut({.name = parameter.name.c_str(),
             .type = parameter.typeName.c_str(),
             .kind = parameter.kind.c_str(),
             .offset = parameter.offset,
             .bytes = parameter.size},
            info, "info");
  });
}

drywave_status drywave_kernel_disassemble(drywave_kernel* kernel, const char** text) {
  return call([&] {
    std::call_once(required(kernel, "kernel").disassembled, [&] { kernel->disassembly = disassemble(*kernel); });
    required(text, "text") = kernel->disassembly.c_str();
  });
}

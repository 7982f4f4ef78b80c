#include "inspect/item.h"

#include "object/kernel_names.h"
#include "object/metadata.h"
#include "object/relocatable.h"
#include "support/error.h"
#include "support/file.h"
#include "support/text.h"

#include <algorithm>
#include <array>
#include <utility>

namespace drywave::inspect {
namespace {

using object::Form;

bool isFor(const object::Entry& entry, const std::string& name) {
  if (const auto wanted = target::TargetId::tryParse(name); wanted && entry.target)
    return wanted->canRun(*entry.target) && (!(*wanted)->isGeneric() || (*entry.target)->isGeneric());
  return entry.targetName == name || entry.targetName.starts_with(name + ':');
}

/// Without return type, namespaces, template arguments and parameters. It only serves to suggest a name.
std::string bareName(std::string_view mangled) {
  std::string name = object::demangle(mangled);
  name.resize(std::min(name.find_first_of("<("), name.size()));
  return name.substr(name.find_last_of(": ") + 1);
}

void remember(std::vector<std::string>& seen, const std::string& name) {
  if (std::ranges::find(seen, name) == seen.end())
    seen.push_back(name);
}

} // namespace

std::string Place::str() const {
  return member.empty() ? fmt::format("bundle {}", bundle) : fmt::format("bundle {} ({})", bundle, member);
}

Item::Item(object::Entry entry, Place place) : entry_(std::move(entry)), place_(std::move(place)) {
  try {
    open();
  } catch (const Error& error) {
    throw error.within(fmt::format("{} in bundle {}", entry_.targetName, place_.bundle));
  }
}

void Item::open() {
  form_ = object::formOf(entry_.bytes);
  if (form_ == Form::Bitcode) {
    obstacle_ = "it is LLVM bitcode, as -fgpu-rdc leaves it, and has no machine code until it is linked";
    return;
  }
  try {
    code_ = form_ == Form::Relocatable ? object::openRelocatable(entry_.bytes) : entry_.open();
    functions_ = object::functionsOf(*code_);
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::Unsupported)
      throw;
    obstacle_ = error.what();
    for (auto& described : object::readMetadata(object::ElfFile(entry_.bytes)).kernels)
      describedKernels_.push_back(std::move(described.kernel));
    for (const object::Kernel& kernel : describedKernels_)
      functions_.push_back({.name = kernel.name, .waveSize = kernel.descriptor.waveSize, .kernel = &kernel});
  }
}

NvidiaCode::NvidiaCode(std::string file) : file_(std::move(file)), mapping_(file_) {
  try {
    modules_ = object::findNvidiaModules(mapping_.bytes());
  } catch (const Error& error) {
    throw error.within(file_);
  }
}

NvidiaItem NvidiaCode::open(const object::NvidiaModule& module, unsigned bundlesBefore) const try {
  NvidiaItem item{module, {bundlesBefore + module.fatbin, module.member}, module.contents()};
  item.kernels = module.kernelsIn(item.contents);
  return item;
} catch (const Error& error) {
  throw error.within(file_);
}

unsigned forEachBundle(const std::string& file, const std::function<void(const object::Bundle&, const Place&)>& visit,
                       object::Absence absence) {
  const MappedFile mapping(file);
  unsigned bundles = 0;
  const auto place = [&](const object::Bundle& bundle, const auto& member) { visit(bundle, {++bundles, member}); };
  try {
    object::forEachBundle(mapping.bytes(), mapping.owner(), place, absence);
  } catch (const Error& error) {
    throw error.within(file);
  }
  return bundles;
}

Sieve::Sieve(Filter filter) : filter_(std::move(filter)), unmatched_(filter_) {}

bool Sieve::passes(const object::Entry& entry) {
  remember(targetsSeen_, entry.targetName);
  const auto fits = [&](const std::string& name) { return isFor(entry, name); };
  std::erase_if(unmatched_.targets, fits);
  return filter_.targets.empty() || std::ranges::any_of(filter_.targets, fits);
}

bool Sieve::chooses(std::string_view symbol) {
  const auto fits = [&](const std::string& name) { return object::isNamed(symbol, name); };
  if (!namesKernels() || std::ranges::any_of(filter_.kernels, fits)) {
    std::erase_if(unmatched_.kernels, fits);
    return true;
  }
  if (!unmatched_.kernels.empty())
    remember(kernelsSeen_, bareName(symbol));
  return false;
}

std::vector<const object::Function*> Sieve::chosenFrom(const Item& item) {
  std::vector<const object::Function*> chosen;
  for (const object::Function& function : item.functions())
    if (chooses(function.name))
      chosen.push_back(&function);
  return chosen;
}

std::vector<std::string> Sieve::chosenFrom(const NvidiaItem& item) {
  std::vector<std::string> chosen;
  std::ranges::copy_if(item.kernels, std::back_inserter(chosen), [&](const auto& symbol) { return chooses(symbol); });
  return chosen;
}

void Sieve::checkAllMatched(std::string_view where) const {
  if (!unmatched_.targets.empty())
    throw invalidInput("there is no code for '{}' in {}, only for {}", unmatched_.targets.front(), where,
                       join(targetsSeen_));
  if (!unmatched_.kernels.empty())
    throw invalidInput("there is no kernel '{}' in {}{}", unmatched_.kernels.front(), where,
                       didYouMean(unmatched_.kernels.front(), kernelsSeen_));
}

std::string_view nameOf(Form form) {
  constexpr std::array names{"linked", "relocatable", "bitcode"};
  return names[std::to_underlying(form)];
}

std::string_view nameOf(object::NvidiaModule::Kind kind) {
  constexpr std::array names{"ptx", "cubin", "other"};
  return names[std::to_underlying(kind)];
}

std::string_view nameOf(std::optional<object::Compression> compression) {
  constexpr std::array names{"zlib", "zstd", "lz4"};
  return compression ? names[std::to_underlying(*compression)] : "none";
}

} // namespace drywave::inspect

#include "inspect/item.h"

#include "device/signature.h"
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

void forEachBundle(const std::string& file, const std::function<void(const object::Bundle&, const Place&)>& visit) {
  const MappedFile mapping(file);
  unsigned bundles = 0;
  try {
    object::forEachBundle(mapping.bytes(), mapping.owner(), [&](const object::Bundle& bundle, const auto& member) {
      visit(bundle, {++bundles, member});
    });
  } catch (const Error& error) {
    throw error.within(file);
  }
}

Sieve::Sieve(Filter filter) : filter_(std::move(filter)), unmatched_(filter_) {}

bool Sieve::passes(const object::Entry& entry) {
  remember(targetsSeen_, entry.targetName);
  const auto fits = [&](const std::string& name) { return isFor(entry, name); };
  std::erase_if(unmatched_.targets, fits);
  return filter_.targets.empty() || std::ranges::any_of(filter_.targets, fits);
}

std::vector<const object::Function*> Sieve::chosenFrom(const Item& item) {
  std::vector<const object::Function*> chosen;
  for (const object::Function& function : item.functions()) {
    const auto fits = [&](const std::string& name) {
      return device::isNamed({.name = std::string(function.name)}, name);
    };
    if (!namesKernels() || std::ranges::any_of(filter_.kernels, fits)) {
      chosen.push_back(&function);
      std::erase_if(unmatched_.kernels, fits);
    } else if (!unmatched_.kernels.empty()) {
      remember(kernelsSeen_, bareName(function.name));
    }
  }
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

} // namespace drywave::inspect

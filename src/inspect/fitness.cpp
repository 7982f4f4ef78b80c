#include "inspect/fitness.h"

#include "device/launch.h"
#include "object/elf_file.h"

#include <algorithm>

namespace drywave::inspect {
namespace {

using object::Function;

/// Only those that a relocation needs matter: shipped libraries list others, and load all the same.
std::string_view firstUndefinedSymbol(const object::ElfFile& elf) {
  for (const Elf64_Shdr& section : elf.sections()) {
    if (section.sh_type != SHT_RELA || (section.sh_flags & SHF_ALLOC) == 0)
      continue;
    const Elf64_Shdr& table = elf.section(section.sh_link);
    const std::vector symbols = elf.entriesOf<Elf64_Sym>(table);
    for (const Elf64_Rela& relocation : elf.entriesOf<Elf64_Rela>(section)) {
      const uint64_t index = ELF64_R_SYM(relocation.r_info);
      if (index == STN_UNDEF || index >= symbols.size())
        continue;
      if (const Elf64_Sym& symbol = symbols[index];
          symbol.st_shndx == SHN_UNDEF && ELF64_ST_BIND(symbol.st_info) != STB_WEAK)
        return elf.stringAt(elf.section(table.sh_link), symbol.st_name);
    }
  }
  return {};
}

void add(std::vector<Refusal>& refusals, Refusal refusal) {
  if (std::ranges::find(refusals, refusal.subject, &Refusal::subject) == refusals.end())
    refusals.push_back(std::move(refusal));
}

bool isCall(std::string_view mnemonic) {
  constexpr std::array prefixes{"s_swappc", "s_swap_pc", "s_setpc", "s_set_pc", "s_call", "s_add_pc"};
  return mnemonic.starts_with("s_") &&
         std::ranges::any_of(prefixes, [&](const char* prefix) { return mnemonic.starts_with(prefix); });
}

/// A stripped file names only its kernels, so what they call is the code between them.
std::vector<Function> codeBetween(const object::CodeObject& code, std::vector<Function> kernels) {
  std::ranges::sort(kernels, {}, &Function::address);
  std::vector<Function> gaps;
  for (const object::Segment& segment : code.segments()) {
    uint64_t start = 0;
    const auto addGap = [&](uint64_t end) {
      start = std::min(asText(segment.contents).find_first_not_of('\0', start) / 4 * 4, end);
      gaps.push_back({"a function without a name", segment.address + start,
                      segment.contents.subspan(start, end - start), kernels.front().waveSize});
    };
    if (!segment.executable)
      continue;
    for (const Function& kernel : kernels) {
      if (const uint64_t offset = kernel.address - segment.address; offset < segment.contents.size()) {
        addGap(offset);
        start = offset + kernel.code.size();
      }
    }
    addGap(segment.contents.size());
  }
  return gaps;
}

} // namespace

std::string whyNoneSuits(const object::Bundle& bundle, const target::TargetId& device) {
  for (const object::Entry& entry : bundle.entries)
    if (entry.target && target::TargetId{device.target}.canRun(*entry.target))
      return fmt::format("it was built for {}, but the GPU is set to {}", entry.targetName, device.str());
  return fmt::format("it has code only for {}", bundle.targetNames());
}

std::string whyNotLoadable(const Item& item) {
  if (item.code() == nullptr)
    return item.obstacle();
  if (item.form() == object::Form::Relocatable)
    return "it is not linked; link it with `ld.lld -shared`";
  const object::Entry& entry = item.entry();
  if (entry.target && !entry.target->canRun(item.code()->target()))
    return fmt::format("its bundle says {}, but the code is for {}", entry.targetName, item.code()->target().str());
  const std::string_view missing = firstUndefinedSymbol(object::ElfFile(entry.bytes));
  return missing.empty() ? "" : fmt::format("it uses {}, which it does not define", object::demangle(missing));
}

Examiner::Examiner(const Item& item, lift::Surveyor& surveyor)
    : item_(item), target_(*item.code()->target().target), surveyor_(surveyor), loadProblem_(whyNotLoadable(item)) {}

std::vector<Refusal> Examiner::refusalsOf(const Function& kernel) {
  std::vector<Refusal> refusals;
  if (!loadProblem_.empty())
    refusals.push_back({"load", loadProblem_});
  const object::KernelDescriptor& descriptor = kernel.kernel->descriptor;
  if (descriptor.ldsBytes > target_.maxLdsBytes)
    refusals.push_back({"lds", fmt::format("it needs {} bytes of LDS, but {} has {}", descriptor.ldsBytes, target_.name,
                                           target_.maxLdsBytes)});
  if (descriptor.scratchBytes > device::maxScratchBytes)
    refusals.push_back({"scratch", fmt::format("it needs {} bytes of scratch for each thread, but the limit is {}",
                                               descriptor.scratchBytes, device::maxScratchBytes)});
  if (examine(kernel, refusals))
    for (const Refusal& refusal : refusalsOfCallees())
      add(refusals, refusal);
  return refusals;
}

bool Examiner::examine(const Function& function, std::vector<Refusal>& refusals) {
  bool calls = false;
  surveyor_.survey(target_, function, [&](const lift::Surveyor::Verdict& verdict) {
    calls |= isCall(verdict.mnemonic);
    if (!verdict.refusal)
      return;
    std::string reason = verdict.refusal->what();
    if (function.kernel == nullptr)
      reason = fmt::format("it may call {}: {}", object::demangle(function.name), reason);
    add(refusals, {std::string(verdict.mnemonic.empty() ? "undecodable" : verdict.mnemonic), std::move(reason)});
  });
  return calls;
}

const std::vector<Refusal>& Examiner::refusalsOfCallees() {
  if (!calleeRefusals_) {
    std::vector<Function> kernels, callees;
    for (const Function& function : item_.functions())
      (function.kernel != nullptr ? kernels : callees).push_back(function);
    if (callees.empty() && item_.form() == object::Form::Linked)
      callees = codeBetween(*item_.code(), std::move(kernels));
    calleeRefusals_.emplace();
    for (const Function& callee : callees)
      examine(callee, *calleeRefusals_);
  }
  return *calleeRefusals_;
}

} // namespace drywave::inspect

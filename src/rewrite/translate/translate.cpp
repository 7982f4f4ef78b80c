#include "rewrite/translate/translate.h"

#include "object/occupancy.h"
#include "rewrite/cross/across.h"
#include "rewrite/translate/rules.h"
#include "rewrite/translate/virtual_lds.h"
#include "target/errata.h"

namespace drywave::rewrite {
namespace {

bool hasArgument(const object::Kernel& kernel, std::string_view kind) {
  return std::ranges::find(kernel.arguments, kind, &object::KernelArgument::kind) != kernel.arguments.end();
}

void checkLds(const object::Kernel& kernel, const target::Target& from, const target::Target& to,
              uint32_t dynamicBytes) {
  const uint64_t bytes = uint64_t{kernel.descriptor.ldsBytes} + dynamicBytes;
  if (bytes > from.maxLdsBytes)
    throw invalidInput("kernel {} would have {} bytes of LDS, and {} has {}", kernel.name, bytes, from.name,
                       from.maxLdsBytes);
  if (hasArgument(kernel, "dynamic_shared_pointer") && (dynamicBytes != 0 || bytes > to.maxLdsBytes))
    throw unsupported("kernel {} takes pointers to LDS, which only a launch can lay out", kernel.name);
  if (hasArgument(kernel, "hidden_dynamic_lds_size") && dynamicBytes != 0)
    throw unsupported("kernel {} asks its launch for the size of dynamic LDS, which would be zero", kernel.name);
}

bool changesMode(const Site& site) {
  const std::string_view mnemonic = site.instruction().mnemonic;
  return mnemonic.starts_with("s_setreg") &&
         isa::HardwareField(site.instruction().operands[0]).id == isa::HardwareField::mode;
}

std::optional<Surroundings::Mode> modeThroughout(const Group& group) {
  std::optional<Surroundings::Mode> common;
  for (const Kernel* kernel : group.kernels()) {
    const Surroundings::Mode mode{kernel->descriptor.floatMode, kernel->descriptor.fp16Overflow};
    if (common && common != mode)
      return std::nullopt;
    common = mode;
  }
  const auto sets = [](Function* function) { return std::ranges::any_of(function->sites(), changesMode); };
  return std::ranges::any_of(group.functions(), sets) ? std::nullopt : common;
}

uint32_t ldsBytesOf(const Group& group) {
  uint32_t most = 0;
  for (const Kernel* kernel : group.kernels())
    most = std::max(most, kernel->descriptor.ldsBytes);
  return most;
}

class Translator {
public:
  Translator(const object::CodeObject& code, const target::TargetId& to, const TranslateOptions& options)
      : rewriter_(code, to), from_(rewriter_.source()), to_(rewriter_.destination()), options_(options),
        withRealLds_(from_, to_, false), withVirtualLds_(from_, to_, true) {}

  Bytes run() && {
    for (Kernel& kernel : rewriter_.kernels()) {
      kernel.descriptor.ldsBytes += options_.dynamicLdsBytes;
      fitBlocks(kernel);
      adaptInitialSgprs(kernel);
    }
    for (Group& group : rewriter_.groups())
      translate(group);
    return std::move(rewriter_).finish();
  }

private:
  /// Some chips of gfx11 have fewer VGPRs than others, and so room for fewer waves.
  void fitBlocks(Kernel& kernel) const {
    const target::Resources& has = to_.resources;
    if (has.vgprsPerSimd >= from_.resources.vgprsPerSimd)
      return;
    const unsigned waveSize = kernel.descriptor.waveSize, granule = has.vgprGranule * 32 / waveSize;
    const unsigned vgprs = (kernel.descriptor.vgprs + granule - 1) / granule * granule;
    const bool onOneUnit = object::placementOf(rewriter_.code(), kernel.original()) == object::Placement::ComputeUnit;
    const unsigned threads =
        has.vgprsPerSimd * 32 / waveSize / vgprs * waveSize * has.simdsPerBlock / (onOneUnit ? 2 : 1);
    if (kernel.original().hasMetadata && kernel.maxBlockThreads > threads)
      throw unsupported("kernel {} has blocks of up to {} threads with {} VGPRs, and {} has room for {} such threads",
                        kernel.original().name, kernel.maxBlockThreads, kernel.descriptor.vgprs, to_.name, threads);
  }

  void adaptInitialSgprs(Kernel& kernel) const {
    using enum target::Feature;
    object::KernelDescriptor& descriptor = kernel.descriptor;
    if (to_.has(ArchitectedFlatScratch) && !from_.has(ArchitectedFlatScratch))
      supplyScratchRegisters(kernel);
    if (target::needsSixteenInitialSgprs(to_) && descriptor.waveSize == 32) {
      const unsigned system =
          descriptor.workgroupIdX + descriptor.workgroupIdY + descriptor.workgroupIdZ + descriptor.workgroupInfo;
      descriptor.userSgprs = std::max(descriptor.userSgprs, 16 - system);
    }
  }

  const LdsPool& pool() {
    if (!pool_) {
      uint32_t most = 0;
      for (const Group& group : rewriter_.groups())
        most = std::max(most, ldsBytesOf(group));
      pool_.emplace(rewriter_, most, options_.ldsSlots != 0 ? options_.ldsSlots : to_.product.computeUnits);
    }
    return *pool_;
  }

  void translate(Group& group) {
    std::optional<VirtualLds> lds;
    if (const uint32_t bytes = ldsBytesOf(group); bytes > to_.maxLdsBytes)
      lds.emplace(group, pool(), bytes);
    const Surroundings surroundings{modeThroughout(group), lds ? &*lds : nullptr};
    Rules& rules = lds ? withVirtualLds_ : withRealLds_;
    for (Function* function : group.functions())
      for (Site& site : function->sites())
        if (const Rules::Rule* rule = rules.find(site.instruction()))
          replace(site, *rule, surroundings);
  }

  static void replace(Site& site, const Rules::Rule& rule, const Surroundings& surroundings) {
    Expansion x(site.replace(), surroundings);
    rule.expand(x);
    x.finish();
    if (const std::string left = x.otherModifiers(); !left.empty())
      throw site.refusal(fmt::format("no rule translates it with{}", left));
  }

  Rewriter rewriter_;
  const target::Target &from_, &to_;
  const TranslateOptions& options_;
  Rules withRealLds_, withVirtualLds_;
  std::optional<LdsPool> pool_;
};

} // namespace

Bytes translate(const object::CodeObject& code, const target::TargetId& to, const TranslateOptions& options) {
  const target::Target& from = *code.target().target;
  for (const object::Kernel& kernel : code.kernels())
    checkLds(kernel, from, *to.target, options.dynamicLdsBytes);
  if (!isWithinFamily(from, *to.target))
    return translateAcross(code, to, options.dynamicLdsBytes);
  return Translator(code, to, options).run();
}

} // namespace drywave::rewrite

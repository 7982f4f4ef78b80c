#include "device/kernel_code.h"

#include "ir/passes.h"

namespace drywave::device {
namespace {

std::atomic<uint64_t> kernelsSeen = 0;

template <typename Key>
TieredRegion& findOrLift(std::map<Key, TieredRegion>& regions, const Key& key, Statistics& statistics, auto lift) {
  auto found = regions.find(key);
  if (found == regions.end()) {
    found = regions.try_emplace(key, ir::optimise(lift())).first;
    ++statistics.regionsLifted;
  }
  return found->second;
}

} // namespace

KernelCode::KernelCode(const object::CodeObject& code, const object::Kernel& kernel, const Options& options)
    : code_(code), machine_{options.target.target, kernel.descriptor, options.numerics}, kernarg_(kernel),
      serial_(++kernelsSeen) {
  machine_.eccOff = options.target.sramEcc == target::Setting::Off;
}

TieredRegion& KernelCode::entry(Dim3 block, Statistics& statistics) {
  const std::lock_guard lock(mutex_);
  return findOrLift(entries_, block, statistics, [&] { return lift::liftKernel(code_, machine_, block); });
}

TieredRegion* KernelCode::continuation(uint64_t address, uint64_t state, Statistics& statistics) {
  if (address % 4 != 0 || code_.codeAt(address).empty())
    return nullptr;
  const std::lock_guard lock(mutex_);
  return &findOrLift(continuations_, {address, state}, statistics,
                     [&] { return lift::liftRegion(code_, machine_, address, state); });
}

void count(engine::jit::Origin origin, Statistics& statistics) {
  statistics.regionsCompiled += origin != engine::jit::Origin::Nowhere ? 1 : 0;
  statistics.regionsFromCache += origin == engine::jit::Origin::Cache ? 1 : 0;
}

} // namespace drywave::device

#include "device/kernel_code.h"

#include "ir/passes.h"
#include "lift/program.h"

namespace drywave::device {
namespace {

std::atomic<uint64_t> kernelsSeen = 0;

lift::Machine machineFor(const object::Kernel& kernel, const Options& options) {
  return {options.target.target, kernel.descriptor, options.numerics, options.target.sramEcc == target::Setting::Off};
}

} // namespace

KernelCode::KernelCode(const Device& device, const object::CodeObject& code, std::string_view codeHash,
                       const object::Kernel& kernel)
    : code_(code), machine_(machineFor(kernel, device.options())), kernarg_(kernel), serial_(++kernelsSeen),
      cache_(codeHash, kernel, machine_) {
  if (Observer* observer = device.observer())
    observer_ = observer->watch(code, kernel, machine_);
}

TieredRegion& KernelCode::entry(Dim3 block, Statistics& statistics) {
  const std::lock_guard lock(mutex_);
  if (const auto found = entries_.find(block); found != entries_.end())
    return found->second;
  ir::Region region = prepare(fmt::format("entry {} {} {}", block.x, block.y, block.z), statistics,
                              [&] { return lift::liftKernel(code_, machine_, block); });
  return entries_.try_emplace(block, std::move(region)).first->second;
}

TieredRegion* KernelCode::continuation(uint64_t address, uint64_t state, Statistics& statistics) {
  if (address % 4 != 0 || code_.codeAt(address).empty())
    return nullptr;
  const std::lock_guard lock(mutex_);
  if (const auto found = continuations_.find({address, state}); found != continuations_.end())
    return &found->second;
  ir::Region region = prepare(fmt::format("from {} in {}", address, state), statistics,
                              [&] { return lift::liftRegion(code_, machine_, address, state); });
  return &continuations_.try_emplace({address, state}, std::move(region)).first->second;
}

ir::Region KernelCode::program(std::string_view which, Dim3 block, Statistics& statistics,
                               const std::function<ir::Region(ir::Region)>& optimise) const {
  ++statistics.regionsLifted;
  return cache_.get(which, [&] { return optimise(lift::liftProgram(code_, machine_, block)); });
}

ir::Region KernelCode::prepare(std::string_view which, Statistics& statistics,
                               const std::function<ir::Region()>& lift) {
  ++statistics.regionsLifted;
  if (observer_)
    return ir::optimise(observer_->instrument(lift()));
  return cache_.get(which, [&] { return ir::optimise(lift()); });
}

void count(engine::jit::Origin origin, Statistics& statistics) {
  statistics.regionsCompiled += origin != engine::jit::Origin::Nowhere ? 1 : 0;
  statistics.regionsFromCache += origin == engine::jit::Origin::Cache ? 1 : 0;
}

} // namespace drywave::device

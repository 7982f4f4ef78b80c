#include "profile/profile.h"

#include <algorithm>
#include <tuple>

namespace drywave::profile {
namespace {

template <typename Key>
std::map<Key, Counts> sumBy(const Kernel& kernel, Key Instruction::* key) {
  std::map<Key, Counts> sums;
  for (const auto& [address, instruction] : kernel.instructions)
    if (instruction.counts.executions != 0)
      sums[instruction.*key] += instruction.counts;
  return sums;
}

auto identityOf(const Kernel& kernel) { return std::tie(kernel.name, kernel.target, kernel.code); }

} // namespace

Counts& Counts::operator+=(const Counts& other) {
  executions += other.executions;
  threads += other.threads;
  vectorLanes += other.vectorLanes;
  activeVectorLanes += other.activeVectorLanes;
  segments += other.segments;
  usefulBytes += other.usefulBytes;
  ldsPasses += other.ldsPasses;
  ldsConflicts += other.ldsConflicts;
  return *this;
}

Counts Kernel::total() const {
  Counts sum;
  for (const auto& [address, instruction] : instructions)
    sum += instruction.counts;
  return sum;
}

std::map<std::string, Counts> Kernel::byUnit() const { return sumBy(*this, &Instruction::unit); }
std::map<Line, Counts> Kernel::byLine() const { return sumBy(*this, &Instruction::line); }

void Profile::add(const Profile& other) {
  for (const Kernel& more : other.kernels) {
    const auto same = std::ranges::find(kernels, identityOf(more), identityOf);
    if (same == kernels.end()) {
      kernels.push_back(more);
      continue;
    }
    same->launches += more.launches;
    same->waves += more.waves;
    for (const auto& [address, instruction] : more.instructions)
      if (const auto [known, isNew] = same->instructions.try_emplace(address, instruction); !isNew)
        known->second.counts += instruction.counts;
  }
  for (const auto& [line, threads] : other.coverage)
    coverage[line] += threads;

  std::map<std::pair<uint64_t, std::string>, Kernel> ranked;
  for (Kernel& kernel : kernels) {
    std::pair rank(~kernel.total().executions, kernel.name + kernel.target + kernel.code);
    ranked.emplace(std::move(rank), std::move(kernel));
  }
  kernels.clear();
  for (auto& [rank, kernel] : ranked)
    kernels.push_back(std::move(kernel));
}

} // namespace drywave::profile

// Which code makes a good source for which target.
#include "rewrite/translate/translate.h"
#include "target/errata.h"

#include <tuple>

namespace drywave::rewrite {
namespace {

using target::MatrixUnit;

int distance(auto a, auto b) { return std::abs(static_cast<int>(a) - static_cast<int>(b)); }

/// Less is better.
auto remoteness(const target::TargetId& from, const target::TargetId& to) {
  const bool xnackDiffers = from.xnack != target::Setting::Any && from.xnack != to.asDevice().xnack;
  // Code for later hardware has instructions that are costly to replace.
  return std::tuple(!isWithinFamily(*from.target, *to.target), distance(from->generation, to->generation), xnackDiffers,
                    from->matrixUnit > to->matrixUnit, distance(from->matrixUnit, to->matrixUnit),
                    target::isRdna35(*from.target) && !target::isRdna35(*to.target));
}

} // namespace

bool isWithinFamily(const target::Target& from, const target::Target& to) {
  if (from.generation != to.generation)
    return false;
  return from.matrixUnit == to.matrixUnit ||
         (from.matrixUnit >= MatrixUnit::Cdna2 && to.matrixUnit >= MatrixUnit::Cdna3);
}

const object::Entry* bestSource(const object::Bundle& bundle, const target::TargetId& to) {
  if (const object::Entry* runnable = bundle.select(to))
    return runnable;
  const object::Entry* best = nullptr;
  for (const object::Entry& entry : bundle.entries)
    if (entry.target && (best == nullptr || remoteness(*entry.target, to) < remoteness(*best->target, to)))
      best = &entry;
  return best;
}

} // namespace drywave::rewrite

// A value's *shadow* has the same type, and a bit set for each of its bits that is undefined. Shadows are ordinary IR,
// so the optimiser removes those that are known to be zero, and both engines run the rest.
#pragma once

#include "ir/builder.h"

namespace drywave::check {

/// The shadow of the pure `node`, from those of its operands. A Part is not covered.
ir::Value shadowOf(ir::Builder& builder, const ir::Node& node, const ir::Operands& shadows);

/// Whether any bit is set.
ir::Value isAnySet(ir::Builder& builder, ir::Value bits);
/// All ones where `condition` holds, and else zero.
ir::Value allBitsIf(ir::Builder& builder, ir::Type type, ir::Value condition);
ir::Value inverted(ir::Builder& builder, ir::Value bits);

/// Shadows last from one region to the next in registers of their own.
class ShadowRegisters {
public:
  ShadowRegisters(ir::Builder& builder, unsigned vectorRegisters)
      : builder_(builder), vectorRegisters_(vectorRegisters) {}

  /// The shadow of what this GetRegister reads.
  ir::Value get(const ir::Node& read);
  /// Goes with this SetRegister.
  void set(const ir::Node& write, ir::Value shadow);

private:
  ir::Register shadowOf(ir::Register place) const;

  ir::Builder& builder_;
  unsigned vectorRegisters_;
};

} // namespace drywave::check

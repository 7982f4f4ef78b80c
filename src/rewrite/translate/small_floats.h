// Floats of eight bits or fewer, in software. An f16 holds every one of them exactly, so they are widened two at a
// time.
#pragma once

#include "rewrite/translate/alu.h"

namespace drywave::rewrite {

/// The element that a part of a mnemonic names, where the target decides what "fp8" and "bf8" are.
numerics::Element elementNamed(std::string_view name, const target::Target& target);

/// Two of the elements that are packed into `dwords`, as a pair of f16. It needs MODE to keep their denormals.
Value widenPair(Expansion& x, numerics::Element element, std::span<const Value> dwords, unsigned low, unsigned high);

/// The bits of the element that is nearest to an f32, or with `random` of one of its two neighbours. `saturates` is one
/// if an overflow gives the largest number, and else zero.
Value narrow(Expansion& x, numerics::Element element, const Value& number, const Value& saturates,
             const std::optional<Value>& random = {});

/// Two f32 as the nearest bf16. A NaN keeps the top of its payload.
Value packBfloats(Expansion& x, const Value& low, const Value& high);
/// The same without rounding.
Value packHighHalves(Expansion& x, Value low, Value high);

} // namespace drywave::rewrite

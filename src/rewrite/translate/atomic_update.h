#pragma once

#include "rewrite/translate/expansion.h"

namespace drywave::rewrite {

/// Emits a buffer instruction on the dword that is to change.
using BufferEmitter = std::function<void(std::string_view mnemonic, isa::Registers data, std::string_view modifiers)>;

/// An atomic that the hardware lacks, as a loop that compares and swaps. Returns the old value.
Value updateAtomically(Expansion& x, const BufferEmitter& access,
                       const std::function<Value(const Value& old)>& formula);

/// The sums of two pairs of bf16. It needs MODE to round to nearest and to keep f32 denormals.
Value addBfloats(Expansion& x, const Value& a, const Value& b);

} // namespace drywave::rewrite

// Operations on a whole wave (memory, shuffles, matrices) are written once, as services that both engines call.
#pragma once

#include "engine/core/wave.h"
#include "ir/region.h"

#include <vector>

namespace drywave::engine {

/// Where a service finds an operand or puts a result. A uniform value takes a uint64_t. A varying one takes a
/// uint64_t a lane if it is a B64, and otherwise a uint32_t, in which a true B1 is all ones.
struct Place {
  enum class Kind : uint8_t { Constant, Uniform, Varying };
  Kind kind = Kind::Constant;
  ir::Type type = ir::Type::None;
  uint64_t bits = 0; ///< The constant, or the offset in the frame.

  bool varying() const { return kind == Kind::Varying; }

  template <typename Lane = uint32_t>
  Lane* lanes(const Wave& wave) const {
    return reinterpret_cast<Lane*>(wave.frame + bits);
  }
  uint64_t uniform(const Wave& wave) const { return kind == Kind::Constant ? bits : *lanes<uint64_t>(wave); }
  uint64_t at(const Wave& wave, unsigned lane) const {
    if (!varying())
      return uniform(wave);
    return type == ir::Type::B64 ? lanes<uint64_t>(wave)[lane] : lanes(wave)[lane];
  }
  void set(const Wave& wave, unsigned lane, uint64_t value) const {
    if (varying() && type != ir::Type::B64)
      lanes(wave)[lane] = static_cast<uint32_t>(value);
    else
      lanes<uint64_t>(wave)[varying() ? lane : 0] = value;
  }
};

struct Call;

/// Returns false after filling in `wave.stop` and `wave.address`. Never throws: generated code cannot unwind.
using Service = bool (*)(Wave& wave, const Call& call);

/// One use of a service. Results never share a place with operands, except those of a Matrix, which must read first.
/// The operands of a Matrix are all varying.
struct Call {
  Service service = nullptr;
  const ir::Region* region = nullptr;
  const ir::Node* node = nullptr;
  unsigned waveSize = 0;
  unsigned window = 0;        ///< Its entry in the WindowCache.
  uint32_t unusedResults = 0; ///< A bit for each of the first results that nothing reads.
  std::vector<Place> operands, results;
};

/// Whether the index of an access is its whole address, as it is until the address is split.
inline bool hasWholeAddress(const Call& call) {
  return call.region->isConstant((*call.node)[ir::AccessBase], 0) &&
         call.region->isConstant((*call.node)[ir::AccessBias], 0) && call.node->as<ir::Access>().shift == 0;
}

} // namespace drywave::engine

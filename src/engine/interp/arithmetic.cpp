// Wraps each function of ir/evaluate.h in a loop over the wave's strips, which the compiler turns into vector code.

#include "engine/core/host_vectors.h"
#include "engine/core/reach.h"
#include "engine/interp/step.h"
#include "ir/evaluate.h"

#include <cstring>

namespace drywave::engine::interp {
namespace {

using ir::Op, ir::Type;

/// How a lane holds a T in the frame.
template <typename T>
using Stored = std::conditional_t<std::is_same_v<T, bool>, int32_t, T>;

template <typename T>
[[gnu::always_inline]] inline Stored<T> stored(T value) {
  if constexpr (std::is_same_v<T, bool>)
    return value ? -1 : 0;
  else
    return value;
}

/// An operand, strip after strip. A uniform one is a single strip that is read again and again.
template <typename T>
class Source {
public:
  using Lanes = std::array<Stored<T>, stripLanes>;

  [[gnu::always_inline]] void open(const Wave& wave, const Place& place) {
    if (!place.varying())
      repeated_.fill(stored(ir::fromBits<T>(place.uniform(wave))));
    next_ = place.varying() ? place.lanes<Lanes>(wave) : &repeated_;
    step_ = place.varying();
  }

  [[gnu::always_inline]] Lanes take() { return *std::exchange(next_, next_ + step_); }

private:
  alignas(32) Lanes repeated_;
  const Lanes* next_;
  size_t step_;
};

template <typename Function, typename Result, typename... Parameters>
struct Handlers {
  template <size_t... I>
  struct Indexed {
    [[gnu::always_inline]] static const Step* uniform(const Step* step, Wave& wave, Status&) {
      *step->result.lanes<uint64_t>(wave) =
          ir::toBits(Function{}(ir::fromBits<Parameters>(step->operands[I].uniform(wave))...));
      return step + 1;
    }

    [[gnu::always_inline]] static const Step* varying(const Step* step, Wave& wave, Status&) {
      Sources sources;
      (static_cast<Numbered<I, Parameters>&>(sources).open(wave, step->operands[I]), ...);
      auto* out = step->result.lanes<typename Source<Result>::Lanes>(wave);
#pragma clang loop vectorize(disable)
      for (const auto* end = out + step->waveSize / stripLanes; out != end; ++out)
        *out = strip(static_cast<Numbered<I, Parameters>&>(sources).take()...);
      return step + 1;
    }

    [[gnu::always_inline]] static auto strip(const typename Source<Parameters>::Lanes&... operands) {
      typename Source<Result>::Lanes results;
#pragma clang loop unroll(full)
      for (unsigned lane = 0; lane < stripLanes; ++lane) [[clang::always_inline]]
        results[lane] = stored(Function{}(static_cast<Parameters>(operands[lane])...));
      return results;
    }

    template <size_t, typename T>
    struct Numbered : Source<T> {};
    struct Sources : Numbered<I, Parameters>... {};
  };

  template <size_t... I>
  static Step::Handler pick(bool varying, std::index_sequence<I...>) {
    return varying ? fastest<&Indexed<I...>::varying>() : &Indexed<I...>::uniform;
  }
};

template <typename Function>
Step::Handler handlerOf(bool varying) {
  return ir::Signature<Function>::unpack([&]<typename Result, typename... Parameters> {
    return Handlers<Function, Result, Parameters...>::pick(varying, std::index_sequence_for<Parameters...>{});
  });
}

[[gnu::always_inline]] inline const Step* numberLanes(const Step* step, Wave& wave, Status&) {
  for (unsigned strip = 0; strip < step->waveSize / stripLanes; ++strip)
    step->result.lanes<Strip>(wave)[strip] = laneNumbers + strip * stripLanes;
  return step + 1;
}

[[gnu::always_inline]] inline const Step* spread(const Step* step, Wave& wave, Status&) {
  const uint64_t mask = step->operands[0].uniform(wave);
  for (unsigned strip = 0; strip < step->waveSize / stripLanes; ++strip)
    step->result.lanes<Flags>(wave)[strip] = lanesIn(mask, strip);
  return step + 1;
}

template <typename T>
[[gnu::always_inline]] inline const Step* merge(const Step* step, Wave& wave, Status&) {
  using Lanes = Vector<std::make_signed_t<Stored<T>>>;
  const uint64_t mask = step->operands[0].uniform(wave);
  Source<T> fresh, old;
  fresh.open(wave, step->operands[1]);
  old.open(wave, step->operands[2]);
  Lanes* out = step->result.lanes<Lanes>(wave);
  for (unsigned strip = 0, strips = step->waveSize / stripLanes; strip < strips; ++strip) {
    const auto a = __builtin_bit_cast(Lanes, fresh.take()), b = __builtin_bit_cast(Lanes, old.take());
    out[strip] = __builtin_convertvector(lanesIn(mask, strip), Lanes) ? a : b;
  }
  return step + 1;
}

[[gnu::always_inline]] inline const Step* ballot(const Step* step, Wave& wave, Status&) {
  Source<bool> condition;
  condition.open(wave, step->operands[0]);
  uint64_t bits = 0;
  for (unsigned lane = 0; lane < step->waveSize; lane += stripLanes)
    bits |= bitsOf(__builtin_bit_cast(Flags, condition.take())) << lane;
  *step->result.lanes<uint64_t>(wave) = bits & step->operands[1].uniform(wave);
  return step + 1;
}

const Step* readInput(const Step* step, Wave& wave, Status&) {
  *step->result.lanes<uint64_t>(wave) = wave.inputs[step->immediate];
  return step + 1;
}

} // namespace

Step::Handler arithmeticHandler(const ir::Region& region, const ir::Node& node, bool varying) {
  switch (node.op) {
  case Op::Input:
    return readInput;
  case Op::LaneId:
    return fastest<numberLanes>();
  case Op::Spread:
    return fastest<spread>();
  case Op::Merge:
    return node.type == Type::B64   ? fastest<merge<uint64_t>>()
           : node.type == Type::B32 ? fastest<merge<uint32_t>>()
                                    : fastest<merge<bool>>();
  case Op::Ballot:
    return fastest<ballot>();
  default:
    return withFunction(region, node, [&]<typename Function>(Function) { return handlerOf<Function>(varying); });
  }
}

Step::Handler moveHandler(const Place& to) {
  auto copy = [&]<typename T>(T) { return handlerOf<decltype([](T value) { return value; })>(to.varying()); };
  return to.type == Type::B64 ? copy(uint64_t{}) : to.type == Type::B32 ? copy(uint32_t{}) : copy(false);
}

} // namespace drywave::engine::interp

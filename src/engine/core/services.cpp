#include "engine/core/services.h"

#include "engine/core/footprint.h"
#include "engine/core/host_vectors.h"
#include "numerics/matrix.h"

#include <chrono>
#include <cstring>

namespace drywave::engine {
namespace {

using ir::Op, ir::Register;

unsigned lanesOf(const Call& call, const Place& place) { return place.varying() ? call.waveSize : 1; }

bool apply(Wave& wave, const Call& call) {
  const auto evaluate = call.region->functions[call.node->immediate].evaluate;
  const Place& result = call.results[0];
  for (unsigned lane = 0; lane < lanesOf(call, result); ++lane) {
    std::array<uint64_t, 4> operands{};
    for (unsigned i = 0; i < call.operands.size(); ++i)
      operands[i] = call.operands[i].at(wave, lane) & allOnes(call.operands[i].type);
    const uint64_t bits = evaluate(operands[0], operands[1], operands[2], operands[3]) & allOnes(result.type);
    result.set(wave, lane, result.type == ir::Type::B1 && result.varying() ? -bits : bits);
  }
  return true;
}

bool readLane(Wave& wave, const Call& call) {
  for (unsigned lane = 0; lane < lanesOf(call, call.results[0]); ++lane)
    call.results[0].set(wave, lane, call.operands[0].at(wave, call.operands[1].at(wave, lane) % call.waveSize));
  return true;
}

template <unsigned WaveSize>
[[gnu::always_inline]] inline bool shuffle(Wave& wave, const Call& call) {
  const uint32_t* __restrict from = call.operands[0].lanes(wave), * __restrict lanes = call.operands[1].lanes(wave);
  uint32_t* __restrict to = call.results[0].lanes(wave);
#pragma clang loop unroll_count(8) vectorize(disable)
  for (unsigned lane = 0; lane < WaveSize; ++lane)
    to[lane] = from[lanes[lane] % WaveSize];
  return true;
}

bool scatter(Wave& wave, const Call& call) {
  uint32_t* to = call.results[0].lanes(wave);
  std::fill_n(to, call.waveSize, 0);
  for (uint64_t rest = call.operands[2].uniform(wave); rest != 0; rest &= rest - 1) {
    const unsigned lane = std::countr_zero(rest);
    to[call.operands[1].at(wave, lane) % call.waveSize] = static_cast<uint32_t>(call.operands[0].at(wave, lane));
  }
  return true;
}

bool multiplyMatrices(Wave& wave, const Call& call) {
  constexpr size_t maxRegisters = 128;
  std::array<const uint32_t*, maxRegisters> operands;
  std::array<uint32_t*, maxRegisters> results;
  for (size_t i = 0; i < call.operands.size(); ++i) {
    operands[i] = call.operands[i].lanes(wave);
    results[i] = call.results[i].lanes(wave);
  }
  call.region->matrices[call.node->immediate]->run(operands.data(), results.data());
  return true;
}

template <typename Index>
[[gnu::always_inline]] inline bool measureFootprint(Wave& wave, const Call& call) {
  const auto step = static_cast<int32_t>(call.node->immediate);
  *call.results[0].lanes<uint64_t>(wave) =
      ir::immediateOf(footprintOf(call.operands[0].lanes<Index>(wave), call.waveSize, step));
  return true;
}

/// The register that a call names, or none if its index reaches too far.
unsigned registerOf(const Wave& wave, const Call& call) {
  const auto place = call.node->as<Register>();
  if (place.reach == 0)
    return place.number;
  const uint64_t index = call.operands.back().uniform(wave);
  return index < place.reach ? place.number + static_cast<unsigned>(index) : ir::none;
}

template <unsigned WaveSize>
[[gnu::always_inline]] inline bool getRegister(Wave& wave, const Call& call) {
  const unsigned named = registerOf(wave, call), number = named == ir::none ? 0 : named;
  if (call.results[0].varying())
    std::memcpy(call.results[0].lanes(wave), wave.vectors + number * WaveSize, 4 * WaveSize);
  else
    call.results[0].set(wave, 0, wave.scalars[number] & allOnes(call.node->type));
  return true;
}

template <unsigned WaveSize>
[[gnu::always_inline]] inline bool setRegister(Wave& wave, const Call& call) {
  const unsigned number = registerOf(wave, call);
  const Place& value = call.operands[0];
  if (number == ir::none)
    return true;
  if (call.node->as<Register>().file == Register::File::Scalar)
    wave.scalars[number] = value.at(wave, 0);
  else if (value.varying())
    std::memcpy(wave.vectors + number * WaveSize, value.lanes(wave), 4 * WaveSize);
  else
    std::fill_n(wave.vectors + number * WaveSize, WaveSize, static_cast<uint32_t>(value.uniform(wave)));
  return true;
}

bool arrive(Wave& wave, const Call& call) {
  const bool first = ++wave.arrivals > wave.workgroup->arrivals;
  if (first)
    wave.workgroup->arrivals = wave.arrivals;
  if (!call.results.empty())
    call.results[0].set(wave, 0, first);
  return true;
}

bool readClock(Wave& wave, const Call& call) {
  using Ticks = std::chrono::duration<uint64_t, std::ratio<1, 100'000'000>>;
  call.results[0].set(wave, 0, duration_cast<Ticks>(std::chrono::steady_clock::now().time_since_epoch()).count());
  return true;
}

bool sendMessage(Wave& wave, const Call& call) {
  wave.host->receive(static_cast<uint32_t>(call.node->immediate), static_cast<uint32_t>(call.operands[0].at(wave, 0)));
  return true;
}

bool probe(Wave& wave, const Call& call) {
  wave.observer->probe(wave, call);
  return true;
}

bool stopIf(Wave& wave, const Call& call) {
  if (call.operands[0].at(wave, 0) == 0)
    return true;
  wave.stop = {.error = &call.region->errors[call.node->immediate]};
  wave.address = call.node->address;
  return false;
}

} // namespace

Service serviceFor(const Call& call) {
  const bool wave64 = call.waveSize == 64;
  switch (call.node->op) {
  case Op::Apply:
    return apply;
  case Op::Shuffle:
    if (call.results[0].varying())
      return wave64 ? fastest<shuffle<64>>() : fastest<shuffle<32>>();
    [[fallthrough]];
  case Op::ReadLane:
    return readLane;
  case Op::Scatter:
    return scatter;
  case Op::Matrix:
    return multiplyMatrices;
  case Op::Footprint:
    return call.operands[0].type == ir::Type::B64 ? fastest<measureFootprint<int64_t>>()
                                                  : fastest<measureFootprint<int32_t>>();
  case Op::GetRegister:
    return wave64 ? fastest<getRegister<64>>() : fastest<getRegister<32>>();
  case Op::SetRegister:
    return wave64 ? fastest<setRegister<64>>() : fastest<setRegister<32>>();
  case Op::Load:
  case Op::Store:
  case Op::Atomic:
    return accessServiceFor(call);
  case Op::Probe:
    return probe;
  case Op::Arrive:
    return arrive;
  case Op::Clock:
    return readClock;
  case Op::Message:
    return sendMessage;
  case Op::StopIf:
    return stopIf;
  default:
    throw std::logic_error(fmt::format("no service carries out {}", nameOf(call.node->op)));
  }
}

} // namespace drywave::engine

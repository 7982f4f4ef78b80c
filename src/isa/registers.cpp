#include "isa/registers.h"

#include <fmt/core.h>

namespace drywave::isa {
namespace {

Registers specialRegisters(const Operand& operand, unsigned waveSize) {
  const auto from = [&](unsigned first) { return Registers{static_cast<uint16_t>(first), operand.dwords}; };
  switch (operand.special) {
  case Special::Vcc:
  case Special::VccHi:
    return from(VccLow + (operand.special == Special::VccHi));
  case Special::Exec:
  case Special::ExecHi:
    return from(ExecLow + (operand.special == Special::ExecHi));
  case Special::FlatScratch:
  case Special::FlatScratchHi:
    return from(FlatScratchLow + (operand.special == Special::FlatScratchHi));
  case Special::XnackMask:
  case Special::XnackMaskHi:
    return from(XnackMaskLow + (operand.special == Special::XnackMaskHi));
  case Special::M0:
  case Special::LdsDirect:
    return {M0, 1};
  case Special::Scc:
    return {Scc, 1};
  case Special::Vccz:
    return Registers::mask(VccLow, waveSize);
  case Special::Execz:
    return Registers::mask(ExecLow, waveSize);
  default:
    return {};
  }
}

} // namespace

Registers Registers::of(const Operand& operand, unsigned waveSize) {
  const auto in = [&](unsigned file) {
    return Registers{static_cast<uint16_t>(file + operand.index), operand.dwords, operand.half};
  };
  switch (operand.kind) {
  case Operand::Kind::Sgpr:
    return in(0);
  case Operand::Kind::Ttmp:
    return in(Ttmp0);
  case Operand::Kind::Vgpr:
    return in(Vgpr0);
  case Operand::Kind::AccVgpr:
    return in(AccVgpr0);
  case Operand::Kind::Special:
    return specialRegisters(operand, waveSize);
  default:
    return {};
  }
}

std::string Registers::str() const {
  const auto numbered = [&](std::string_view file, unsigned start) {
    constexpr std::array halves{"", ".l", ".h"};
    return count == 1 ? fmt::format("{}{}{}", file, first - start, halves.at(static_cast<size_t>(half)))
                      : fmt::format("{}[{}:{}]", file, first - start, end() - 1 - start);
  };
  const auto pair = [&](std::string_view name) {
    return fmt::format("{}{}", name, count == 2 ? "" : first % 2 == 0 ? "_lo" : "_hi");
  };
  if (isVector())
    return first >= AccVgpr0 ? numbered("a", AccVgpr0) : numbered("v", Vgpr0);
  if (first >= Hardware0)
    return fmt::format("hwreg({})", first - Hardware0);
  if (first >= ExecLow)
    return pair(first >= XnackMaskLow ? "xnack_mask" : first >= FlatScratchLow ? "flat_scratch" : "exec");
  if (first >= M0)
    return first == M0 ? "m0" : "scc";
  if (first >= VccLow)
    return first >= Ttmp0 ? numbered("ttmp", Ttmp0) : pair("vcc");
  return numbered("s", 0);
}

} // namespace drywave::isa

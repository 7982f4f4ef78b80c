#include "ir/analysis.h"

#include <fmt/format.h>

namespace drywave::ir {
namespace {

/// The name of an enumerator, as the compiler spells it in this function's signature.
template <auto Enumerator>
constexpr std::string_view spelling() {
  constexpr std::string_view signature = __PRETTY_FUNCTION__;
  constexpr size_t end = signature.find_first_of(";]"), begin = signature.rfind(':', end) + 1;
  return signature.substr(begin, end - begin);
}

template <auto Last>
std::string_view nameUpTo(decltype(Last) enumerator) {
  static constexpr auto names = []<size_t... I>(std::index_sequence<I...>) {
    return std::array{spelling<static_cast<decltype(Last)>(I)>()...};
  }(std::make_index_sequence<static_cast<size_t>(Last) + 1>{});
  return names.at(static_cast<size_t>(enumerator));
}

std::string describe(FloatMode mode) {
  return fmt::format(
      "{}{}{}{}", nameUpTo<Format::F64>(mode.format),
      mode.rounding == Rounding::NearestEven ? "" : fmt::format(" {}", nameUpTo<Rounding::Zero>(mode.rounding)),
      mode.flushInputs ? " flush-in" : "", mode.flushResult ? " flush-out" : "");
}

std::string attributeOf(const Region& region, const Node& node) {
  if (node.op == Op::FConvert)
    return describe(node.inputMode()) + " to " + describe(node.mode);
  if (isFloat(node.op))
    return describe(node.mode);
  if (isAccess(node.op)) {
    const auto access = node.as<Access>();
    return fmt::format("{} {} bytes, {} << {}", nameUpTo<Space::Flat>(access.space), access.bytes,
                       access.signedIndex ? "signed" : "unsigned", access.shift);
  }
  switch (node.op) {
  case Op::Input:
    return std::string(nameUpTo<Input::WorkitemZ>(static_cast<Input>(node.immediate)));
  case Op::GetRegister:
  case Op::SetRegister:
    return fmt::format("{}{}", node.as<Register>().file == Register::File::Vector ? 'v' : 's',
                       node.as<Register>().number);
  case Op::Apply:
    return std::string(region.functions.at(node.immediate).name);
  case Op::StopIf:
    return region.errors.at(node.immediate).what();
  default:
    return node.immediate != 0 || node.op == Op::Part ? fmt::format("{}", node.immediate) : "";
  }
}

} // namespace

std::string_view nameOf(Op op) { return nameUpTo<Op::End>(op); }

std::string print(const Region& region, Value value) {
  const Node& node = region[value];
  std::string line = fmt::format("%{}", value);
  if (node.type != Type::None)
    line += fmt::format(":{}", nameUpTo<Type::B64>(node.type));
  line += fmt::format(" = {}", nameOf(node.op));
  if (const std::string attribute = attributeOf(region, node); !attribute.empty())
    line += fmt::format(" [{}]", attribute);
  for (Value operand : node.operands)
    line +=
        region.isConstant(operand) ? fmt::format(" {:#x}", region[operand].immediate) : fmt::format(" %{}", operand);
  return line;
}

std::string print(const Region& region) {
  std::vector<std::string> bodies(region.blocks.size());
  for (Value value : liveNodes(region))
    if (!region.isConstant(value))
      bodies[region[value].block] += fmt::format("  {:<72} ; {:#x}\n", print(region, value), region[value].address);
  std::string text;
  for (BlockId id = 0; id < region.blocks.size(); ++id) {
    const Block& block = region.blocks[id];
    text += fmt::format("block {} from [{}] to [{}]\n{}", id, fmt::join(block.predecessors, " "),
                        fmt::join(block.successors, " "), bodies[id]);
  }
  return text;
}

} // namespace drywave::ir

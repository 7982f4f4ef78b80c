#include "ir/evaluate.h"

#include "ir/float_expression.h"

namespace drywave::ir {

bool isPrimitive(const Node& node) {
  if (!isFloat(node.op))
    return isLaneWise(node.op) && node.op != Op::Apply;
  const FloatMode from = node.inputMode(), to = node.mode;
  if (node.op > Op::FCanonical || to != FloatMode{to.format} || from != FloatMode{from.format})
    return false;
  if (node.op == Op::FConvert)
    return (from.format == Format::F32) != (to.format == Format::F32);
  return to.format != Format::F16;
}

uint64_t evaluate(const Region& region, const Node& node, std::span<const uint64_t> operands) {
  return withFunction(region, node, [&]<typename Function>(Function function) {
    return Signature<Function>::unpack([&]<typename Result, typename... Parameters> {
      return [&]<size_t... I>(std::index_sequence<I...>) {
        return toBits(function(fromBits<Parameters>(operands[I])...));
      }(std::index_sequence_for<Parameters...>{});
    });
  });
}

uint64_t encodeFloat(double number, Format format) {
  switch (format) {
  case Format::F16:
    return std::bit_cast<uint16_t>(static_cast<_Float16>(number));
  case Format::F32:
    return toBits(static_cast<float>(number));
  default:
    return toBits(number);
  }
}

} // namespace drywave::ir

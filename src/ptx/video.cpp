// The video instructions, which compute on bytes and half words of their operands. They are put together from the
// functions of share/ptx/integers.h, in a type wide enough that nothing overflows.
#include "ptx/comparisons.h"
#include "ptx/table.h"

#include <algorithm>

namespace drywave::ptx {
namespace {

/// The parts that a selector such as "b3210" or "h1" names, from the lowest on.
struct Selector {
  unsigned width = 32;
  std::vector<unsigned> parts{0};

  static Selector parse(std::string_view text, unsigned registers) {
    Selector selector;
    if (text.empty())
      return selector;
    selector = {text[0] == 'b' ? 8u : 16u, {}};
    for (size_t i = text.size() - 1; i > 0; --i)
      selector.parts.push_back(text[i] - '0');
    const auto isOutside = [&](unsigned part) { return part >= registers * 32 / selector.width; };
    if ((text[0] != 'b' && text[0] != 'h') || selector.parts.empty() || std::ranges::any_of(selector.parts, isOutside))
      throw invalidInput(".{} selects no part of a register", text);
    return selector;
  }

  static Selector ofOnePart(const Operand& operand) {
    Selector selector = parse(operand.component, 1);
    if (selector.parts.size() != 1)
      throw invalidInput(".{} must select one part", operand.component);
    return selector;
  }

  std::string extract(const std::string& word, Type type, unsigned part) const {
    return fmt::format("S64(extractField({}({}), {}, {}))", hipName(type), word, part * width % 32, width);
  }
};

void refuseIf(bool isDisputed) {
  if (isDisputed)
    throw unsupported("this form is not supported: NVIDIA's GPUs do not compute it as the specification says");
}

Operand bare(Operand operand) {
  operand.component.clear();
  if (operand.prefix == '-')
    operand.prefix = 0;
  return operand;
}

class VideoInstruction {
public:
  explicit VideoInstruction(Operation& op)
      : op_(op), action_(op.instruction().opcode.substr(1, op.instruction().opcode.find_first_of("24") - 1)),
        resultType_(action_ == "set" ? Type::U32 : op.requireType("u32|s32")), firstType_(op.requireType("u32|s32")),
        secondType_(op.requireType(action_.starts_with("sh") ? "u32" : "u32|s32")),
        saturates_(action_ != "set" && op.take("sat")), result_(op.destination(bare(op.operand(0)), Type::U32)) {
    if (action_ == "set")
      option_ = op.requireOne("eq|ne|lt|le|gt|ge");
    else if (action_.starts_with("sh"))
      option_ = op.requireOne("clamp|wrap");
    if (action_ != "mad" && std::ranges::count(op.instruction().operands, '-', &Operand::prefix) != 0)
      throw invalidInput("only vmad may negate an operand");
  }

  void lowerScalar() {
    const Selector merged = Selector::ofOnePart(op_.operand(0));
    const std::string value = saturated(compute(scalar(1, firstType_), scalar(2, secondType_)), merged.width);
    const std::string_view second = merged.width == 32 ? op_.takeOne("add|min|max") : "";
    const bool hasOneType = resultType_ == firstType_ && resultType_ == secondType_;
    refuseIf(isOneOf(second, "min|max") && (saturates_ || !hasOneType || !isOneOf(action_, "min|max")));
    refuseIf(op_.operand(0).component == "h1" ||
             (saturates_ && (merged.width != 32 || (action_ == "absdiff" && !hasOneType))));
    if (!second.empty())
      return op_.assign(result_, compute(second, value, fmt::format("S64({})", op_.source(3, resultType_))));
    if (merged.width == 32)
      return op_.assign(result_, value);
    op_.assign(result_, insert(value, op_.source(3, Type::U32), merged.parts[0], merged.width));
  }

  void lowerLanes(unsigned lanes) {
    const auto selectorOf = [&](size_t index, std::string_view usual) {
      const std::string& text = op_.operand(index).component;
      Selector selector = Selector::parse(text.empty() ? usual : text, index == 0 ? 1 : 2);
      if (selector.width * lanes != 32 || (index != 0 && selector.parts.size() != lanes))
        throw invalidInput(".{} does not select {} parts", text, lanes);
      return selector;
    };
    const Selector mask = selectorOf(0, lanes == 2 ? "h10" : "b3210");
    const Selector first = selectorOf(1, lanes == 2 ? "h10" : "b3210"),
                   second = selectorOf(2, lanes == 2 ? "h32" : "b7654");
    const std::array words{op_.source(bare(op_.operand(1)), Type::U32), op_.source(bare(op_.operand(2)), Type::U32)};
    const bool accumulates = !saturates_ && op_.take("add");

    std::string result = op_.source(3, Type::U32);
    for (const unsigned lane : mask.parts) {
      const unsigned a = first.parts[lane], b = second.parts[lane];
      const std::string value = saturated(
          compute(first.extract(words[a / lanes], firstType_, a), second.extract(words[b / lanes], secondType_, b)),
          mask.width);
      result = accumulates ? fmt::format("{} + {}", result, value) : insert(value, result, lane, mask.width);
    }
    op_.assign(result_, result);
  }

  void lowerMultiplyAdd() {
    const bool negatesProduct = op_.operand(1).prefix != op_.operand(2).prefix,
               negatesAddend = op_.operand(3).prefix == '-';
    const bool addsOne = op_.take("po");
    if (negatesProduct + negatesAddend + addsOne > 1 || !op_.operand(0).component.empty() ||
        !op_.operand(3).component.empty())
      throw invalidInput("only one of .po, the product and the addend may be negated, and only factors have parts");
    refuseIf(saturates_ || op_.take("shr7|shr15"));
    const std::string a = scalar(1, firstType_), b = scalar(2, secondType_);
    const std::string c = op_.source(bare(op_.operand(3)), Type::U32);
    op_.assign(result_, fmt::format("{}U32({}) * U32({}) {} {}{}", negatesProduct ? "-" : "", a, b,
                                    negatesAddend ? '-' : '+', c, addsOne ? " + 1" : ""));
  }

private:
  std::string scalar(size_t index, Type type) {
    const Selector selector = Selector::ofOnePart(op_.operand(index));
    return selector.extract(op_.source(bare(op_.operand(index)), Type::U32), type, selector.parts[0]);
  }

  std::string compute(const std::string& a, const std::string& b) const { return compute(action_, a, b); }
  std::string compute(std::string_view action, const std::string& a, const std::string& b) const {
    if (action == "add" || action == "sub")
      return fmt::format("({} {} {})", a, action == "add" ? '+' : '-', b);
    if (action == "set")
      return fmt::format("S64({})", relate(option_, a, b));
    if (action == "shl")
      return fmt::format("shiftLeft34({}, bitCount<{}>({}))", a, enumerator(option_), b);
    if (action == "shr")
      return fmt::format("({} >> bitCount<{}>({}))", a, enumerator(option_), b);
    const std::string_view function = action == "min"    ? "lesser"
                                      : action == "max"  ? "greater"
                                      : action == "avrg" ? "average"
                                                         : "distance";
    return fmt::format("S64({}({}, {}))", function, a, b);
  }

  std::string saturated(const std::string& value, unsigned width) const {
    return saturates_ ? fmt::format("S64(saturate<{}>({}))", hipName(integerType(width, isSigned(resultType_))), value)
                      : value;
  }

  static std::string insert(const std::string& value, const std::string& word, unsigned part, unsigned width) {
    return fmt::format("insertField(U32({}), {}, {}, {})", value, word, part * width, width);
  }

  Operation& op_;
  std::string action_; ///< "add" for vadd, vadd2 and vadd4.
  Type resultType_, firstType_, secondType_;
  bool saturates_;
  Value result_;
  std::string_view option_;
};

} // namespace

void addVideoInstructions(Table& table) {
  for (const std::string_view opcode : {"vadd", "vsub", "vabsdiff", "vmin", "vmax", "vshl", "vshr", "vset"})
    table.add(opcode, [](Operation& op) { VideoInstruction(op).lowerScalar(); });
  table.add("vmad", [](Operation& op) { VideoInstruction(op).lowerMultiplyAdd(); });
  for (const std::string_view opcode : {"vadd", "vsub", "vavrg", "vabsdiff", "vmin", "vmax", "vset"})
    for (const unsigned lanes : {2, 4})
      table.add(fmt::format("{}{}", opcode, lanes), [lanes](Operation& op) { VideoInstruction(op).lowerLanes(lanes); });
}

} // namespace drywave::ptx

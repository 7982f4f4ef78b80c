// Integer, bit and carry instructions. Their functions are in share/ptx/integers.h.
#include "ptx/table.h"

namespace drywave::ptx {
namespace {

void addArithmetic(Table& table) {
  table.add("add INT", "U = U U", "$a + $b");
  table.add("add sat s32", "T = T T", "addSaturated($a, $b)");
  table.add("sub INT", "U = U U", "$a - $b");
  table.add("sub sat s32", "T = T T", "subtractSaturated($a, $b)");
  table.add("mul lo u16|s16", "U = U U", "U32($a) * $b");
  table.add("mul lo INT", "U = U U", "$a * $b");
  table.add("mul hi INT", "T = T T", "multiplyHigh($a, $b)");
  table.add("mul wide u16|s16|u32|s32", "W = T T", "$W($a) * $b");
  table.add("mad lo u16|s16", "U = U U U", "U32($a) * $b + $c");
  table.add("mad lo INT", "U = U U U", "$a * $b + $c");
  table.add("mad hi INT", "U = T T U", "multiplyHigh($a, $b) + $c");
  table.add("mad hi sat s32", "T = T T T", "addSaturated(multiplyHigh($a, $b), $c)");
  table.add("mad wide u16|s16", "u32 = T T u32", "$W($a) * $b + $c");
  table.add("mad wide u32|s32", "u64 = T T u64", "$W($a) * $b + $c");
  table.add("mul24 lo|hi u32|s32", "T = T T", "multiply24<$M>($a, $b)");
  table.add("mad24 lo|hi u32|s32", "U = T T U", "multiply24<$M>($a, $b) + $c");
  table.add("mad24 hi sat s32", "T = T T T", "addSaturated(multiply24<Hi>($a, $b), $c)");
  table.add("sad INT", "U = T T U", "distance($a, $b) + $c");
  table.add("div INT", "T = T T", "quotientOf($a, $b)");
  table.add("rem INT", "T = T T", "remainderOf($a, $b)");
  table.add("abs SIGNED", "U = T", "magnitude($a)");
  table.add("neg SIGNED", "U = U", "-$a");
  table.add("min INT", "T = T T", "lesser($a, $b)");
  table.add("max INT", "T = T T", "greater($a, $b)");
  table.add("dp4a u32|s32 u32|s32", "u32 = T S u32", "dot4($a, $b, $c)");
  table.add("dp2a lo|hi u32|s32 u32|s32", "u32 = T S u32", "dot2<$M>($a, $b, $c)");
}

/// A distance that is known to be in range needs no limit, and reads better without.
void shift(Operation& op, std::string_view types, std::string_view symbol, std::string_view function) {
  const Type type = op.requireType(types);
  const Value result = op.destination(0, type);
  const std::string value = op.source(1, type), distance = op.source(2, Type::U32);
  if (op.operand(2).kind == Operand::Kind::Integer && op.operand(2).bits < bitsOf(type))
    op.assign(result, fmt::format("{} {} {}", value, symbol, distance));
  else
    op.assign(result, fmt::format("{}({}, {})", function, value, distance));
}

void lookUpBits(Operation& op) {
  const Type type = op.requireType("b32");
  const std::string_view join = op.takeOne("and|or");
  const auto [destination, predicate] = op.splitPredicate(op.operand(0));
  const std::string a = op.source(1, type), b = op.source(2, type), c = op.source(3, type);
  if (op.integer(4) > 0xff)
    throw invalidInput("the table has 8 bits");
  const std::string bits = fmt::format("lookUpBits<0x{:02x}>({}, {}, {})", op.integer(4), a, b, c);
  if (join.empty())
    return op.assign(op.destination(0, type), bits);
  const std::string other = op.source(5, Type::Pred);
  op.assign({op.destination(destination, type), predicate},
            fmt::format("Pair<U32, bool>{{{0}, {0} != 0 {1} {2}}}", bits, join == "and" ? "&&" : "||", other));
}

void addBits(Table& table) {
  table.add("and pred", "T = T T", "$a && $b");
  table.add("or pred", "T = T T", "$a || $b");
  table.add("xor pred", "T = T T", "$a != $b");
  table.add("not pred", "T = T", "!$a");
  table.add("and BITS", "T = T T", "$a & $b");
  table.add("or BITS", "T = T T", "$a | $b");
  table.add("xor BITS", "T = T T", "$a ^ $b");
  table.add("not BITS", "T = T", "~$a");
  table.add("cnot BITS", "T = T", "$a == 0");
  table.add("lop3", lookUpBits);

  table.add("shl", [](Operation& op) { shift(op, "b16|b32|b64", "<<", "shiftLeft"); });
  table.add("shr", [](Operation& op) { shift(op, "b16|b32|b64|u16|u32|u64|s16|s32|s64", ">>", "shiftRight"); });
  table.add("shf l clamp|wrap b32", "T = T T u32", "funnelLeft<$M>($a, $b, $c)");
  table.add("shf r clamp|wrap b32", "T = T T u32", "funnelRight<$M>($a, $b, $c)");

  table.add("popc b32|b64", "u32 = T", "__builtin_popcountg($a)");
  table.add("clz b32|b64", "u32 = T", "leadingZeros($a)");
  table.add("bfind u32|u64|s32|s64", "u32 = T", "highestBit($a)");
  table.add("bfind shiftamt u32|u64|s32|s64", "u32 = T", "shiftToHighestBit($a)");
  table.add("fns b32", "T = T u32 s32", "nthSetBit($a, $b, $c)");
  table.add("brev b32", "T = T", "__builtin_bitreverse32($a)");
  table.add("brev b64", "T = T", "__builtin_bitreverse64($a)");
  table.add("bfe u32|u64|s32|s64", "T = T u32 u32", "extractField($a, $b & 255, $c & 255)");
  table.add("bfi b32|b64", "T = T T u32 u32", "insertField($a, $b, $c & 255, $d & 255)");
  table.add("szext clamp|wrap u32|s32", "T = T u32", "extractField($a, 0, bitCount<$M>($b))");
  table.add("bmsk clamp|wrap b32", "T = u32 u32", "fieldMask<U32>(bitCount<$M>($a), bitCount<$M>($b))");

  table.add("prmt b32", "T = T T T", "permuteBytes($a, $b, $c)");
  // A mode is four selectors, of which the lowest bits of c pick one.
  table.add("prmt b32 f4e", "T = T T T", "permuteInMode<0x6543'5432'4321'3210>($a, $b, $c)");
  table.add("prmt b32 b4e", "T = T T T", "permuteInMode<0x0123'7012'6701'5670>($a, $b, $c)");
  table.add("prmt b32 rc8", "T = T T T", "permuteInMode<0x3333'2222'1111'0000>($a, $b, $c)");
  table.add("prmt b32 ecl", "T = T T T", "permuteInMode<0x3333'3222'3211'3210>($a, $b, $c)");
  table.add("prmt b32 ecr", "T = T T T", "permuteInMode<0x3210'2210'1110'0000>($a, $b, $c)");
  table.add("prmt b32 rc16", "T = T T T", "permuteInMode<0x3232'1010'3232'1010>($a, $b, $c)");
}

/// add.cc, addc and their like. An opcode that ends in "c" reads the flag, and .cc writes it.
void withCarry(Operation& op) {
  const std::string& opcode = op.instruction().opcode;
  const Type type = op.requireType("u32|s32|u64|s64"), word = integerType(bitsOf(type));
  const Value flag = op.state("carry", Type::Pred);
  const Value result = op.destination(0, word);

  const bool multiplies = opcode.starts_with("mad"), isHigh = multiplies && op.requireOne("lo|hi") == "hi";
  std::string first = op.source(1, isHigh ? type : word);
  if (multiplies)
    first = isHigh ? fmt::format("{}(multiplyHigh({}, {}))", hipName(word), first, op.source(2, type))
                   : fmt::format("{} * {}", first, op.source(2, word));
  const std::string second = op.source(multiplies ? 3 : 2, word);
  const bool subtracts = opcode.starts_with("sub");
  const std::string pair =
      fmt::format("{}({}, {}, {})", subtracts ? "subtractWithCarry" : "addWithCarry", first, second,
                  opcode.ends_with('c') ? op.input(flag)
                  : subtracts           ? "true"
                                        : "false");
  if (op.take("cc"))
    op.assign({result, flag}, pair);
  else
    op.assign(result, pair + ".first");
}

} // namespace

void addIntegerInstructions(Table& table) {
  addArithmetic(table);
  addBits(table);
  for (const std::string_view form : {"add cc", "addc", "sub cc", "subc", "mad cc", "madc"})
    table.add(form, withCarry);
}

} // namespace drywave::ptx

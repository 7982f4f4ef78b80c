// mma, wmma, ldmatrix and movmatrix. share/ptx/matrix.h explains the tiles that their shapes are counted in.
#include "ptx/table.h"

#include <algorithm>
#include <charconv>

namespace drywave::ptx {
namespace {

/// What A or B may be made of.
struct Element {
  std::string_view name;
  unsigned bits;
  std::string_view partners;     ///< The types that B may have, if A has this one.
  std::string_view accumulators; ///< Those of C and D.
  std::string_view mmaShapes, wmmaShapes;
};

constexpr std::string_view wmmaShapesOf16 = "m16n16k16|m8n32k16|m32n8k16";

constexpr auto elements = std::to_array<Element>({
    {"f16", 16, "f16", "f16|f32", "m8n8k4|m16n8k8|m16n8k16", wmmaShapesOf16},
    {"bf16", 16, "bf16", "f32", "m16n8k8|m16n8k16", wmmaShapesOf16},
    {"tf32", 32, "tf32", "f32", "m16n8k4|m16n8k8", "m16n16k8"},
    {"f64", 64, "f64", "f64", "m8n8k4", "m8n8k4"},
    {"e4m3", 8, "e4m3|e5m2", "f16|f32", "m16n8k16|m16n8k32", "none"},
    {"e5m2", 8, "e4m3|e5m2", "f16|f32", "m16n8k16|m16n8k32", "none"},
    {"s8", 8, "s8|u8", "s32", "m8n8k16|m16n8k16|m16n8k32", wmmaShapesOf16},
    {"u8", 8, "s8|u8", "s32", "m8n8k16|m16n8k16|m16n8k32", wmmaShapesOf16},
    {"s4", 4, "s4|u4", "s32", "m8n8k32|m16n8k32|m16n8k64", "m8n8k32"},
    {"u4", 4, "s4|u4", "s32", "m8n8k32|m16n8k32|m16n8k64", "m8n8k32"},
    {"b1", 1, "b1", "s32", "m8n8k128|m16n8k128|m16n8k256", "m8n8k128"},
});

const Element& takeElement(Operation& op, std::string_view choices = "f16|bf16|tf32|f64|e4m3|e5m2|s8|u8|s4|u4|b1") {
  return *std::ranges::find(elements, op.requireOne(choices), &Element::name);
}

struct Shape {
  unsigned m = 0, n = 0, k = 0;

  Shape(Operation& op, std::string_view choices) {
    const std::string_view name = op.requireOne(choices);
    const char* next = name.data();
    for (unsigned* size : {&m, &n, &k}) // Each follows its letter.
      next = std::from_chars(next + 1, name.data() + name.size(), *size).ptr;
  }

  unsigned depth(unsigned bits) const { return std::max(k * std::min(bits, 32U) / 128, 1U); }
  std::string tiles(unsigned bits) const { return fmt::format("Tiles<{}, {}, {}>", m / 8, n / 8, depth(bits)); }
};

/// The registers that hold a lane's share of a matrix.
struct Fragment {
  Type type;
  unsigned count;

  static Fragment ofFactor(const Element& element, unsigned lines, const Shape& shape, bool isWmma) {
    const bool repeats = isWmma && element.name == "f16";
    return {element.bits == 64 ? Type::F64 : Type::B32, repeats ? 8 : lines / 8 * shape.depth(element.bits)};
  }
  static Fragment ofSums(Type type, unsigned sums) {
    return type == Type::F16 ? Fragment{Type::B32, sums / 2} : Fragment{type, sums};
  }

  std::string read(Operation& op, size_t index) const { return op.vectorSource(op.operand(index), type, count); }
  void write(Operation& op, std::string_view expression) const {
    op.assign(op.destinations(op.operand(0), type, count), count == 1 ? fmt::format("{}[0]", expression) : expression);
  }
};

void takeSyncAligned(Operation& op) {
  op.requireOne("sync");
  op.take("aligned");
}

void writeSums(Operation& op, Type type, unsigned count, const std::string& sums) {
  Fragment::ofSums(type, count).write(op, type == Type::F16 ? fmt::format("packHalves({})", sums) : sums);
}

void multiplyInQuads(Operation& op, Type d, Type c, bool aIsByRows, bool bIsByColumns) {
  if (c == Type::F32 && d == Type::F16)
    throw invalidInput("with f32 in C, D must be f32 too");
  const Fragment factor{Type::B32, 2};
  const std::string a = factor.read(op, 1), b = factor.read(op, 2), sums = Fragment::ofSums(c, 8).read(op, 3);
  writeSums(
      op, d, 8,
      fmt::format("multiplyAddInQuads<{}, {}, {}>({}, {}, {})", aIsByRows, bIsByColumns, d == Type::F16, a, b, sums));
}

void multiplyDoubles(Operation& op) {
  const std::string_view rounding = op.takeOne("rn|rz|rm|rp");
  const std::string a = op.sources(op.operand(1), Type::F64, 1).front();
  const std::string b = op.sources(op.operand(2), Type::F64, 1).front();
  const Fragment sums{Type::F64, 2};
  sums.write(op, fmt::format("multiplyAddDoubles<{}>({}, {}, {})", enumerator(rounding.empty() ? "rn" : rounding), a, b,
                             sums.read(op, 3)));
}

void multiply(Operation& op, bool isWmma) {
  if (op.take("sp|sp::ordered_metadata"))
    throw unsupported("sparse products are not supported");
  takeSyncAligned(op);
  const bool aIsByRows = op.requireOne("row|col") == "row", bIsByColumns = op.requireOne("row|col") == "col";
  const Type d = op.requireType("f16|f32|f64|s32");
  // wmma names only the types of D and C when it multiplies f16.
  const auto isFloat = [](const std::string& modifier) { return modifier == "f16" || modifier == "f32"; };
  const bool isImplied = isWmma && (d == Type::F16 || d == Type::F32) &&
                         std::ranges::none_of(op.instruction().modifiers, [&](const std::string& modifier) {
                           return !isFloat(modifier) && std::ranges::count(elements, modifier, &Element::name) != 0;
                         });
  const Element& row = isImplied ? elements.front() : takeElement(op);
  const Element& column = isImplied ? row : takeElement(op, row.partners);
  const Type c = op.requireType(row.accumulators);
  if (!row.accumulators.contains(nameOf(d)))
    throw invalidInput("products of {} cannot be summed as {}", row.name, nameOf(d));
  const Shape shape(op, isWmma ? row.wmmaShapes : row.mmaShapes);

  if (row.name == "f16" && shape.k == 4)
    return multiplyInQuads(op, d, c, aIsByRows, bIsByColumns);
  if (!isWmma && !(aIsByRows && bIsByColumns))
    throw invalidInput("this shape is only for .row.col");
  if (d == Type::F64)
    return multiplyDoubles(op);

  std::string rowName = enumerator(row.name), columnName = enumerator(column.name);
  if (row.bits == 1) {
    op.requireOne("popc");
    rowName = columnName = enumerator(op.requireOne("xor|and")) + "Bits";
  }
  const bool saturates = d == Type::S32 && op.take("satfinite");
  const unsigned count = shape.m * shape.n / 32;
  const std::string a = Fragment::ofFactor(row, shape.m, shape, isWmma).read(op, 1);
  const std::string b = Fragment::ofFactor(column, shape.n, shape, isWmma).read(op, 2);
  const std::string sums = Fragment::ofSums(c, count).read(op, 3);
  // The warp model sets the last input where it can prove that the wave is whole.
  writeSums(op, d, count,
            fmt::format("multiplyAdd<{}, Element::{}, Element::{}{}>({}, {}, {}, {})", shape.tiles(row.bits), rowName,
                        columnName, saturates ? ", Satfinite" : "", a, b,
                        c == Type::F16 ? fmt::format("unpackHalves({})", sums) : sums,
                        op.input({Value::Kind::Constant, Type::Pred, 0})));
}

/// A matrix in memory, as wmma.load and wmma.store describe it.
struct StoredMatrix {
  Fragment fragment;
  std::string layout; ///< The library's `Stored`.
  std::string place;  ///< Its address and its stride.
};

StoredMatrix describeStored(Operation& op, std::string_view role, size_t addressIndex) {
  takeSyncAligned(op);
  const bool isSums = role == "c" || role == "d";
  const bool byLines = (op.requireOne("row|col") == "row") != (role == "b");
  const Element* element = isSums ? nullptr : &takeElement(op);
  const Type sumType = isSums ? op.requireType("f16|f32|f64|s32") : Type::B32;
  const Shape shape(op, isSums ? "m16n16k16|m8n32k16|m32n8k16|m16n16k8|m8n8k4|m8n8k32|m8n8k128" : element->wmmaShapes);
  const unsigned bits = isSums ? bitsOf(sumType) : element->bits, cellBits = bits < 8 ? 32 : bits;
  if (bits < 8 && !byLines)
    throw invalidInput("elements of less than a byte need A by rows and B by columns");

  const unsigned lines = role == "b" ? shape.n : shape.m, length = isSums ? shape.n : shape.k;
  const std::string start = op.address(op.operand(addressIndex), op.takeSpace("global|shared|shared::cta")).pointer();
  const std::string stride = op.operandCount() > 2 ? op.source(2, Type::U32) : std::to_string(byLines ? length : lines);
  return {isSums ? Fragment::ofSums(sumType, lines * length / 32) : Fragment::ofFactor(*element, lines, shape, true),
          fmt::format("Stored<Role::{}, {}, U{}, {}, {}>", isSums ? "C" : enumerator(role), shape.tiles(bits), cellBits,
                      isSums ? 2 : std::max(32 / cellBits, 1U), byLines),
          fmt::format("{}, {}{}", start, stride, bits < 8 ? fmt::format(" / {}", cellBits / bits) : "")};
}

void wmma(Operation& op) {
  const std::string_view action = op.requireOne("load|store|mma");
  if (action == "mma") {
    multiply(op, true);
  } else if (action == "load") {
    const auto [fragment, layout, place] = describeStored(op, op.requireOne("a|b|c"), 1);
    fragment.write(
        op, fmt::format("loadFragment<{}, Vector<{}, {}>>({})", layout, hipName(fragment.type), fragment.count, place));
  } else {
    const auto [fragment, layout, place] = describeStored(op, op.requireOne("d"), 0);
    op.perform(fmt::format("storeFragment<{}>({}, {})", layout, place, fragment.read(op, 1)));
  }
}

void loadTiles(Operation& op) {
  takeSyncAligned(op);
  op.requireOne("m8n8");
  op.requireOne("b16");
  const unsigned count = op.requireOne("x1|x2|x4").back() - '0';
  const bool transposed = op.take("trans");
  const std::string row = op.address(op.operand(1), op.takeSpace("shared|shared::cta")).pointer();
  Fragment{Type::B32, count}.write(op, fmt::format("loadTiles<{}, {}>({})", count, transposed, row));
}

} // namespace

void addMatrixInstructions(Table& table) {
  table.add("mma", [](Operation& op) { multiply(op, false); });
  table.add("wmma", wmma);
  table.add("ldmatrix", loadTiles);
  table.add("movmatrix sync aligned m8n8 trans b16", "b32 = b32", "transposeTile($a)");
}

} // namespace drywave::ptx

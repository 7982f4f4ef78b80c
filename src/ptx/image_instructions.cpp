// Textures and surfaces.
#include "ptx/table.h"
#include "support/text.h"

#include <algorithm>

namespace drywave::ptx {
namespace {

struct Geometry {
  std::string_view modifier, name;
  unsigned axes;
  bool isArray = false; ///< A layer comes before the coordinates.

  bool isCube() const { return name == "Cube"; }
};

constexpr auto geometries = std::to_array<Geometry>({
    {"1d", "Line", 1},
    {"2d", "Plane", 2},
    {"3d", "Volume", 3},
    {"cube", "Cube", 3},
    {"a1d", "Lines", 1, true},
    {"a2d", "Planes", 2, true},
    {"acube", "Cube", 3, true},
});

const Geometry& takeGeometry(Operation& op, std::string_view choices) {
  if (op.take("2dms|a2dms"))
    throw unsupported("multisampled textures are not implemented");
  return *std::ranges::find(geometries, op.requireOne(choices), &Geometry::modifier);
}

void requireFullSampling(const Operation& op, std::string_view what) {
  for (const target::Target* target : op.targets())
    if (target->matrixUnit == target::MatrixUnit::Cdna2) // That generation lost most of its texture unit.
      throw unsupported("{} cannot sample with {}", target->name, what);
}

/// The operand [handle] or [handle, coordinates].
const Operand& imageOperand(Operation& op, size_t index, size_t parts) {
  for (const target::Target* target : op.targets())
    if (!target->has(target::Feature::Images))
      throw unsupported("{} has no image instructions, so it has no textures or surfaces", target->name);
  const Operand& operand = op.operand(index);
  if (operand.kind == Operand::Kind::Address && parts == 2 && operand.elements.size() == 3)
    throw unsupported("a sampler apart from its texture is not implemented");
  if (operand.kind != Operand::Kind::Address || operand.elements.size() != parts)
    throw invalidInput("operand {} must be {}", index + 1, parts == 1 ? "[image]" : "[image, coordinates]");
  return operand;
}

/// As "{x, y, z, layer}", or with no layer. Vectors of three come padded to four.
std::string coordinates(Operation& op, const Operand& operand, unsigned axes, Type type, bool hasLayer = false) {
  const std::span given = operand.kind == Operand::Kind::Vector ? std::span(operand.elements) : std::span(&operand, 1);
  const size_t needed = axes + (hasLayer ? 1 : 0);
  if (given.size() < needed || given.size() > 4)
    throw invalidInput("this takes {} coordinates, not {}", needed, given.size());
  std::vector<std::string> values;
  values.reserve(4);
  for (unsigned axis = 0; axis < 3; ++axis)
    values.push_back(axis < axes ? op.source(given[needed - axes + axis], type) : "0");
  if (hasLayer)
    values.push_back(op.source(given.front(), Type::B32));
  return '{' + join(values) + '}';
}

/// "handle, {coordinates}".
std::string placeOf(Operation& op, size_t index, const Geometry& geometry, Type type) {
  const Operand& operand = imageOperand(op, index, 2);
  const std::string handle = op.handle(operand.elements[0]);
  return handle + ", " + coordinates(op, operand.elements[1], geometry.axes, type, geometry.isArray);
}

/// The operands from `first` on, as the last argument of a call.
std::string offsetsOf(Operation& op, size_t first, const Geometry& geometry) {
  std::string offsets;
  if (first < op.operandCount() && op.operand(first).kind == Operand::Kind::Vector && !geometry.isCube())
    offsets = ", Offsets" + coordinates(op, op.operand(first++), geometry.axes, Type::S32);
  if (!offsets.empty())
    requireFullSampling(op, "offsets");
  if (first < op.operandCount())
    throw unsupported("comparing depths is not implemented: a HIP texture has no function to compare with");
  return offsets;
}

void writeTexel(Operation& op, const std::string& texel) {
  const unsigned count = op.takeVectorLength();
  const Type type = op.requireType(count == 2 ? "f16x2" : "u32|s32|f16|f32");
  if (count == 1)
    throw invalidInput("a texel needs .v4, or .v2 with f16x2");
  const auto [channels, isResident] = op.splitPredicate(op.operand(0));
  const std::string halves = fmt::format("__builtin_convertvector({}, Vector<F16, 4>)", texel);
  op.assign(op.destinations(channels, count == 2 ? Type::B32 : type, count),
            type == Type::F32   ? texel
            : type == Type::F16 ? halves
            : count == 2        ? fmt::format("as<Vector<U32, 2>>({})", halves)
                                : fmt::format("as<Vector<{}, 4>>({})", hipName(type), texel));
  if (isResident.kind != Value::Kind::Discarded)
    op.assign(isResident, "true");
}

/// The last modifier. That of the result comes before it, and has yet to be taken.
Type coordinateType(const Operation& op) { return op.instruction().modifiers.back() == "s32" ? Type::S32 : Type::F32; }

void sample(Operation& op) {
  const std::string_view mode = op.takeOne("base|level|grad");
  const Geometry& geometry = takeGeometry(op, "1d|2d|3d|a1d|a2d|cube|acube");
  const Type type = coordinateType(op);
  if (geometry.isCube() && type != Type::F32)
    throw invalidInput("a cube takes f32 coordinates");
  if (mode == "grad" && (geometry.isCube() || type != Type::F32))
    throw unsupported("gradients are not implemented for cubes and for whole coordinates");

  if (mode == "level" || mode == "grad")
    requireFullSampling(op, "levels or gradients");

  std::string arguments = placeOf(op, 1, geometry, type);
  size_t next = 2;
  if (mode == "grad")
    for (; next < 4; ++next)
      arguments += ", Position" + coordinates(op, op.operand(next), geometry.axes, Type::F32);
  else
    arguments += ", " + (mode == "level" ? op.source(next++, type) : "0");
  writeTexel(op, fmt::format("{}<Geometry::{}>({}{})", type == Type::F32 ? "sampleTexture" : "fetchTexel",
                             geometry.name, arguments, offsetsOf(op, next, geometry)));
  op.requireOne(nameOf(type));
}

void gather(Operation& op) {
  const size_t channel = std::string_view("rgba").find(op.requireOne("r|g|b|a"));
  const Geometry& geometry = takeGeometry(op, "2d|a2d|cube|acube");
  const std::string place = placeOf(op, 1, geometry, Type::F32);
  requireFullSampling(op, "gathering");
  writeTexel(op, fmt::format("gatherTexels<Geometry::{}, {}>({}{})", geometry.name, channel, place,
                             offsetsOf(op, 2, geometry)));
  op.requireOne("f32");
}

void query(Operation& op, std::string_view choices) {
  if (op.take("channel_data_type|channel_order"))
    throw unsupported("its answer is a number that each runtime chooses, and HIP has none");
  const bool hasLevel = op.take("level");
  const std::string what = enumerator(op.requireOne(hasLevel ? "width|height|depth" : choices));
  const std::string handle = op.handle(imageOperand(op, 1, 1).elements[0]);
  op.assign(op.destination(0, op.requireType("b32")),
            fmt::format("queryImage<Query::{}>({}{})", what, handle, hasLevel ? ", " + op.source(2, Type::S32) : ""));
}

/// What suld, sust and sured have in common.
struct SurfaceAccess {
  SurfaceAccess(Operation& op, size_t index, std::string_view types)
      : geometry(takeGeometry(op, "1d|2d|3d|a1d|a2d")), count(op.takeVectorLength()), type(op.requireType(types)),
        place(placeOf(op, index, geometry, Type::S32)) {
    if (count * bytesOf(type) > 16)
      throw invalidInput("a surface access has at most 16 bytes");
    const std::string_view outside = op.takeOne("trap|clamp|zero");
    mode = fmt::format("Geometry::{}, Outside::{}", geometry.name, enumerator(outside.empty() ? "trap" : outside));
  }

  const Geometry& geometry;
  unsigned count;
  Type type;
  std::string place, mode;
};

void loadSurface(Operation& op) {
  op.requireOne("b");
  op.take("ca|cg|cs|cv");
  const SurfaceAccess access(op, 1, "b8|b16|b32|b64");
  const std::string_view element = hipName(access.type);
  op.assign(op.destinations(op.operand(0), access.type, access.count, Fit::OrWider),
            fmt::format("loadSurface<{}, {}>({})", access.mode,
                        access.count == 1 ? std::string(element) : fmt::format("Vector<{}, {}>", element, access.count),
                        access.place));
}

void storeSurface(Operation& op) {
  const bool isFormatted = op.requireOne("b|p") == "p";
  op.take("wb|cg|cs|wt");
  const SurfaceAccess access(op, 0, isFormatted ? "b32" : "b8|b16|b32|b64");
  op.perform(fmt::format("{}<{}>({}, {})", isFormatted ? "storeFormatted" : "storeSurface", access.mode, access.place,
                         op.vectorSource(op.operand(1), access.type, access.count, Fit::OrWider)));
}

void reduceSurface(Operation& op) {
  op.requireOne("b");
  const std::string operation = enumerator(op.requireOne("add|min|max|and|or"));
  const SurfaceAccess access(op, 0, "b32|u32|s32|u64|s64");
  if (access.geometry.isArray || access.count != 1)
    throw invalidInput("it takes neither arrays nor vectors");
  op.perform(fmt::format("reduceSurface<{}, Redux::{}>({}, {})", access.mode, operation, access.place,
                         op.source(1, access.type)));
}

} // namespace

void addImageInstructions(Table& table) {
  table.add("tex", sample);
  table.add("tld4", gather);
  table.add("suld", loadSurface);
  table.add("sust", storeSurface);
  table.add("sured", reduceSurface);
  table.add("txq", [](Operation& op) {
    query(op, "width|height|depth|array_size|num_mipmap_levels|num_samples|normalized_coords|filter_mode|addr_mode_0|"
              "addr_mode_1|addr_mode_2");
  });
  table.add("suq", [](Operation& op) { query(op, "width|height|depth|array_size|memory_layout"); });
}

} // namespace drywave::ptx

#include "verify/value_reader.h"

namespace drywave::verify {
namespace {

using device::ImageShape;
using numerics::TexelNumber;

/// In the order of ImageShape, with the number of sizes that each takes from a buffer's shape.
const Strings shapeNames{"1d", "2d", "3d", "cube", "1d-array", "2d-array", "buffer"};
constexpr std::array<size_t, 7> ranks{1, 2, 3, 3, 2, 3, 1};

device::TexelType texelOf(const Node& table, const NumberType& type, uint64_t channels) {
  if (channels != 1 && channels != 2 && channels != 4)
    throw table.error("a texel has 1, 2 or 4 channels, but the shape ends in {}", channels);
  if (type.bytes > 4 || (type.isFloat() && type.name != "f16" && type.name != "f32"))
    throw table.error("no texel holds {}", type.name);
  device::TexelType texel{static_cast<unsigned>(channels), 8 * type.bytes};
  const Node* read = table.find("read");
  const bool scales = read != nullptr && choice(*read, {"element", "normalized"}) == 1;
  if (scales && (type.isFloat() || type.bytes == 4))
    throw read->error("only integers of 8 and 16 bits can be read as normalized floats");
  if (type.isSignedInteger())
    texel.number = scales ? TexelNumber::Snorm : TexelNumber::Sint;
  else if (!type.isFloat())
    texel.number = scales ? TexelNumber::Unorm : TexelNumber::Uint;
  return texel;
}

device::Image readImage(const Node& table, const Layout& layout) {
  const Node* named = table.find("kind");
  const size_t kind = named != nullptr ? choice(*named, shapeNames) : std::to_underlying(ImageShape::Plane);
  const std::vector<uint64_t>& shape = layout.shape;
  const size_t rank = ranks.at(kind);
  if (shape.size() != rank && shape.size() != rank + 1)
    throw table.error("a {} image needs a buffer with a 'type' and a 'shape' of {} sizes, and then its channels if it "
                      "has several",
                      shapeNames[kind], rank);
  device::Image image{static_cast<ImageShape>(kind),
                      texelOf(table, *layout.type, shape.size() > rank ? shape[rank] : 1)};
  if (layout.count() > UINT32_MAX)
    throw table.error("the buffer is too large for an image");
  image.size.x = shape[rank - 1];
  if (rank > 1)
    (image.shape == ImageShape::LineArray ? image.size.z : image.size.y) = shape[rank - 2];
  if (rank > 2)
    image.size.z = shape[0];
  return image;
}

device::Sampler readSampler(const Node& table) {
  device::Sampler sampler;
  if (const Node* filter = table.find("filter"))
    sampler.linear = choice(*filter, {"nearest", "linear"}) == 1;
  if (const Node* coordinates = table.find("coordinates"))
    sampler.normalized = choice(*coordinates, {"texels", "normalized"}) == 1;
  if (const Node* address = table.find("address")) {
    const std::span<const Node> modes = workflow::oneOrMore(*address);
    if (modes.empty() || modes.size() > sampler.addressModes.size())
      throw address->error("expected one mode, or a list of those for x, y and z");
    for (size_t axis = 0; axis < sampler.addressModes.size(); ++axis)
      sampler.addressModes[axis] = static_cast<device::AddressMode>(
          choice(modes[std::min(axis, modes.size() - 1)], {"wrap", "clamp", "mirror", "border"}));
  }
  return sampler;
}

} // namespace

View readView(const Node& table, const Layout& layout) {
  const bool isSurface = table.key == "surface";
  table.allowKeys(isSurface ? Strings{"kind"} : Strings{"kind", "read", "filter", "coordinates", "address"});
  const View view{.isSurface = isSurface, .image = readImage(table, layout), .sampler = readSampler(table)};
  if (isSurface && view.image.shape == ImageShape::Buffer)
    throw table.error("a surface cannot be of the kind 'buffer'");
  return view;
}

} // namespace drywave::verify

#include "verify/picture.h"

#include "support/bits.h"

#include <zlib.h>

#include <algorithm>
#include <cmath>

namespace drywave::verify {
namespace {

using Colour = std::array<uint8_t, 3>;

/// Small images are enlarged to about the first, and large ones reduced to at most the second.
constexpr uint64_t smallestPanel = 256, largestPanel = 640;
constexpr uint64_t gap = 8;
constexpr Colour background{255, 255, 255}, notFinite{255, 0, 255}, withinGate{70, 130, 230};

void appendNumber(Bytes& bytes, uint32_t number) {
  for (int shift = 24; shift >= 0; shift -= 8)
    bytes.push_back(number >> shift);
}

void appendChunk(Bytes& png, std::string_view type, ByteView contents) {
  appendNumber(png, contents.size());
  const size_t start = png.size();
  std::ranges::copy(type, std::back_inserter(png));
  std::ranges::copy(contents, std::back_inserter(png));
  appendNumber(png, crc32(0, &png[start], png.size() - start));
}

Bytes encodePng(uint64_t width, uint64_t height, auto colourAt) {
  Bytes rows;
  for (uint64_t y = 0; y < height; ++y) {
    rows.push_back(0); // No filter.
    for (uint64_t x = 0; x < width; ++x)
      std::ranges::copy(colourAt(x, y), std::back_inserter(rows));
  }
  uLongf size = compressBound(rows.size());
  Bytes packed(size), header, png{0x89, 'P', 'N', 'G', '\r', '\n', 0x1a, '\n'};
  if (compress(packed.data(), &size, rows.data(), rows.size()) != Z_OK)
    throw std::bad_alloc();
  appendNumber(header, width);
  appendNumber(header, height);
  std::ranges::copy(std::array<uint8_t, 5>{8, 2}, std::back_inserter(header)); // Eight bits of red, green and blue.
  appendChunk(png, "IHDR", header);
  appendChunk(png, "IDAT", ByteView(packed).first(size));
  appendChunk(png, "IEND", {});
  return png;
}

class Painter {
public:
  Painter(const Gate& gate, const Pair& pair)
      : pair_(pair), type_(pair.layout.element()), height_(pair.layout.shape[0]), width_(pair.layout.shape[1]),
        channels_(pair.layout.count() / height_ / width_), stride_(divideUp(std::max(width_, height_), largestPanel)),
        zoom_(std::max<uint64_t>(smallestPanel / std::max(width_, height_), 1)), columns_(divideUp(width_, stride_)),
        cells_(columns_ * divideUp(height_, stride_)) {
    for (uint64_t index = 0, count = pair.layout.count(); index < count; ++index) {
      if (const double value = valueAt(pair.expected, index); std::isfinite(value)) {
        lowest_ = std::min(lowest_, value);
        highest_ = std::max(highest_, value);
      }
      if (const Distance distance = distanceAt(gate, pair, index); distance.differs)
        note(index / channels_, distance, distance.fails || gate.psnr);
    }
  }

  Bytes png() const {
    const uint64_t panel = columns_ * zoom_;
    return encodePng(3 * panel + 2 * gap, cells_.size() / columns_ * zoom_, [&](uint64_t x, uint64_t y) {
      const uint64_t which = x / (panel + gap), column = x % (panel + gap) / zoom_, row = y / zoom_;
      if (column >= columns_)
        return background;
      return which == 2 ? differenceAt(column, row) : shadeAt(which == 0 ? pair_.expected : pair_.actual, column, row);
    });
  }

private:
  /// A cell of a reduced picture shows the worst of its pixels, so that a single wrong one stays visible.
  void note(uint64_t pixel, const Distance& distance, bool fails) {
    Distance& cell = cells_[pixel / width_ / stride_ * columns_ + pixel % width_ / stride_];
    cell = {std::max(cell.error, distance.error), 0, true, cell.fails || fails};
    if (std::isfinite(distance.error))
      worst_ = std::max(worst_, distance.error);
  }

  double valueAt(ByteView elements, uint64_t index) const { return type_.valueOf(type_.bitsAt(elements, index)); }

  Colour shadeAt(ByteView elements, uint64_t column, uint64_t row) const {
    const uint64_t first = (row * width_ + column) * stride_ * channels_;
    Colour colour{};
    for (uint64_t part = 0; part < (channels_ == 2 ? 2 : colour.size()); ++part) {
      const double value = valueAt(elements, first + (channels_ == 1 ? 0 : part));
      if (!std::isfinite(value))
        return notFinite;
      const double share = highest_ > lowest_ ? (value / 2 - lowest_ / 2) / (highest_ / 2 - lowest_ / 2) : 0.5;
      colour[part] = static_cast<uint8_t>(255 * std::clamp(share, 0.0, 1.0));
    }
    return colour;
  }

  Colour differenceAt(uint64_t column, uint64_t row) const {
    const Distance& cell = cells_[row * columns_ + column];
    if (!cell.fails)
      return cell.differs ? withinGate : Colour{};
    const double share = cell.error < worst_ ? cell.error / worst_ : 1;
    return {static_cast<uint8_t>(110 + 145 * share), 30, 30};
  }

  const Pair& pair_;
  const NumberType& type_;
  uint64_t height_, width_, channels_, stride_, zoom_, columns_;
  std::vector<Distance> cells_;
  double lowest_ = INFINITY, highest_ = -INFINITY, worst_ = 0;
};

} // namespace

Bytes drawDifference(const Gate& gate, const Pair& pair) {
  const std::vector<uint64_t>& shape = pair.layout.shape;
  const bool isImage = shape.size() == 2 || (shape.size() == 3 && shape[2] <= 4);
  return isImage ? Painter(gate, pair).png() : Bytes();
}

} // namespace drywave::verify

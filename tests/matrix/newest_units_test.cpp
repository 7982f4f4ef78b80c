// Every matrix instruction of gfx950 and gfx1250, for which no tool is published, against a plain triple loop. The
// numbers are chosen so that no sum is rounded. fixture_test.cpp has a second opinion on the layouts from Triton.
#include "matrix/reference.h"
#include "support/text.h"

#include <gtest/gtest.h>

#include <cmath>

namespace drywave::test {
namespace {

constexpr unsigned firstOfA = 0, firstOfB = 32, firstOfC = 64, indices = 96, scalesOfA = 100, scalesOfB = 102;
constexpr unsigned firstOfD = 128;

bool isInteger(const std::string& type) { return type.starts_with('i'); }

/// A matrix whose lines run along the lanes. Its depth is dealt to the groups of lanes `run` elements at a time.
class Matrix {
public:
  Matrix(TestWave& wave, unsigned first, const std::string& type, unsigned lines, unsigned depth, unsigned run)
      : wave_(&wave), first_(first), lines_(lines), depth_(depth), run_(run), groups_(wave.waveSize() / lines) {
    if (!isInteger(type))
      format_.emplace(type);
    bits_ = format_ ? format_->bits() : type == "i32" ? 32 : 8;
  }

  unsigned registers() const { return depth_ / groups_ * bits_ / 32; }
  unsigned laneOf(unsigned line, unsigned depth) const { return line + lines_ * (depth / run_ % groups_); }
  unsigned slotOf(unsigned depth) const { return depth % run_ + run_ * (depth / run_ / groups_); }

  double at(unsigned line, unsigned depth) const {
    const uint32_t pattern = elementOf(*wave_, first_, laneOf(line, depth), slotOf(depth), bits_);
    return format_      ? format_->decode(pattern)
           : bits_ == 8 ? static_cast<int8_t>(pattern)
                        : static_cast<int32_t>(pattern);
  }

  /// Fills the matrix with whole numbers from -2 to 2, and returns them by line and depth.
  std::vector<std::vector<int>> fill() const {
    std::vector numbers(lines_, std::vector<int>(depth_));
    std::array<uint32_t, 5> patterns{};
    for (int i = 0; i < 5; ++i)
      patterns[i] = format_ ? format_->encode(i - 2) : static_cast<uint32_t>(i - 2) << (32 - bits_) >> (32 - bits_);
    for (unsigned line = 0; line < lines_; ++line) {
      for (unsigned depth = 0; depth < depth_; ++depth) {
        const unsigned choice = randomWord(first_ * 256 + depth, line) % 5;
        numbers[line][depth] = static_cast<int>(choice) - 2;
        setElement(*wave_, first_, laneOf(line, depth), slotOf(depth), bits_, patterns[choice]);
      }
    }
    return numbers;
  }

private:
  TestWave* wave_;
  std::optional<Format> format_;
  unsigned first_, lines_, depth_, run_, groups_, bits_ = 0;
};

class Case {
public:
  /// `a` and `b` are the types of a mixed product, and `modifiers` must say the same.
  Case(TestWave& wave, const std::string& mnemonic, std::string a = "fp8", std::string b = "fp8",
       std::string modifiers = "")
      : wave_(&wave), mnemonic_(mnemonic), a_(std::move(a)), b_(std::move(b)), modifiers_(std::move(modifiers)) {
    std::vector<std::string> words = split(mnemonic, '_');
    sparse_ = words[1].starts_with('s');
    if (words[2].starts_with("scale")) {
      stretch_ = words[2] == "scale" ? 32 : 16;
      words.erase(words.begin() + 2);
    }
    c_ = words[2] == "bf16f32" ? "f32" : words[2];
    d_ = words[2] == "bf16f32" ? "bf16" : words[2];
    const std::vector<std::string> shape = split(words[3], 'x');
    rows_ = std::stoi(shape[0]), size_ = std::stoi(shape[1]), depth_ = std::stoi(shape[2]);
    mixed_ = words[4] == "f8f6f4";
    if (!mixed_) {
      a_ = words[4] == "f4" ? "fp4" : words[4];
      b_ = words.size() > 5 ? words[5] : a_;
    }
    if (a_ == "iu8")
      modifiers_ = "neg_lo:[1,1,0]";
  }

  /// Which byte (gfx950) or half of the wave (gfx1250) the modifiers pick for the scales of A and of B.
  std::array<unsigned, 2> scalePlaces{};

  void check() {
    const unsigned terms = sparse_ ? depth_ / 2 : depth_, bands = rows_ / size_;
    for (const unsigned number : {indices, indices + 1})
      wave_->setV(number, [&](unsigned lane) { return randomWord(number, lane); });
    for (unsigned number = scalesOfA; number < scalesOfB + 2; ++number)
      wave_->setV(number, [&](unsigned lane) { return 0x7e7e'7e7e + (randomWord(number, lane) & 0x0303'0303); });

    const Matrix b = factor(firstOfB, b_, depth_, true);
    const auto columns = b.fill();
    std::vector<std::vector<int>> rows;
    std::vector<std::vector<std::vector<int>>> addends;
    for (unsigned band = 0; band < bands; ++band) {
      for (const auto& row : factor(firstOfA + 8 * band, a_, terms, false).fill())
        rows.push_back(row);
      addends.push_back(accumulator((sparse_ ? firstOfD : firstOfC) + 8 * band, c_).fill());
    }
    const Matrix a = factor(firstOfA, a_, terms, false);
    const std::string text = assembly(bands * a.registers(), b.registers(), bands);
    wave_->run(text);

    for (unsigned row = 0; row < rows_; ++row) {
      const Matrix d = accumulator(firstOfD + row / size_ * 8, d_);
      for (unsigned column = 0; column < size_; ++column) {
        double sum = addends[row / size_][column][row % size_];
        for (unsigned term = 0; term < terms; ++term) {
          const unsigned k =
              sparse_ ? term / 2 * 4 + elementOf(*wave_, indices, a.laneOf(row, term), a.slotOf(term), 2) : term;
          sum += rows[row][term] * columns[column][k] * (stretch_ == 0 ? 1 : scale(0, row, k) * scale(1, column, k));
        }
        ASSERT_EQ(d.at(column, row % size_), sum) << text << " at " << row << ", " << column;
      }
    }
  }

private:
  bool isMfma() const { return wave_->waveSize() == 64; }

  Matrix factor(unsigned first, const std::string& type, unsigned depth, bool isB) const {
    const unsigned bits = isInteger(type) ? 8 : Format(type).bits();
    unsigned run = depth * size_ / 64;
    if (mixed_ || bits < 8)
      run = bits == 8 ? 16 : 32;
    else if (!isMfma())
      run = bits == 32 ? 2 : sparse_ && isB ? 16 : 8;
    else if (sparse_ && isB)
      run = 128 / bits;
    return {*wave_, first, type, size_, depth, run};
  }

  Matrix accumulator(unsigned first, const std::string& type) const {
    return {*wave_, first, type, size_, size_, isMfma() ? 4U : 8U};
  }

  double scale(unsigned side, unsigned line, unsigned k) const {
    const unsigned first = side == 0 ? scalesOfA : scalesOfB, place = scalePlaces[side];
    const uint32_t field = isMfma() ? elementOf(*wave_, first, line + k / 32 * size_, place, 8)
                                    : elementOf(*wave_, first, line + 16 * place, k / stretch_, 8);
    return std::ldexp(1, static_cast<int>(field) - 127);
  }

  std::string assembly(unsigned registersOfA, unsigned registersOfB, unsigned bands) const {
    const unsigned registersOfC = bands * accumulator(0, c_).registers();
    const unsigned registersOfD = sparse_ ? registersOfC : bands * accumulator(0, d_).registers();
    const std::string third =
        sparse_ ? vgprs(indices, !isMfma() && depth_ == 128 ? 2 : 1) : vgprs(firstOfC, registersOfC);
    const std::string scales =
        stretch_ == 0 ? "" : fmt::format(", {}, {}", vgprs(scalesOfA, 32 / stretch_), vgprs(scalesOfB, 32 / stretch_));
    return fmt::format("{} {}, {}, {}, {}{} {}", mnemonic_, vgprs(firstOfD, registersOfD),
                       vgprs(firstOfA, registersOfA), vgprs(firstOfB, registersOfB), third, scales, modifiers_);
  }

  TestWave* wave_;
  std::string mnemonic_, a_, b_, c_, d_, modifiers_;
  unsigned rows_ = 0, size_ = 0, depth_ = 0, stretch_ = 0;
  bool sparse_ = false, mixed_ = false;
};

constexpr std::array mixedTypes{"fp8", "bf8", "fp6", "bf6", "fp4"};

TEST(NewestMatrixUnits, EveryInstructionThatGfx950Adds) {
  TestWave wave("gfx950");
  const std::vector<std::string> older = mnemonicsOf("gfx942", {"v_mfma", "v_smfmac"});
  unsigned cases = 0;
  for (const std::string& mnemonic : mnemonicsOf("gfx950", {"v_mfma_f", "v_mfma_i", "v_mfma_scale", "v_smfmac"})) {
    // One older product shows that fp8 has changed its encoding.
    if (std::find(older.begin(), older.end(), mnemonic) == older.end() || mnemonic.ends_with("16_fp8_bf8")) {
      Case(wave, mnemonic).check();
      ++cases;
    }
  }
  EXPECT_EQ(cases, 25U);
}

TEST(NewestMatrixUnits, EveryInstructionOfGfx1250) {
  TestWave wave("gfx1250");
  const auto mnemonics = mnemonicsOf("gfx1250", {"v_wmma_f", "v_wmma_b", "v_wmma_i", "v_wmma_scale", "v_swmmac"});
  EXPECT_EQ(mnemonics.size(), 43U);
  for (const std::string& mnemonic : mnemonics)
    Case(wave, mnemonic).check();
}

TEST(NewestMatrixUnits, Gfx950MixesFormatsAndPicksScaleBytes) {
  TestWave wave("gfx950");
  for (unsigned a = 0; a < 5; ++a) {
    const unsigned b = (a + 2) % 5, byteOfA = a % 4, byteOfB = b % 4;
    for (const char* mnemonic : {"v_mfma_scale_f32_16x16x128_f8f6f4", "v_mfma_scale_f32_32x32x64_f8f6f4"}) {
      Case product(wave, mnemonic, mixedTypes[a], mixedTypes[b],
                   fmt::format("op_sel:[{},{},0] op_sel_hi:[{},{},0] cbsz:{} blgp:{}", byteOfA % 2, byteOfB % 2,
                               byteOfA / 2, byteOfB / 2, a, b));
      product.scalePlaces = {byteOfA, byteOfB};
      product.check();
    }
  }
  Case upperBytes(wave, "v_mfma_scale_f32_16x16x128_f8f6f4", "fp8", "fp8", "op_sel_hi:[1,1,0]");
  upperBytes.scalePlaces = {2, 2};
  upperBytes.check();
}

TEST(NewestMatrixUnits, Gfx1250MixesFormatsAndPicksScaleLanes) {
  constexpr std::array names{"FP8", "BF8", "FP6", "BF6", "FP4"};
  TestWave wave("gfx1250");
  for (unsigned a = 0; a < 5; ++a) {
    const unsigned b = (a + 2) % 5;
    for (const char* mnemonic : {"v_wmma_scale_f32_16x16x128_f8f6f4", "v_wmma_scale16_f32_16x16x128_f8f6f4"}) {
      Case product(
          wave, mnemonic, mixedTypes[a], mixedTypes[b],
          fmt::format("matrix_a_fmt:MATRIX_FMT_{} matrix_b_fmt:MATRIX_FMT_{} matrix_a_scale:MATRIX_SCALE_ROW{} "
                      "matrix_b_scale:MATRIX_SCALE_ROW{} matrix_b_reuse",
                      names[a], names[b], a % 2, b % 2));
      product.scalePlaces = {a % 2, b % 2};
      product.check();
    }
  }
}

} // namespace
} // namespace drywave::test

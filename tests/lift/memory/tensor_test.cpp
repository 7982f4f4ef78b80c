// gfx1250's tensor copies, against plain nested loops.
#include "fixture.h"

namespace drywave::test {
namespace {

struct Copy {
  const char* name;
  unsigned elementBytes;
  std::array<unsigned, 5> tile, tensor;
  std::array<unsigned, 4> strides;
  unsigned padEvery = 0, padBytes = 0;
  std::vector<unsigned> rows; ///< To gather.
  unsigned rowIndexBits = 0;
  unsigned iterations = 0, ldsIncrement = 0; ///< They take the place of the fourth dimension.
};

constexpr unsigned ldsStart = 64, barrierAddress = 16;

/// Puts the descriptor's groups in s[0:3], s[4:11], s[12:15] and s[16:19].
void describe(TestWave& wave, const Copy& copy, uint64_t address) {
  const auto set = [&](unsigned firstRegister, unsigned first, uint64_t value) {
    for (unsigned bit = first; value != 0; ++bit, value >>= 1)
      wave.s[firstRegister + (bit / 32)] |= (value & 1) << (bit % 32);
  };
  set(0, 0, 1), set(0, 32, ldsStart), set(0, 64, address), set(0, 126, 2);
  set(4, 16, std::countr_zero(copy.elementBytes)), set(4, 18, 1), set(4, 32, barrierAddress / 8);
  set(4, 48, copy.tensor[0]), set(4, 80, copy.tensor[1]);
  set(4, 112, copy.tile[0]), set(4, 128, copy.tile[1]), set(4, 144, copy.tile[2]);
  set(4, 160, copy.strides[0]), set(4, 208, copy.strides[1]);
  if (copy.padEvery != 0)
    set(4, 20, 1), set(4, 22, std::countr_zero(copy.padEvery / 8)), set(4, 25, (copy.padBytes / 4) - 1);
  if (!copy.rows.empty()) {
    set(0, 31, 1), set(0, 30, copy.rowIndexBits / 32);
    for (unsigned row = 0; row < copy.rows.size(); ++row)
      set(12, row * copy.rowIndexBits, copy.rows[row]);
    return;
  }
  set(12, 0, copy.tensor[2]), set(12, 64, copy.strides[2]);
  if (copy.iterations != 0)
    set(4, 19, 1), set(12, 32, copy.ldsIncrement), set(12, 112, copy.iterations - 1);
  else
    set(12, 32, copy.tensor[3]), set(12, 112, copy.tile[3]);
  set(16, 0, copy.strides[3]), set(16, 48, copy.tensor[4]), set(16, 80, copy.tile[4]);
}

/// Calls `visit` with each element's place in LDS and, if the tensor has it, in memory.
void walk(const Copy& copy, int level, size_t& lds, std::optional<size_t> global,
          const std::function<void(size_t, std::optional<size_t>)>& visit) {
  if (level < 0)
    return visit(lds++, global);
  const bool iterates = level == 3 && copy.iterations != 0;
  for (unsigned step = 0; step < (iterates ? copy.iterations : std::max(copy.tile[level], 1U)); ++step) {
    const unsigned coordinate = level == 1 && !copy.rows.empty() ? copy.rows[step] : step;
    const bool inside = global && (copy.tile[level] == 0 || coordinate < copy.tensor[level]);
    lds = iterates ? step * copy.ldsIncrement : lds;
    walk(copy, level - 1, lds,
         inside ? std::optional(*global + (coordinate * (level == 0 ? 1 : copy.strides[level - 1]))) : std::nullopt,
         visit);
  }
}

void check(const Copy& copy, bool toLds) {
  SCOPED_TRACE(fmt::format("{}, {}", copy.name, toLds ? "load" : "store"));
  TestWave wave("gfx1250");
  const std::span memory = noisyMemory(wave, 16384);
  poke(noisyLds(wave, 8192), barrierAddress, 5, 8);
  Bytes global = copyOf(memory), lds = wave.lds;
  describe(wave, copy, addressOf(memory));
  poke(lds, barrierAddress, 3, 8);

  size_t position = 0;
  walk(copy, 4, position, 0, [&](size_t element, std::optional<size_t> source) {
    const size_t bytes = copy.elementBytes, packed = element * bytes;
    const size_t place = ldsStart + packed + (toLds && copy.padEvery != 0 ? packed / copy.padEvery * copy.padBytes : 0);
    if (toLds)
      poke(lds, place, source ? peek(global, *source * bytes, bytes) : 0, bytes);
    else if (source)
      poke(global, *source * bytes, peek(lds, place, bytes), bytes);
  });

  // Twice over, since the second copy must start afresh.
  const bool isFlat = copy.tile[2] == 0 && copy.rows.empty() && copy.iterations == 0;
  const std::string line = fmt::format("tensor_{}_lds s[0:3], s[4:11]{}\n", toLds ? "load_to" : "store_from",
                                       isFlat ? "" : ", s[12:15], s[16:19]");
  wave.exec = 0;
  wave.run(line + line);
  EXPECT_EQ(wave.lds, lds);
  EXPECT_EQ(copyOf(memory), global);
}

TEST(Tensor, Copies) {
  const Copy copies[] = {
      {"one row", 8, {40}, {33}, {}},
      {"a padded tile", 2, {32, 16}, {64, 64}, {80}, 64, 16},
      {"odd sizes past both edges", 1, {13, 9}, {11, 7}, {21}},
      {"an edge inside a dword", 2, {8, 4}, {5, 4}, {8}},
      {"five dimensions", 4, {3, 4, 2, 3, 2}, {3, 3, 2, 2, 2}, {5, 30, 100, 400}},
      {.name = "short row numbers",
       .elementBytes = 2,
       .tile = {6, 11},
       .tensor = {6, 30},
       .strides = {10},
       .rows = {0, 3, 4, 7, 8, 9, 11, 20, 25, 29, 31},
       .rowIndexBits = 16},
      {.name = "long row numbers",
       .elementBytes = 4,
       .tile = {5, 6},
       .tensor = {4, 100},
       .strides = {7},
       .rows = {9, 2, 40, 41, 99, 70000},
       .rowIndexBits = 32},
      {.name = "iterations",
       .elementBytes = 4,
       .tile = {4, 2},
       .tensor = {4, 2},
       .strides = {16, 0, 40},
       .iterations = 3,
       .ldsIncrement = 11},
  };
  for (const Copy& copy : copies) {
    check(copy, true);
    check(copy, false);
  }
}

TEST(Tensor, ANullDescriptorDoesNothing) {
  TestWave wave("gfx1250");
  const Bytes before = copyOf(noisyLds(wave, 256));
  describe(wave, {"", 4, {8, 2}, {8, 2}, {8}}, 0);
  wave.s[0] = 0;
  wave.run("tensor_load_to_lds s[0:3], s[4:11]");
  EXPECT_EQ(wave.lds, before);
}

} // namespace
} // namespace drywave::test

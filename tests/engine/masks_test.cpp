// Random machine code that does to EXEC both what compilers do and what they never would. The optimiser proves which
// lanes are hidden; a model that keeps every lane of every register says whether it was right.

#include "support/test_wave.h"

#include <gtest/gtest.h>

#include <random>

namespace drywave::test {
namespace {

constexpr unsigned waveSize = 64, variables = 6, outputs = 8;

struct Model {
  std::array<std::array<uint32_t, waveSize>, variables> v{};
  std::array<uint64_t, 16> saved{};
  uint64_t exec = 0;
  uint32_t scalar = 0;
  std::vector<uint32_t> memory = std::vector<uint32_t>(waveSize * outputs);

  void forActive(auto visit) const {
    for (unsigned lane = 0; lane < waveSize; ++lane)
      if ((exec >> lane & 1) != 0)
        visit(lane);
  }
  uint64_t where(auto condition) const {
    uint64_t mask = 0;
    forActive([&](unsigned lane) { mask |= uint64_t{condition(lane)} << lane; });
    return mask;
  }
};

/// Assembly, and what it does to the model. v10 holds each lane's offset from the address in s[0:1].
struct Code {
  std::string text;
  std::function<void(Model&)> run;
};

class Generator {
public:
  explicit Generator(unsigned seed) : random_(seed) {}

  Code sequence(unsigned depth, unsigned length) {
    std::string text;
    std::vector<std::function<void(Model&)>> steps;
    for (unsigned i = 0; i < length; ++i) {
      const unsigned kind = below(depth < 3 ? 12 : 8);
      Code code = kind < 6 ? arithmetic() : kind < 8 ? observation(depth) : kind < 10 ? branch(depth) : loop(depth);
      text += code.text;
      steps.push_back(std::move(code.run));
    }
    return {text, [steps](Model& model) {
              for (const auto& step : steps)
                step(model);
            }};
  }

  static Code store(unsigned variable, unsigned slot) {
    return {
        fmt::format("global_store_dword v10, v{}, s[0:1] offset:{}\n", variable, slot * 4 * waveSize),
        [=](Model& m) { m.forActive([&](unsigned lane) { m.memory[slot * waveSize + lane] = m.v[variable][lane]; }); }};
  }

private:
  unsigned below(unsigned limit) { return random_() % limit; }
  static std::string pair(unsigned index) { return fmt::format("s[{}:{}]", 20 + 2 * index, 21 + 2 * index); }

  Code arithmetic() {
    const unsigned d = below(variables), a = below(variables), b = below(variables), number = below(64);
    auto lanewise = [&](std::string text, auto value) {
      return Code{std::move(text),
                  [=](Model& m) { m.forActive([&](unsigned lane) { m.v[d][lane] = value(m, lane); }); }};
    };
    switch (below(5)) {
    case 0:
      return lanewise(fmt::format("v_mov_b32 v{}, {}\n", d, number), [=](Model&, unsigned) { return number; });
    case 1:
      return lanewise(fmt::format("v_add_u32 v{}, {}, v{}\n", d, number, d),
                      [=](Model& m, unsigned l) { return m.v[d][l] + number; });
    case 2:
      return lanewise(fmt::format("v_xad_u32 v{}, v{}, s2, v{}\n", d, a, b),
                      [=](Model& m, unsigned l) { return (m.v[a][l] ^ m.scalar) + m.v[b][l]; });
    case 3:
      return lanewise(fmt::format("v_cmp_lt_u32 vcc, v{1}, v{2}\nv_cndmask_b32 v{0}, v{0}, v{1}, vcc\n", d, a, b),
                      [=](Model& m, unsigned l) { return m.v[a][l] < m.v[b][l] ? m.v[a][l] : m.v[d][l]; });
    default:
      return lanewise(fmt::format("v_lshl_add_u32 v{}, v{}, 3, v10\n", d, a),
                      [=](Model& m, unsigned l) { return m.v[a][l] * 8 + 4 * l; });
    }
  }

  /// Something that sees lanes which may be inactive.
  Code observation(unsigned depth) {
    const unsigned a = below(variables), lane = below(waveSize), old = below(2 * depth + 2);
    Code plain = store(a, below(outputs));
    switch (below(6)) {
    case 0:
      return {fmt::format("v_readlane_b32 s2, v{}, {}\n", a, lane), [=](Model& m) { m.scalar = m.v[a][lane]; }};
    case 1: // Under a mask from earlier, perhaps from an earlier turn of a loop.
      return {
          fmt::format("s_mov_b64 s[4:5], exec\ns_mov_b64 exec, {}\n{}s_mov_b64 exec, s[4:5]\n", pair(old), plain.text),
          [=](Model& m) {
            const uint64_t exec = std::exchange(m.exec, m.saved[old]);
            plain.run(m);
            m.exec = exec;
          }};
    default:
      return plain;
    }
  }

  struct Condition {
    unsigned variable, bit;
    std::string text() const { return fmt::format("v_and_b32 v9, {}, v{}\nv_cmp_ne_u32 vcc, 0, v9\n", bit, variable); }
    uint64_t mask(const Model& m) const {
      return m.where([&](unsigned lane) { return (m.v[variable][lane] & bit) != 0; });
    }
  };
  Condition condition() { return {below(variables), 1U << below(5)}; }

  Code branch(unsigned depth) {
    const Condition test = condition();
    const Code then = sequence(depth + 1, 1 + below(3)), otherwise = sequence(depth + 1, below(3));
    const unsigned label = labels_++, slot = 2 * depth;
    const bool skips = below(2) == 0;
    const std::string text =
        fmt::format("{0}s_and_saveexec_b64 {1}, vcc\ns_xor_b64 {1}, exec, {1}\n{2}{3}L{4}:\n"
                    "s_or_saveexec_b64 {1}, {1}\ns_xor_b64 exec, exec, {1}\n{5}s_or_b64 exec, exec, {1}\n",
                    test.text(), pair(slot), skips ? fmt::format("s_cbranch_execz L{}\n", label) : "", then.text, label,
                    otherwise.text);
    return {text, [=](Model& m) {
              const uint64_t before = m.exec, taken = test.mask(m);
              m.exec = taken, m.saved[slot] = before ^ taken;
              if (taken != 0 || !skips)
                then.run(m);
              m.exec = before ^ taken, m.saved[slot] = taken;
              otherwise.run(m);
              m.exec = before;
            }};
  }

  /// Lanes leave when the condition holds, and all of them after three turns.
  Code loop(unsigned depth) {
    const Condition test = condition();
    const Code body = sequence(depth + 1, 1 + below(4));
    const unsigned label = labels_++, slot = 2 * depth + 1;
    const std::string text =
        fmt::format("s_mov_b64 {0}, 0\ns_mov_b32 s{1}, 0\nL{2}:\n{3}{4}s_add_i32 s{1}, s{1}, 1\ns_cmp_eq_u32 s{1}, 3\n"
                    "s_cselect_b64 vcc, exec, vcc\ns_or_b64 {0}, vcc, {0}\ns_andn2_b64 exec, exec, {0}\n"
                    "s_cbranch_execnz L{2}\ns_or_b64 exec, exec, {0}\n",
                    pair(slot), 10 + depth, label, body.text, test.text());
    return {text, [=](Model& m) {
              m.saved[slot] = 0;
              for (unsigned turn = 1; turn == 1 || m.exec != 0; ++turn) {
                body.run(m);
                m.saved[slot] |= turn == 3 ? m.exec : test.mask(m);
                m.exec &= ~m.saved[slot];
              }
              m.exec = m.saved[slot];
            }};
  }

  std::mt19937 random_;
  unsigned labels_ = 0;
};

TEST(Masks, RandomDivergentCodeMatchesAModelOfEveryLane) {
  for (unsigned seed = 0; seed < 600; ++seed) {
    std::mt19937_64 random(seed);
    Model model;
    TestWave wave("gfx942");
    const uint64_t memory = wave.upload(model.memory);
    wave.setS64(0, memory);
    wave.setV(10, [](unsigned lane) { return 4 * lane; });
    for (unsigned number = 0; number < variables; ++number)
      wave.setV(number, [&](unsigned lane) { return model.v[number][lane] = static_cast<uint32_t>(random()); });
    wave.exec = model.exec = seed % 2 == 0 ? ~0ULL : random();

    const Code code = Generator(seed).sequence(0, 6), last = Generator::store(seed % variables, 0);
    const std::string text = (seed % 2 == 0 ? "s_mov_b64 exec, -1\n" : "") + code.text + last.text + "s_endpgm";
    code.run(model);
    last.run(model);
    wave.run(text, seed % 16 < 2 ? Engines::Jit : Engines::Default);
    ASSERT_TRUE(TestWave::download(memory, model.memory.size()) == model.memory) << "seed " << seed << ":\n" << text;
  }
}

} // namespace
} // namespace drywave::test

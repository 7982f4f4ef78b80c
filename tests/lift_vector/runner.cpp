#include "isa/assembler.h"
#include "isa/decoder.h"
#include "lift_vector/cases.h"
#include "support/test_wave.h"
#include "support/text.h"

#include <bit>

namespace drywave::test {
namespace {

using target::Generation;

constexpr unsigned destination = 8, firstSource = 16; ///< Each source has four registers.
constexpr uint32_t usualMode = 0x3f0, ieeeBit = 0x200;
/// Every direction for each field of MODE, never the same in both, and then each field flushing.
constexpr uint32_t floatModes[] = {usualMode, 0x3f9, 0x3fe, 0x3f7, 0x1c0, 0x330};

/// The instructions of GFX9 that keep the high half of a 16-bit destination, going by LLVM and Mesa.
bool keepsHighHalfOnGfx9(std::string_view mnemonic) {
  for (std::string_view stem : {"mad_", "mac_", "madak_", "madmk_", "fma_", "div_fixup_", "min3_", "max3_", "med3_",
                                "add_i16", "sub_i16", "bitop3_", "ashr_pk_"})
    if (mnemonic.substr(2).starts_with(stem))
      return !mnemonic.contains("legacy");
  return false;
}

/// A way to write an instruction. All but the clamp bit leave its meaning alone.
struct Form {
  std::string_view suffix, modifiers;
  bool highHalves = false; ///< Its 16-bit operands are the high halves of their registers.
};

constexpr Form plain, clamped{"", "clamp"};
constexpr Form otherForms[] = {{"_e64"},
                               {"_e64", "", true},
                               {"_e32", "", true},
                               {"_dpp", "quad_perm:[0,1,2,3]"},
                               {"_e64_dpp", "dpp8:[0,1,2,3,4,5,6,7]"},
                               {"_sdwa", "src0_sel:DWORD"}};

/// One mnemonic of a case, in one form and on one target.
class Trial {
public:
  Trial(const Case& testCase, std::string mnemonic, const Form& form, const target::Target& target)
      : case_(testCase), mnemonic_(std::move(mnemonic)), form_(form), target_(target) {
    const std::vector<std::string> names = split(case_.types, ' ');
    carries_ = names[0].ends_with("+mask");
    pairs_ = names[0].starts_with("2x");
    result_ = Type::named(split(names[0].substr(pairs_ ? 2 : 0), '+')[0]);
    for (const std::string& name : std::span(names).subspan(1))
      sources_.insert(sources_.end(), pairs_ ? 2 : 1, Type::named(name));
    packed_ = mnemonic_.starts_with("v_pk_");
    scalar_ = mnemonic_.starts_with("v_s_");
    accumulates_ = has("mac_") || has("accum");
    literal_ = has("ak_") ? 2 : has("mk_") ? 1 : -1;
  }

  /// Whether the target has the instruction in this form, under this very name.
  bool prepare() {
    text_ = fmt::format("{}{} {} {} {}", mnemonic_, form_.suffix, join(operands()), case_.modifiers, form_.modifiers);
    if (form_.highHalves && !text_.contains(".h"))
      return false;
    if (!has("v_dual_"))
      return assembles(text_);
    const std::string half = text_, other = "v_dual_mov_b32 v43, v47";
    return assembles(text_ = half + " :: " + other) || assembles(text_ = other + " :: " + half);
  }

  std::string run() {
    TestWave wave(target_.name);
    const bool thorough = form_.suffix.empty(), usesMode = thorough && (result_.isFloat() || sources_[0].isFloat());
    for (uint32_t mode : std::span(floatModes, usesMode ? std::size(floatModes) : 1)) {
      wave.mode = mode_ = mode;
      const unsigned samples =
          scalar_ || !thorough ? 48 : Type::edgeCount * Type::edgeCount + (mode == usualMode ? 512 : 128);
      for (unsigned first = 0; first < samples; first += scalar_ ? 1 : wave.waveSize())
        if (std::string failure = runOnce(wave, first); !failure.empty())
          return fmt::format("{}, MODE {:#x}, `{}`: {}\n", target_.name, mode, text_, failure);
    }
    recordChecked(mnemonic_, (case_.options & ByMpfr) != 0 ? Witness::Mpfr : Witness::Own);
    return "";
  }

private:
  struct Lane {
    std::array<Integer, 3> sources{};
    Integer old = 0;
  };

  bool has(std::string_view part) const { return mnemonic_.contains(part); }
  bool has(Option option) const { return (case_.options & option) != 0; }
  int widthOf(Type type) const { return packed_ ? 2 * type.width : type.width; }
  int resultWidth() const { return pairs_ ? 32 : widthOf(result_); }
  int destinationWidth() const { return has("ashr_pk") ? 32 : resultWidth(); }
  /// Moves a 16-bit operand to the half that the form names, or back.
  uint32_t placed(uint32_t dword, int width) const {
    return form_.highHalves && width == 16 ? std::rotl(dword, 16) : dword;
  }
  Integer literalValue() const { return sources_[literal_].encode(-3.25); }

  std::string registerName(unsigned number, int width) const {
    if (width == 1)
      return target_.defaultWaveSize() == 32 ? "vcc_lo" : "vcc";
    if (scalar_)
      return fmt::format("s{}", number);
    if (width > 32)
      return fmt::format("v[{}:{}]", number, number + width / 32 - 1);
    const bool namesHalf = width == 16 && target_.has(target::Feature::True16);
    return fmt::format("v{}{}", number, !namesHalf ? "" : form_.highHalves ? ".h" : ".l");
  }

  std::vector<std::string> operands() const {
    std::vector<std::string> names;
    if (!has("cmpx") || target_.generation == Generation::Gfx9)
      names.push_back(registerName(destination, destinationWidth()));
    if (carries_)
      names.push_back(registerName(0, 1));
    for (int i = 0; i < std::ssize(sources_) - (accumulates_ || has("dual_cndmask") ? 1 : 0); ++i)
      names.push_back(i == literal_ ? "-3.25" : registerName(firstSource + 4 * i, widthOf(sources_[i])));
    return names;
  }

  bool assembles(const std::string& text) const {
    try {
      const unsigned waveSize = target_.defaultWaveSize();
      const isa::Instruction first = isa::Decoder(target_, waveSize).decode(isa::assemble(text, target_, waveSize), 0);
      return first.mnemonic == mnemonic_ || (first.partner && first.partner->mnemonic == mnemonic_);
    } catch (const Error&) {
      return false;
    }
  }

  /// The first samples are all pairs of edges. What lies beyond a source in its register is noise.
  Lane sample(unsigned number) {
    Lane lane{.old = Integer{random_()} << 64 | random_()};
    const unsigned edges = sources_.size() == 1 ? Type::edgeCount : Type::edgeCount * Type::edgeCount;
    for (unsigned i = 0; i < sources_.size(); ++i) {
      const Type type = sources_[i];
      const unsigned edge = (i == 0 ? number : number / Type::edgeCount) % Type::edgeCount;
      Integer& bits = lane.sources[i] = number < edges && i < 2 ? type.edge(edge) : type.draw(random_);
      if (packed_ || type.width == 16)
        bits |= type.draw(random_) << type.width;
    }
    if (literal_ >= 0)
      lane.sources[literal_] = literalValue();
    if (accumulates_)
      lane.old = lane.sources[2];
    return lane;
  }

  bool flushes(Type type) const {
    if (has(KeepsDenormals) || type.fractionBits == 7)
      return false;
    return has(FlushesDenormals) || (mode_ >> (type.width == 32 ? 4 : 6) & 3) == 0;
  }

  Expected evaluate(const Lane& lane, unsigned element, bool flag) const {
    constexpr mpfr_rnd_t directions[] = {MPFR_RNDN, MPFR_RNDU, MPFR_RNDD, MPFR_RNDZ};
    const bool nearest = has(RoundsToNearest) || result_.fractionBits == 7;
    Inputs in{.flag = flag,
              .ieeeMode = (mode_ & ieeeBit) != 0 && target_.generation < Generation::Gfx12,
              .round = {result_, directions[nearest ? 0 : mode_ >> (result_.width == 32 ? 0 : 2) & 3]},
              .flushes = flushes(result_)};
    Integer* const integers[] = {&in.a, &in.b, &in.c};
    double* const reals[] = {&in.x, &in.y, &in.z};
    for (unsigned i = 0; i < sources_.size(); ++i) {
      const Type type = sources_[i];
      *integers[i] = type.wrap(pairs_ ? lane.sources[element] : lane.sources[i] >> element * type.width);
      if (type.isFloat())
        *reals[i] = flushes(type) ? type.flush(type.decode(*integers[i])) : type.decode(*integers[i]);
    }
    return case_.reference(in);
  }

  Integer bitsOf(const Expected& expected) const {
    if (result_.isFloat())
      return result_.encode(flushes(result_) ? result_.flush(expected.real) : expected.real);
    return result_.truncate(form_.modifiers == clamped.modifiers ? result_.saturate(expected.integer)
                                                                 : expected.integer);
  }

  bool agrees(Integer actual, Integer expected) const {
    if (actual == expected || !result_.isFloat())
      return actual == expected;
    const double got = result_.decode(actual), wanted = result_.decode(expected);
    if (std::isnan(got) || std::isnan(wanted))
      return std::isnan(got) && std::isnan(wanted);
    return has(WithinOneUlp) && (actual == expected + 1 || actual == expected - 1 || got == wanted);
  }

  /// What is wrong with a lane that took part, which left `actual` in the destination and `flag` in a mask.
  std::string judge(const Lane& lane, bool flagBefore, Integer actual, bool flag) const {
    for (unsigned element = 0; element < (packed_ || pairs_ ? 2 : 1); ++element) {
      const Expected expected = evaluate(lane, element, flagBefore);
      const Integer got = result_.width == 1 ? flag : result_.truncate(actual >> element * result_.width);
      if (!agrees(got, bitsOf(expected)) || (carries_ && flag != expected.flag))
        return fmt::format("got {:#x} and {}, not {:#x} and {}", got, flag, bitsOf(expected), expected.flag);
    }
    const bool keeps = target_.generation == Generation::Gfx9 ? keepsHighHalfOnGfx9(mnemonic_) : !scalar_;
    if (resultWidth() == 16 && form_.suffix != "_sdwa" &&
        (actual >> 16 & 0xffff) != (keeps ? lane.old >> 16 & 0xffff : 0))
      return "the other half is wrong";
    return "";
  }

  std::string runOnce(TestWave& wave, unsigned firstSample) {
    const uint64_t everyLane = ~uint64_t{0} >> (64 - wave.waveSize());
    const uint64_t exec = wave.exec = (firstSample < 256 ? everyLane : random_() | random_()) & everyLane;
    const uint64_t vcc = wave.vcc = random_() & everyLane;
    auto dword = [&](unsigned number, unsigned lane) -> uint32_t& {
      return scalar_ ? wave.s[number] : wave.v(number)[lane];
    };
    std::vector<Lane> lanes;
    for (unsigned l = 0; l < (scalar_ ? 1 : wave.waveSize()); ++l) {
      const Lane& lane = lanes.emplace_back(sample(firstSample + l));
      for (unsigned d = 0; d < 4; ++d) {
        dword(destination + d, l) = placed(lane.old >> 32 * d, destinationWidth());
        for (unsigned i = 0; i < sources_.size(); ++i)
          dword(firstSource + 4 * i + d, l) = placed(lane.sources[i] >> 32 * d, widthOf(sources_[i]));
      }
    }
    if (std::optional<Error> error = wave.tryRun(text_))
      return error->what();

    const uint64_t mask = has("cmpx") ? wave.exec : wave.vcc;
    if (has("cmpx") && wave.vcc != (target_.generation == Generation::Gfx9 ? mask : vcc))
      return "VCC is wrong";
    for (unsigned l = 0; l < lanes.size(); ++l) {
      Integer actual = 0;
      for (unsigned d = 0; d < 4; ++d)
        actual |= Integer{placed(dword(destination + d, l), destinationWidth())} << 32 * d;
      const bool flag = (carries_ || result_.width == 1) && (mask >> l & 1) != 0;
      const std::string failure = (exec >> l & 1) != 0             ? judge(lanes[l], (vcc >> l & 1) != 0, actual, flag)
                                  : actual != lanes[l].old || flag ? "an inactive lane changed"
                                                                   : "";
      const auto& [a, b, c] = lanes[l].sources;
      if (!failure.empty())
        return fmt::format("for {:#x}, {:#x}, {:#x}: {}", a, b, c, failure);
    }
    return "";
  }

  const Case& case_;
  std::string mnemonic_, text_;
  const Form& form_;
  const target::Target& target_;
  Type result_;
  std::vector<Type> sources_;
  bool carries_ = false, pairs_ = false, packed_ = false, scalar_ = false, accumulates_ = false;
  int literal_ = -1; ///< The source that is part of the instruction.
  uint32_t mode_ = usualMode;
  std::mt19937_64 random_;
};

/// Runs a mnemonic on the newest target that has it, and a usual form on the oldest too. Empty when none has.
std::optional<std::string> runOnTargets(const Case& testCase, const std::string& mnemonic, const Form& form) {
  std::vector<std::string_view> names = {"gfx908", "gfx950", "gfx1030", "gfx1100", "gfx1201", "gfx1250"};
  if (mnemonic.starts_with("v_dual_"))
    names = {"gfx1100", "gfx1250"};
  std::optional<std::string> failures;
  for (int pass = 0; pass < (form.suffix.empty() ? 2 : 1); ++pass, std::reverse(names.begin(), names.end()))
    while (!names.empty()) {
      Trial trial(testCase, mnemonic, form, *target::findTarget(names.back()));
      names.pop_back();
      if (trial.prepare()) {
        failures = failures.value_or("") + trial.run();
        break;
      }
    }
  return failures;
}

} // namespace

void addForEach(Cases& cases, std::string_view types, const Case& pattern) {
  for (const std::string& type : split(std::string(types), ' ')) {
    Case& added = cases.emplace_back(pattern);
    added.mnemonics = join(split(pattern.mnemonics, '*'), type);
    added.types = join(split(pattern.types, '*'), type);
  }
}

std::string failuresOf(const Case& testCase) {
  std::string failures;
  for (const std::string& mnemonic : split(testCase.mnemonics, ' ')) {
    failures += runOnTargets(testCase, mnemonic, plain).value_or("no target has " + mnemonic + "\n");
    if ((testCase.options & Saturates) != 0)
      failures += runOnTargets(testCase, mnemonic, clamped).value_or("no target clamps " + mnemonic + "\n");
    for (const Form& form : otherForms)
      failures += runOnTargets(testCase, mnemonic, form).value_or("");
    if (!mnemonic.starts_with("v_cmp") && !mnemonic.starts_with("v_pk_"))
      failures += runOnTargets(testCase, "v_dual_" + mnemonic.substr(2), plain).value_or("");
  }
  return failures;
}

} // namespace drywave::test

#include "rewrite/translate/expansion.h"

#include "support/text.h"

namespace drywave::rewrite {
namespace {

bool isInline(const Value& value) {
  const auto number = static_cast<int32_t>(value.constant);
  return value.isConstant() && number >= -16 && number <= 64;
}

bool isAccumulator(isa::Registers registers) { return registers.first >= isa::AccVgpr0; }
bool isVgpr(const Value& value) { return value.place.isVector() && !isAccumulator(value.place); }

Value emitted(std::string_view mnemonic, Value a, Value b) {
  Expansion& owner = *(a.isConstant() ? b : a).owner;
  return owner.computeShort(mnemonic, std::move(a), std::move(b));
}

Value commuting(std::string_view mnemonic, Value a, Value b, uint32_t neutral, auto fold) {
  if (b.isConstant())
    std::swap(a, b);
  if (b.isConstant())
    return fold(a.constant, b.constant);
  return a.is(neutral) ? b : emitted(mnemonic, std::move(a), std::move(b));
}

Value shifted(std::string_view mnemonic, Value a, Value count, auto fold) {
  if (a.isConstant() && count.isConstant())
    return fold(a.constant, count.constant);
  return count.is(0) ? a : emitted(mnemonic, std::move(count), std::move(a));
}

} // namespace

std::string Value::str() const {
  if (!isConstant())
    return place.str();
  return isInline(*this) ? std::to_string(static_cast<int32_t>(constant)) : fmt::format("{:#x}", constant);
}

Value operator&(Value a, Value b) { return commuting("v_and_b32", std::move(a), std::move(b), ~0U, std::bit_and{}); }
Value operator|(Value a, Value b) { return commuting("v_or_b32", std::move(a), std::move(b), 0, std::bit_or{}); }
Value operator^(Value a, Value b) { return commuting("v_xor_b32", std::move(a), std::move(b), 0, std::bit_xor{}); }
Value operator+(Value a, Value b) { return commuting("v_add_u32", std::move(a), std::move(b), 0, std::plus{}); }
Value operator-(Value a, Value b) {
  return b.isConstant() ? std::move(a) + -b.constant : emitted("v_sub_u32", std::move(a), std::move(b));
}
Value operator<<(Value a, Value count) {
  return shifted("v_lshlrev_b32", std::move(a), std::move(count), [](uint32_t x, uint32_t n) { return x << n; });
}
Value operator>>(Value a, Value count) {
  return shifted("v_lshrrev_b32", std::move(a), std::move(count), [](uint32_t x, uint32_t n) { return x >> n; });
}
Value min(Value a, Value b) {
  return commuting("v_min_u32", std::move(a), std::move(b), ~0U, [](uint32_t x, uint32_t y) { return std::min(x, y); });
}

std::vector<std::string> Expansion::operandTexts() const {
  std::vector<std::string> words = split(instruction().text, ' ');
  words.erase(words.begin());
  words.resize(instruction().operands.size());
  for (std::string& word : words)
    if (word.ends_with(','))
      word.pop_back();
  return words;
}

int64_t Expansion::modifier(std::string_view name, int64_t absent) {
  const isa::Modifier* found = isa::findModifier(instruction(), {name});
  if (found == nullptr)
    return absent;
  modifiersAsked_ |= 1U << (found - instruction().modifiers.data());
  return found->value;
}

std::string Expansion::modifiers(isa::Spellings names) {
  std::string text;
  if (isa::findModifier(instruction(), names) == nullptr)
    return text;
  for (const std::string& word : split(instruction().text, ' ')) {
    const std::string_view name = std::string_view(word).substr(0, word.find(':'));
    if (std::ranges::find(names, name) != names.end()) {
      modifier(name);
      text += ' ' + word;
    }
  }
  return text;
}

std::string Expansion::otherModifiers() {
  std::string text;
  for (size_t index = 0; index < instruction().modifiers.size(); ++index)
    if ((modifiersAsked_ >> index & 1) == 0)
      text += modifiers({instruction().modifiers[index].name});
  return text;
}

Value Expansion::temporary() {
  auto unused = std::ranges::find_if(temporaries_, [](const auto& lease) { return lease.use_count() == 1; });
  if (unused == temporaries_.end())
    unused = temporaries_.insert(unused, std::make_shared<const isa::Registers>(patch_.vgprs()));
  Value value(*this, **unused);
  value.lease = *unused;
  return value;
}

Value Expansion::inVgpr(Value value) {
  if (isVgpr(value))
    return value;
  return defer(isAccumulator(value.place) ? "v_accvgpr_read_b32" : "v_mov_b32", ", " + value.str());
}

Value Expansion::inSgpr(uint32_t constant) {
  const auto made = std::span(constants_).first(std::min<size_t>(constantsMade_, constants_.size()));
  if (const auto known = std::ranges::find(made, constant, &Value::constant); known != made.end())
    return *known;
  Value& oldest = constants_[constantsMade_++ % constants_.size()];
  if (oldest.place.empty())
    oldest = {*this, patch_.sgprs()};
  oldest.constant = constant;
  emit("s_mov_b32 {}, {:#x}", oldest.place, constant);
  return oldest;
}

// An instruction of GFX9 reads one scalar at most: an SGPR, a lane mask, or in a short encoding a literal.
std::string Expansion::reachable(std::span<Value> sources, bool takesLiteral, bool readsMask) {
  std::string text;
  bool readsScalar = readsMask;
  for (Value& source : sources) {
    if (isAccumulator(source.place) || (readsScalar && !isInline(source)))
      source = inVgpr(std::move(source));
    else if (source.isConstant() && !isInline(source) && !(takesLiteral && &source == sources.data()))
      source = inSgpr(source.constant);
    readsScalar |= !isInline(source) && !isVgpr(source);
    text += ", " + source.str();
  }
  // The result may take the place of a source.
  std::ranges::fill(sources, Value());
  return text;
}

Value Expansion::defer(std::string_view mnemonic, std::string rest) {
  flush();
  Value result = temporary();
  deferred_ = {std::string(mnemonic), std::move(rest), result.place};
  return result;
}

void Expansion::flush() {
  if (deferred_)
    patch_.emit("{} {}{}", deferred_->mnemonic, deferred_->result, deferred_->rest);
  deferred_.reset();
}

Value Expansion::computeFrom(std::string_view operation, std::span<Value> sources, bool takesLiteral) {
  const size_t end = std::min(operation.find(' '), operation.size());
  return defer(operation.substr(0, end), reachable(sources, takesLiteral).append(operation.substr(end)));
}

Value Expansion::computeShort(std::string_view operation, Value a, Value b) {
  const bool isShort = b.place.isVector();
  std::array sources{std::move(a), std::move(b)};
  return computeFrom(operation, sources, isShort);
}

isa::Registers Expansion::lanesWhere(Test test) {
  if (tested_.empty())
    tested_ = patch_.laneMask();
  std::array sources{std::move(test.a), std::move(test.b)};
  emit("v_cmp_{} {}{}", test.relation, tested_, reachable(sources, false));
  return tested_;
}

Value Expansion::select(isa::Registers lanes, Value ifSet, Value ifClear) {
  std::array sources{std::move(ifClear), std::move(ifSet)};
  return defer("v_cndmask_b32", reachable(sources, false, true) + ", " + lanes.str());
}

Value Expansion::select(Test test, Value ifTrue, Value ifFalse) {
  return select(lanesWhere(std::move(test)), std::move(ifTrue), std::move(ifFalse));
}

Value Expansion::field(Value value, unsigned offset, unsigned width) {
  if (value.isConstant() || offset == 0)
    return (std::move(value) >> offset) & ((1U << width) - 1);
  return compute("v_bfe_u32", std::move(value), offset, width);
}

Value Expansion::packHalves(Value low, Value high) {
  return compute("v_perm_b32", std::move(high), std::move(low), 0x05040100);
}

Value Expansion::lane() { return compute("v_mbcnt_hi_u32_b32", ~0U, compute("v_mbcnt_lo_u32_b32", ~0U, 0)); }

Value Expansion::fetch(const Value& laneTimesFour, Value value, unsigned offset) {
  value = inVgpr(std::move(value));
  return defer("ds_bpermute_b32", fmt::format(", {}, {} offset:{}", laneTimesFour.place, value.place, offset));
}

Values Expansion::readAll(isa::Registers registers) {
  Values values;
  for (unsigned dword = 0; dword < registers.count; ++dword)
    values.push_back(read(registers, dword));
  return values;
}

void Expansion::write(isa::Registers destination, Value value) {
  constexpr long poolAndValue = 2;
  if (isAccumulator(destination)) {
    emit("v_accvgpr_write_b32 {}, {}", destination, inVgpr(std::move(value)).place);
  } else if (deferred_ && deferred_->result == value.place && value.lease.use_count() == poolAndValue) {
    deferred_->result = destination;
    flush();
  } else if (value.place != destination) {
    emit("{} {}, {}", isAccumulator(value.place) ? "v_accvgpr_read_b32" : "v_mov_b32", destination, value.str());
  }
}

void Expansion::writeAll(isa::Registers destination, const Values& values) {
  for (unsigned dword = 0; dword < values.size(); ++dword)
    write(part(destination, dword), values[dword]);
}

void Expansion::place(std::string_view label) {
  emit("{}:", label);
  constantsMade_ = 0;
}

void Expansion::inAllLanes(const std::function<void(isa::Registers exec)>& body) {
  const isa::Registers saved = patch_.laneMask();
  emit("s_mov_{0} {1}, {2}\ns_mov_{0} {2}, -1", patch_.maskType(), saved, patch_.exec());
  body(saved);
  emit("s_mov_{} {}, {}", patch_.maskType(), patch_.exec(), saved);
}

void Expansion::require(std::initializer_list<ModeField> fields) {
  const auto& mode = surroundings_.mode;
  for (const auto [offset, width, value] : fields) {
    if (mode && (mode->floats >> offset & ((1U << width) - 1)) == value)
      continue;
    if (modeRestorer_.empty() && mode) {
      modeRestorer_ = fmt::format("s_setreg_imm32_b32 hwreg(HW_REG_MODE, 0, 8), {}", mode->floats);
    } else if (modeRestorer_.empty()) {
      const isa::Registers saved = patch_.sgprs();
      emit("s_getreg_b32 {}, hwreg(HW_REG_MODE, 0, 8)", saved);
      modeRestorer_ = fmt::format("s_setreg_b32 hwreg(HW_REG_MODE, 0, 8), {}", saved);
    }
    emit("s_setreg_imm32_b32 hwreg(HW_REG_MODE, {}, {}), {}", offset, width, value);
  }
}

Value Expansion::fp16Overflow() {
  if (surroundings_.mode)
    return surroundings_.mode->fp16Overflow ? 1 : 0;
  const isa::Registers bit = patch_.sgprs();
  emit("s_getreg_b32 {}, hwreg(HW_REG_MODE, 23, 1)", bit);
  return read(bit);
}

void Expansion::finish() {
  flush();
  if (!modeRestorer_.empty())
    patch_.add(modeRestorer_);
}

} // namespace drywave::rewrite

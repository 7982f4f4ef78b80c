// A branch reaches 128 KiB. The usual way to go further needs two SGPRs and SCC, which a finished kernel may not have.
// So a branch that falls short goes to an *island* on its way, another branch that the code around it jumps over.
#include "rewrite/base/listing.h"

#include "isa/assembler.h"
#include "isa/decoder.h"
#include "isa/format.h"
#include "support/bits.h"

#include <cstring>
#include <utility>

namespace drywave::rewrite {
namespace {

constexpr uint32_t nop = 0xbf80'0000, codeEnd = 0xbf9f'0000;
constexpr uint64_t kernelAlignment = 256;
/// The instruction cache reads ahead, and must find mapped memory there.
constexpr uint64_t trailingBytes = 1024;
constexpr isa::Field branchDistance{0, 16};
/// No inline constant, so that the instruction has a literal to fill in.
constexpr uint32_t placeholder = 0x1234'5678;

} // namespace

Listing::Listing(const target::Target& target, uint64_t address, Listener listener)
    : target_(target.hardware()), start_(address), listener_(std::move(listener)) {}

Listing::Label Listing::newLabel() {
  labels_.push_back(0);
  return labels_.size() - 1;
}

void Listing::place(Label label) { items_.push_back({.kind = Kind::Label, .operand = label}); }
void Listing::alignKernel() { items_.push_back({.kind = Kind::Alignment}); }
void Listing::omit(const Site& site) { items_.push_back({.isNew = true, .site = &site}); }
void Listing::add(const Site& site, std::string_view line) { items_.push_back(itemOf(site, line)); }

void Listing::copy(const Site& site, std::optional<Label> target) {
  const isa::Instruction& instruction = site.instruction();
  const Kind kind = target ? Kind::Branch : instruction.mnemonic == "s_clause" ? Kind::Clause : Kind::Plain;
  items_.push_back({.kind = kind,
                    .size = instruction.size,
                    .operand = target.value_or(0),
                    .words = instruction.words,
                    .site = &site});
}

void Listing::copy(ByteView words) {
  for (; words.size() >= 4; words = words.subspan(4))
    std::memcpy(items_.emplace_back(Item{.size = 4}).words.data(), words.data(), 4);
}

void Listing::addBranch(const Site& site, std::string_view line, Label target) {
  items_.push_back(itemOf(site, fmt::format("{} 0", line), Kind::Branch, target));
}

void Listing::addAddress(const Site& site, isa::Registers pair, uint64_t address, std::optional<Label> label) {
  const auto distance = static_cast<uint32_t>(distances_.size());
  distances_.push_back({newLabel(), label, address});
  add(site, fmt::format("s_getpc_b64 {}", pair));
  place(distances_.back().from);
  if (target_.generation == target::Generation::Gfx12)
    add(site, fmt::format("s_sext_i32_i16 {0}, {0}", part(pair, 1)));
  items_.push_back(
      itemOf(site, fmt::format("s_add_u32 {0}, {0}, {1}", part(pair, 0), placeholder), Kind::LowDistance, distance));
  items_.push_back(
      itemOf(site, fmt::format("s_addc_u32 {0}, {0}, {1}", part(pair, 1), placeholder), Kind::HighDistance, distance));
}

Listing::Item Listing::itemOf(const Site& site, std::string_view line, Kind kind, uint32_t operand) {
  const auto [known, isNew] = known_[site.function().waveSize()].try_emplace(std::string(line), lines_.size());
  if (isNew)
    lines_.push_back({known->first, &site});
  return {.kind = kind, .isNew = true, .operand = operand, .line = known->second + 1, .site = &site};
}

/// The last item at the address is the one that has bytes.
size_t Listing::indexAt(uint64_t address) const {
  return std::ranges::upper_bound(items_, address, {}, &Item::address) - items_.begin() - 1;
}

void Listing::splice(const std::map<size_t, std::vector<Item>>& additions) {
  std::vector<Item> items;
  items.reserve(items_.size() + 4 * additions.size());
  auto rest = items_.begin();
  for (const auto& [index, added] : additions) {
    const auto place = items_.begin() + static_cast<ptrdiff_t>(index);
    items.insert(items.end(), std::exchange(rest, place), place);
    items.insert(items.end(), added.begin(), added.end());
  }
  items.insert(items.end(), rest, items_.end());
  items_ = std::move(items);
}

void Listing::insert(const Insertions& insertions) {
  std::map<size_t, std::vector<Item>> additions;
  for (const auto& [address, lines] : insertions)
    for (const size_t index = indexAt(address); const std::string& line : lines)
      additions[index].push_back(itemOf(*items_[index].site, line));
  splice(additions);
}

/// All at once, since the assembler is slow to start. After a mistake, halves lead to the line that has it.
void Listing::assemble(std::span<Line* const> lines, unsigned waveSize) const {
  std::string text;
  for (const Line* line : lines)
    text.append(line->text) += '\n';
  try {
    const Bytes bytes = isa::assemble(text, target_, waveSize);
    isa::Decoder decoder(target_, waveSize);
    ByteView rest = bytes;
    for (Line* line : lines) {
      const isa::Instruction instruction = decoder.decode(rest, 0);
      line->words = instruction.words;
      line->size = instruction.size;
      line->effects = isa::effectsOf(instruction, target_, waveSize);
      rest = rest.subspan(instruction.size);
    }
    if (!rest.empty())
      throw invalidInput("`{}` is more than one instruction", lines.front()->text);
  } catch (const Error& error) {
    if (const Line& line = *lines.front(); lines.size() == 1)
      throw line.site->refusal(line.text == line.site->instruction().text
                                   ? fmt::format("{} has no such instruction", target_.name)
                                   : error.what());
    assemble(lines.first(lines.size() / 2), waveSize);
    assemble(lines.subspan(lines.size() / 2), waveSize);
  }
}

void Listing::assemble() {
  std::map<unsigned, std::vector<Line*>> pending;
  for (Line& line : lines_)
    if (line.size == 0)
      pending[line.site->function().waveSize()].push_back(&line);
  for (const auto& [waveSize, lines] : pending)
    assemble(lines, waveSize);
  for (Item& item : items_) {
    if (item.line == 0)
      continue;
    const Line& line = lines_[std::exchange(item.line, 0) - 1];
    item.words = line.words;
    item.size = line.size;
    listener_(*item.site, line.effects);
  }
}

uint64_t Listing::giveAddresses() {
  uint64_t address = start_;
  for (Item& item : items_) {
    item.address = address;
    if (item.kind == Kind::Label)
      labels_[item.operand] = address;
    address = item.kind == Kind::Alignment ? roundUp(address, kernelAlignment) : address + item.size;
  }
  return address;
}

bool Listing::bridgeLongBranches() {
  // Islands lie on a grid, so that branches to one label share them, and well within reach, since they add up.
  constexpr int64_t reach = 4 * INT16_MAX, grid = 32 << 10, hop = 3 * grid;
  std::map<size_t, std::map<Label, std::pair<Label, const Site*>>> islands;
  for (Item& item : items_) {
    const auto distance = item.kind == Kind::Branch ? static_cast<int64_t>(labels_[item.operand] - item.address) : 0;
    if (std::abs(distance) < reach)
      continue;
    const uint64_t place = distance > 0 ? (item.address + hop) / grid * grid : roundUp(item.address - hop, grid);
    size_t index = indexAt(place);
    while (items_[index].site == nullptr)
      ++index;
    const auto [island, isNew] = islands[index].try_emplace(item.operand);
    if (isNew)
      island->second = {newLabel(), item.site};
    item.operand = island->second.first;
  }

  std::map<size_t, std::vector<Item>> additions;
  for (const auto& [index, branches] : islands) {
    const Label beyond = newLabel();
    std::vector<Item>& added = additions[index];
    added.push_back(itemOf(*items_[index].site, "s_branch 0", Kind::Branch, beyond));
    for (const auto& [target, island] : branches) {
      added.push_back({.kind = Kind::Label, .operand = island.first});
      added.push_back(itemOf(*island.second, "s_branch 0", Kind::Branch, target));
    }
    added.push_back({.kind = Kind::Label, .operand = beyond});
  }
  if (!islands.empty())
    splice(additions);
  return !islands.empty();
}

/// A clause may hold only instructions of one kind.
bool Listing::isBroken(size_t clause) const {
  unsigned left = isa::Field{0, 6}.read(items_[clause].words) + 1;
  for (size_t index = clause + 1; index < items_.size() && left != 0; ++index) {
    if (items_[index].isNew)
      return true;
    left -= items_[index].size != 0;
  }
  return false;
}

isa::Words Listing::wordsOf(size_t index) const {
  const Item& item = items_[index];
  isa::Words words = item.words;
  if (item.kind == Kind::Branch) {
    branchDistance.write(words, (labels_[item.operand] - item.address - item.size) / 4);
  } else if (item.kind == Kind::LowDistance || item.kind == Kind::HighDistance) {
    const Distance& distance = distances_[item.operand];
    const uint64_t bytes = (distance.to ? labels_[*distance.to] : 0) + distance.addend - labels_[distance.from];
    words[1] = bytes >> (item.kind == Kind::HighDistance ? 32 : 0);
  } else if (item.kind == Kind::Clause && isBroken(index)) {
    words[0] = nop;
  }
  return words;
}

Bytes Listing::layOut() {
  uint64_t end = 0;
  do {
    assemble();
    end = giveAddresses();
  } while (bridgeLongBranches());

  const std::vector padding((end - start_ + trailingBytes) / 4,
                            target_.generation == target::Generation::Gfx9 ? nop : codeEnd);
  const ByteView filled = isa::bytesOf(padding);
  Bytes bytes(filled.begin(), filled.end());
  for (size_t index = 0; index < items_.size(); ++index)
    std::memcpy(&bytes[items_[index].address - start_], wordsOf(index).data(), items_[index].size);
  return bytes;
}

} // namespace drywave::rewrite

// New machine code while it has no addresses yet.
#pragma once

#include "rewrite/base/rewriter.h"

#include <map>
#include <unordered_map>

namespace drywave::rewrite {

/// A list of instructions and labels. Each belongs to a site, which tells its wave size and is blamed for its faults.
class Listing {
public:
  using Label = uint32_t;

  /// Lines to go just before the instruction at an address.
  using Insertions = std::map<uint64_t, std::vector<std::string>>;

  /// Told of the registers that a new instruction uses.
  using Listener = std::function<void(const Site& site, const isa::Effects& effects)>;

  Listing(const target::Target& target, uint64_t address, Listener listener);

  Label newLabel();
  void place(Label label);
  void alignKernel();

  /// An instruction of the original. With `target`, one that holds a distance to it.
  void copy(const Site& site, std::optional<Label> target = {});
  void copy(ByteView words);
  void add(const Site& site, std::string_view line);
  /// `line` lacks its last operand.
  void addBranch(const Site& site, std::string_view line, Label target);
  /// Puts `address`, counted from `label` if there is one, into two SGPRs, and changes SCC.
  void addAddress(const Site& site, isa::Registers pair, uint64_t address, std::optional<Label> label = {});
  /// Marks where an instruction was left out.
  void omit(const Site& site);

  /// Assembles what is new, and gives everything an address.
  Bytes layOut();

  // These go by the latest layout.
  uint64_t start() const { return start_; }
  uint64_t addressOf(Label label) const { return labels_[label]; }
  void insert(const Insertions& insertions);

private:
  enum class Kind : uint8_t { Plain, Label, Alignment, Branch, Clause, LowDistance, HighDistance };

  struct Item {
    Kind kind = Kind::Plain;
    uint8_t size = 0;
    bool isNew = false;
    uint32_t operand = 0; ///< A label, or an index of `distances_`.
    uint32_t line = 0;    ///< One more than its index of `lines_`, until it is assembled.
    isa::Words words{};
    const Site* site = nullptr;
    uint64_t address = 0;
  };

  struct Line {
    std::string_view text;
    const Site* site;
    isa::Words words{};
    uint8_t size = 0;
    isa::Effects effects{};
  };

  struct Distance {
    Label from;
    std::optional<Label> to;
    uint64_t addend;
  };

  Item itemOf(const Site& site, std::string_view line, Kind kind = Kind::Plain, uint32_t operand = 0);
  void splice(const std::map<size_t, std::vector<Item>>& additions);
  size_t indexAt(uint64_t address) const;
  void assemble();
  void assemble(std::span<Line* const> lines, unsigned waveSize) const;
  uint64_t giveAddresses();
  bool bridgeLongBranches();
  bool isBroken(size_t clause) const;
  isa::Words wordsOf(size_t index) const;

  const target::Target& target_;
  uint64_t start_;
  Listener listener_;
  std::vector<Item> items_;
  std::vector<uint64_t> labels_;
  std::vector<Distance> distances_;
  std::vector<Line> lines_;
  std::map<unsigned, std::unordered_map<std::string, uint32_t>> known_; ///< Indexes of `lines_`, by wave size and text.
};

} // namespace drywave::rewrite

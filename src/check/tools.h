#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <utility>

namespace drywave::check {

enum class Tool : uint8_t { Memory, Init, Race, Sync, Wait, Hazard };

inline constexpr std::array allTools{Tool::Memory, Tool::Init, Tool::Race, Tool::Sync, Tool::Wait, Tool::Hazard};

std::string_view nameOf(Tool tool);
/// What the tool finds, in a few words.
std::string_view purposeOf(Tool tool);
/// An unknown name is invalid input.
Tool parseTool(std::string_view name);

class ToolSet {
public:
  constexpr ToolSet(std::initializer_list<Tool> tools = {}) {
    for (const Tool tool : tools)
      add(tool);
  }
  static constexpr ToolSet all() {
    return {Tool::Memory, Tool::Init, Tool::Race, Tool::Sync, Tool::Wait, Tool::Hazard};
  }
  /// From "memory,race" or "all".
  static ToolSet parse(std::string_view names);

  constexpr void add(Tool tool) { bits_ |= 1U << std::to_underlying(tool); }
  constexpr bool has(Tool tool) const { return (bits_ >> std::to_underlying(tool) & 1) != 0; }
  constexpr bool empty() const { return bits_ == 0; }
  /// As `parse` takes it.
  std::string str() const;

  bool operator==(const ToolSet&) const = default;

private:
  uint8_t bits_ = 0;
};

} // namespace drywave::check

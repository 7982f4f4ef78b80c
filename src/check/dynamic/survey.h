#pragma once

#include "ir/region.h"

#include <unordered_map>

namespace drywave::check {

/// What an instruction's access is for, as far as the flow of data shows.
struct AccessFacts {
  bool readsArguments = false; ///< The dispatcher wrote them, and nothing else can.
  bool polls = false;          ///< Its loop reads the same address until the value lets it end.
  bool seedsSwap = false;      ///< A load of the value that a compare-and-swap then expects.
  bool resultIsUsed = false;
  uint8_t computedDwords = 0; ///< Of a store. The others may be copies.
  bool setsBitFields = false;
};

/// By the address of the instruction.
std::unordered_map<uint32_t, AccessFacts> surveyAccesses(const ir::Region& lifted);

bool isCompareSwap(const ir::Node& node);

} // namespace drywave::check

#include "lift/vector/families.h"

#include "lift/vector/vector.h"

namespace drywave::lift {

std::string spell(std::string_view pattern, std::string_view replacement) {
  std::string text;
  for (const char& letter : pattern)
    text += letter == '*' ? replacement : std::string_view(&letter, 1);
  return text;
}

void addVectorAlu(Table& table) {
  VectorTable vectorTable(table);
  for (auto* addFamily :
       {addIntegerArithmetic, addBitOperations, addComparisons, addFloatArithmetic, addMinimaAndMaxima, addDivision,
        addTranscendentals, addConversions, addMixedPrecision, addMediaOperations})
    addFamily(vectorTable);
  // The last two act on the pipeline and on exception flags, and neither is modelled.
  table.add("v_nop v_pipeflush v_clrexcp", [](Lifter& lifter) { Dpp::of(lifter); });
}

} // namespace drywave::lift

#include "lift/vector/families.h"

#include "lift/vector/vector.h"

namespace drywave::lift {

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

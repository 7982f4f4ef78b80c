// The tables of function pointers through which the loader calls an adapter.
#pragma once

#include "sycl/calls.h"

namespace drywave::sycl {

struct Table {
  std::string name; ///< As in urGetNAMEProcAddrTable.
  size_t start, size;
};

/// All tables lie one after another in one structure.
struct Layout {
  std::vector<Table> tables;
  std::vector<std::string> functions; ///< The name of each slot's.
};

const Layout& layout();

/// Fills one table of the loader's structure, unless that loader does not fit. It asks for "Adapter" first.
Result fillTable(std::string_view name, uint32_t version, Slot* slots);

/// Once a loader has been found not to fit, the adapter offers nothing.
bool loaderFits();

} // namespace drywave::sycl

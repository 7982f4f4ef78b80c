// Kernels as people name them.
#pragma once

#include <string_view>

namespace drywave::object {

/// Whether `name` is the symbol, or its demangled form with or without parameters, template arguments and namespaces.
bool isNamed(std::string_view symbol, std::string_view name);

/// A demangled name up to its list of parameters.
std::string_view withoutParameters(std::string_view demangled);

} // namespace drywave::object

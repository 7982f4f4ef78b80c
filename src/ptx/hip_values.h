// Constants and conversions, as HIP spells them.
#pragma once

#include "ptx/type.h"

#include <string>

namespace drywave::ptx {

/// An expression of exactly `hipName(type)`.
std::string hipConstant(Type type, uint64_t bits);
/// The same, for where a conversion to the type is implied.
std::string hipInitialValue(Type type, uint64_t bits);

/// A variable of type `stored`, read as `wanted`.
std::string hipRead(const std::string& variable, Type stored, Type wanted);
/// What to assign to a variable of type `stored`, from an expression that converts to `given`.
std::string hipWritten(const std::string& expression, Type given, Type stored);

} // namespace drywave::ptx

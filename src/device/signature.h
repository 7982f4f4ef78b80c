// Kernels as people name them and call them.
#pragma once

#include "object/code_object.h"

namespace drywave::device {

/// Whether `name` is the kernel's mangled name, or its demangled one with or without parameters, template arguments
/// and namespaces.
bool isNamed(const object::Kernel& kernel, std::string_view name);

/// The one kernel that `name` fits, or the only kernel when `name` is empty. Otherwise the error lists the choices.
const object::Kernel& chooseKernel(std::span<const object::Kernel* const> kernels, std::string_view name);
const object::Kernel& chooseKernel(const object::CodeObject& code, std::string_view name);

/// With the type names that a mangled name holds, where the metadata has none.
std::vector<object::KernelArgument> explicitArguments(const object::Kernel& kernel);

/// As in "scale(float*, int)", or "scale(pointer, 4 bytes)" when the file keeps no types.
std::string signatureOf(const object::Kernel& kernel);

} // namespace drywave::device

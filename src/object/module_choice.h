// Finds the one NVIDIA module of a library that a kernel's name stands for.
#pragma once

#include "object/fatbin.h"

#include <span>

namespace drywave::object {

struct ModuleWithKernel {
  NvidiaModule module;
  Bytes contents;
  std::vector<std::string> symbols; ///< Of the kernels that the name fits. A template has several.
};

/// The modules that define the kernel, each distinct text once; an empty name fits every kernel. Machine code only
/// counts if no PTX has the kernel.
std::vector<ModuleWithKernel> modulesDefining(std::span<const NvidiaModule> modules, std::string_view kernel);

/// The only one of them. Several are invalid input, which lists them, and so is none.
ModuleWithKernel chooseModule(std::span<const NvidiaModule> modules, std::string_view kernel);

/// The same among the file's modules, or for the one with this number. Anything but PTX is an error, and errors name
/// the file. The module's `stored` bytes are gone.
ModuleWithKernel choosePtx(const std::string& file, std::string_view kernel, std::optional<unsigned> number = {});

/// Only the module with this number, or all if there is none.
std::span<const NvidiaModule> narrowTo(std::span<const NvidiaModule> modules, std::optional<unsigned> number);

} // namespace drywave::object

// What the routines of one module share while the LLVM back end prints them.
#pragma once

#include "ptx/program.h"

#include <map>

namespace drywave::ptx {

class LlvmModulePrinter {
public:
  LlvmModulePrinter(const Program& program, bool lineTables);

  const Program& program() const { return program_; }
  const std::string& symbolOf(const Routine& routine) const { return routines_[&routine - program_.routines.data()]; }
  /// A global's or a function's address, with its type: "ptr addrspace(1) @table".
  std::string pointerTo(const Value& address) const;

  /// The function that evaluates a statement's expression. It returns one result, and stores several through pointers.
  std::string operationFor(const Statement& statement);

  /// Adds a node of metadata, and returns its name.
  std::string addMetadata(std::string_view node);
  /// The node that describes a routine to debuggers, or nothing without line tables.
  std::string describe(const Routine& routine);

  /// All of the module but its routines.
  std::string declarations() const;
  const std::string& operations() const { return operations_; }

private:
  std::string printGlobal(size_t index) const;

  const Program& program_;
  std::vector<std::string> globals_, routines_;
  std::map<std::string, size_t> operationNumbers_;
  std::string operations_, operationDeclarations_, metadata_;
  size_t metadataCount_ = 0;
  std::string file_, unit_, routineType_, versionFlag_;
};

std::string_view llvmLinkage(Linkage linkage);

std::string printLlvmRoutine(LlvmModulePrinter& module, const Routine& routine);

} // namespace drywave::ptx

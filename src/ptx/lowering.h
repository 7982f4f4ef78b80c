// The state of a lowering: which names mean what, in the module and in one function.
#pragma once

#include "ptx/translate.h"

#include <deque>
#include <map>
#include <unordered_map>
#include <unordered_set>

namespace drywave::ptx {

/// Variables and functions join the program when they are first named, so that a kernel brings along what it uses.
class ModuleLowering {
public:
  ModuleLowering(const Module& module, const Options& options);

  Program run();

  const Module& module() const { return module_; }
  const Options& options() const { return options_; }
  Program& program() { return program_; }

  /// Null if the module has none. An alias gives the function that it stands for.
  const Variable* findVariable(const std::string& name) const;
  const Function* findFunction(const std::string& name) const;
  Value addressOf(const Variable& variable, Type type = Type::U64);
  Value addressOf(const Function& function);

  /// Whether an `exit` stands in some device function. All of them then take a first parameter of ours, the local
  /// address of a flag that tells their callers to return as well.
  bool exitsFromFunctions() const { return exitsFromFunctions_; }
  /// Whether any generic address may point into shared or local memory.
  bool opensWindows() const { return opensWindows_; }

private:
  void declare(const Variable& variable);
  void nameRoots();
  Global lowerVariable(const Variable& variable);
  void lowerAddresses(const Variable& variable, Global& global);

  const Module& module_;
  const Options& options_;
  Program program_;
  std::unordered_map<std::string, const Variable*> variables_;
  std::unordered_map<std::string, const Function*> functions_;
  std::unordered_map<const void*, size_t> indices_;
  std::deque<const Variable*> waitingVariables_;
  std::deque<const Function*> waitingFunctions_;
  bool exitsFromFunctions_ = false, opensWindows_ = false;
};

class RoutineLowering {
public:
  RoutineLowering(ModuleLowering& module, const Function& function);

  Routine run();

  ModuleLowering& module() { return module_; }
  const Function& function() const { return function_; }
  Routine& routine() { return routine_; }

  // Names are looked up from where the current instruction stands. Null if there is none.
  const Variable* findVariable(const std::string& name) const;
  const Label* findLabel(const std::string& name) const;
  /// An index into the routine's labels. A name that is no label of code is an error.
  unsigned codeLabel(const std::string& name) const;

  /// The index of the local for a register, a parameter or a .local variable. `name` picks one of a range of registers,
  /// and `element` one of a vector's.
  size_t localOf(const Variable& variable, const std::string& name, unsigned element = 0);
  Value state(std::string_view name, Type type);
  /// Where one of a kernel's own parameters lies in their block.
  std::optional<uint64_t> kernelParameterOffset(const Variable& variable) const;
  /// Whether the register may hold a generic address of shared or local memory.
  bool mayPointIntoWindow(const std::string& name) const { return windowRegisters_.contains(name); }

private:
  struct Names {
    std::unordered_map<std::string_view, const Variable*> variables, ranges;
    std::unordered_map<std::string_view, const Label*> labels;
  };

  void declare(Names& names, const Variable& variable);
  void declareSignature();
  std::vector<const Label*> declareScopes();
  void applyDirective(const Directive& directive);
  void lowerInstruction(const Instruction& instruction);
  const Variable* findIn(const Names& names, std::string_view name) const;

  ModuleLowering& module_;
  const Function& function_;
  Routine routine_;
  Names signature_;
  std::vector<Names> scopes_;
  size_t position_ = 0;
  std::map<std::pair<const Variable*, std::string>, size_t> locals_;
  std::unordered_map<const Label*, unsigned> codeLabels_;
  std::unordered_map<const Variable*, uint64_t> parameterOffsets_;
  std::unordered_set<std::string_view> windowRegisters_;
};

/// The local that holds a device function's parameter, or an argument for one. It depends only on the parameter's size,
/// so that a caller and a callee agree on it.
Local shapeOfArgument(const Variable& variable);

/// Several results are returned as one block, in which each has this many bytes.
constexpr size_t resultSlot = 16;
Local shapeOfResults(std::span<const Variable> results);

/// Runs `step`, and adds the place to an error of it.
template <typename Step>
auto atLine(const Module& module, unsigned line, Step step) {
  try {
    return step();
  } catch (const Error& error) {
    throw error.within(module.place(line));
  }
}

} // namespace drywave::ptx

// What the lowering makes of a module, and both back ends print.
//
// Names are resolved, every value has a type, and control flow is plain jumps. What an instruction computes is one HIP
// expression over its inputs, such as "$0 + $1" or "div<Rz | Ftz>($0, $1)", whose functions are those of the library
// in share/ptx. The HIP back end puts the operands into that text. The LLVM back end has clang compile each distinct
// expression once, as a function, and calls it. So neither knows an instruction, and they cannot disagree about one.
#pragma once

#include "ptx/syntax.h"

#include <functional>
#include <set>

namespace drywave::ptx {

struct Value {
  enum class Kind : uint8_t {
    Constant,        ///< `index` holds the bits.
    Local,           ///< Of the routine.
    LocalAddress,    ///< In the local state space.
    GlobalAddress,   ///< Of one of the program's globals, in its state space.
    FunctionAddress, ///< Of one of the program's routines.
    Discarded,       ///< A result that goes nowhere.
  };

  Kind kind = Kind::Constant;
  /// As the statement sees it. A local of another type is reinterpreted and, if its size differs, cut or extended:
  /// with the sign when a signed result is written, else with zeros.
  Type type = Type::U32;
  uint64_t index = 0;
};

/// A register, a parameter or a variable in local memory. Registers start as zero.
struct Local {
  std::string name;
  Type type = Type::B32;
  uint64_t blockSize = 0; ///< Not zero for a block of bytes, which has no type.
  uint64_t alignment = 1; ///< Of a block.
  bool isMemory = false;  ///< It starts undefined.

  bool isBlock() const { return blockSize != 0; }
};

struct Statement {
  enum class Kind : uint8_t {
    Label,    ///< Defines `labels[0]`.
    Evaluate, ///< results = expression(inputs). Several results are the members of a struct, or a vector's elements.
    Jump,     ///< To `labels[0]`.
    Switch,   ///< To `labels[inputs[0]]`; it traps if there is no such label.
    Call,     ///< results = inputs[0](inputs[1], ...), with at most one result.
    Return,
  };

  Kind kind = Kind::Evaluate;
  unsigned line = 0;
  std::optional<Value> guard;
  bool guardIsNegated = false;
  std::string expression; ///< "$N" stands for `inputs[N]`.
  std::vector<Value> inputs, results;
  std::vector<unsigned> labels;
  const Instruction* origin = nullptr; ///< If there is one. It lasts as long as the module.
};

/// An expression with each "$N" replaced by `replacement(N)`.
std::string substituteInputs(std::string_view expression, const std::function<std::string(size_t)>& replacement);

/// A kernel or a device function.
struct Routine {
  std::string name;
  unsigned line = 0;
  bool isKernel = false;
  Linkage linkage = Linkage::Internal;
  size_t parameterCount = 0;    ///< The first locals are the parameters.
  std::optional<size_t> result; ///< The local that is returned.
  std::vector<Local> locals;
  std::vector<std::string> labels;
  std::vector<Statement> statements;
  unsigned maxThreads = 1024;                           ///< In a block.
  std::optional<std::array<unsigned, 3>> requiredBlock; ///< The only shape that it may be launched with.
};

/// A variable in global, constant or shared memory.
struct Global {
  /// Eight bytes that start as an address.
  struct Pointer {
    uint64_t offset = 0;
    Value target;
    int64_t addend = 0;
  };

  std::string name;
  Space space = Space::Global;
  Linkage linkage = Linkage::Internal;
  Type type = Type::B8; ///< Of its elements.
  uint64_t size = 0;    ///< Zero for the shared memory that a launch sizes.
  uint64_t alignment = 1;
  Bytes contents;                ///< The first bytes. The rest are zero.
  std::vector<Pointer> pointers; ///< By offset.
};

struct Program {
  std::string fileName;
  std::vector<Global> globals;
  std::vector<Routine> routines;
  /// Macros that the library sees, each as it follows "#define".
  std::set<std::string> definitions;
  /// No instruction needs denormal f32 values, and some flush them, so the hardware may be set to do that.
  bool mayFlushDenormals = false;
};

} // namespace drywave::ptx

// Puts forms together into kernels, and those into a module.
#pragma once

#include "ptx_conformance/gpu.h"

namespace drywave::conformance {

/// For each of a form's results in turn, all its values.
using Results = Bytes;

/// Forms of one section. Each thread loads its row of a table of inputs, and stores its row of a table of results.
class Kernel {
public:
  Kernel(std::string name, Forms forms);

  const Forms& forms() const { return forms_; }
  std::string text() const;
  /// On a GPU that has loaded its module. Returns the results of each form.
  std::vector<Results> run(Gpu& gpu) const;

private:
  struct Table {
    std::vector<std::pair<const Operand*, size_t>> offsets;
    size_t rowBytes = 0;

    void add(const Operand& operand);
    size_t offsetOf(const Operand& operand) const;
  };

  const Section& section() const { return *forms_.front()->section; }
  void place(const Operand& operand);
  size_t parameterOf(const Operand& operand) const;
  std::string prologue() const;
  std::string declare(const Operand& operand) const;
  std::string store(const Operand& operand) const;
  Call call() const;

  std::string name_;
  Forms forms_;
  std::vector<const Operand*> inputs_;     ///< One of each identity.
  std::vector<const Operand*> parameters_; ///< They come before the two tables.
  Table inputTable_, resultTable_;
};

struct Program {
  /// Forms that call a finished module cannot share a program with those of another section.
  explicit Program(const Forms& forms);

  /// The form to which a line of the text belongs, if any.
  const Form* formAt(size_t line) const;

  std::vector<Kernel> kernels;
  std::string text;
};

/// The fewest lists of forms that can each be a program.
std::vector<Forms> byProgram(const Forms& forms);

/// A hash of the PTX, the launch and the inputs with which the form runs when it is alone.
uint64_t keyOf(const Form& form);

} // namespace drywave::conformance

#include "ptx_conformance/program.h"

#include "ptx_conformance/patterns.h"
#include "ptx_conformance/values.h"
#include "support/descriptor.h"
#include "support/error.h"
#include "support/file.h"
#include "support/hash.h"
#include "support/text.h"

#include <fcntl.h>

#include <algorithm>
#include <cstring>

namespace drywave::conformance {
namespace {

using Place = Operand::Place;
using Role = Operand::Role;

constexpr std::string_view header = ".version 9.0\n.target sm_89\n.address_size 64\n";
constexpr std::string_view formStart = "{ // form", formEnd = "} // form";
/// What a result holds if its thread never gets to store it.
constexpr uint8_t untouched = 0xa5;

std::string registerType(const Type& type) {
  const bool keepsName = type.isPredicate() || type.name == "f32" || type.name == "f64";
  return keepsName ? std::string(type.name) : fmt::format("b{}", type.bytes() * 8);
}

/// Leaves in `target` the position that a special register such as %tid gives in `size`, counted along x first.
std::string linearIndex(std::string_view target, std::string_view special, Dim3 size) {
  std::string text = fmt::format("  mov.u32 {}, {}.x;\n", target, special);
  if (size.y * size.z != 1)
    for (const auto& [axis, step] : {std::pair{'y', size.x}, std::pair{'z', size.x * size.y}})
      text +=
          fmt::format("  mov.u32 %spare, {1}.{2};\n  mad.lo.u32 {0}, %spare, {3}, {0};\n", target, special, axis, step);
  return text;
}

/// Sends standard output to a file while it lasts.
class Diversion {
public:
  Diversion() {
    std::fflush(stdout);
    dup2(Descriptor(open((folder_ / "printed").c_str(), O_WRONLY | O_CREAT, 0600)).get(), STDOUT_FILENO);
  }
  ~Diversion() {
    std::fflush(stdout);
    dup2(original_.get(), STDOUT_FILENO);
  }

  Bytes printed() const {
    std::fflush(stdout);
    return readFile(folder_ / "printed");
  }

private:
  TemporaryFolder folder_;
  Descriptor original_{dup(STDOUT_FILENO)};
};

} // namespace

void Kernel::Table::add(const Operand& operand) {
  const size_t size = operand.type->bytes();
  const size_t used = offsets.empty() ? 0 : offsets.back().second + offsets.back().first->type->bytes();
  offsets.emplace_back(&operand, (used + size - 1) / size * size);
  rowBytes = (offsets.back().second + size + 7) / 8 * 8;
}

size_t Kernel::Table::offsetOf(const Operand& operand) const {
  return std::ranges::find_if(offsets, [&](const auto& entry) { return entry.first == &operand; })->second;
}

Kernel::Kernel(std::string name, Forms forms) : name_(std::move(name)), forms_(std::move(forms)) {
  for (const Operand& operand : section().inputs)
    place(operand);
  for (const Form* form : forms_)
    for (const Operand& operand : form->operands)
      place(operand);
  if (!section().module.empty())
    name_ = wordsOf(forms_.front()->text).front();
}

void Kernel::place(const Operand& operand) {
  if (operand.role == Role::Temporary || operand.place == Place::Printed)
    return;
  if (operand.role == Role::Input) {
    if (std::ranges::any_of(inputs_, [&](const Operand* input) { return input->identity == operand.identity; }))
      return;
    inputs_.push_back(&operand);
  }
  if (operand.place != Place::Register || !section().module.empty())
    parameters_.push_back(&operand);
  else
    (operand.role == Role::Input ? inputTable_ : resultTable_).add(operand);
}

size_t Kernel::parameterOf(const Operand& operand) const {
  return std::ranges::find(parameters_, &operand) - parameters_.begin();
}

std::string Kernel::prologue() const {
  std::string text = fmt::format("\n// {}\n.visible .entry {}(", section().title, name_);
  for (size_t index = 0; index < parameters_.size(); ++index)
    text += fmt::format(".param .u64 parameter{}, ", index);
  text += ".param .u64 inputs, .param .u64 results)\n{\n"
          "  .reg .b16 %flag;\n  .reg .b32 %thread, %block, %row, %spare;\n  .reg .b64 %inputs, %results;\n";
  text += linearIndex("%thread", "%tid", section().block) + linearIndex("%block", "%ctaid", section().grid);
  text += fmt::format("  mad.lo.u32 %row, %block, {}, %thread;\n", section().block.volume());
  for (const auto& [name, table] : {std::pair{"inputs", &inputTable_}, std::pair{"results", &resultTable_}})
    text += fmt::format("  ld.param.u64 %{0}, [{0}];\n  cvta.to.global.u64 %{0}, %{0};\n"
                        "  mad.wide.u32 %{0}, %row, {1}, %{0};\n",
                        name, table->rowBytes);
  for (const Operand* input : inputs_)
    text += declare(*input);
  return text + section().preparation;
}

std::string Kernel::declare(const Operand& operand) const {
  const std::string& name = operand.identity;
  if (operand.place == Place::Printed)
    return {};
  if (operand.place != Place::Register) {
    const std::string load =
        fmt::format("  .reg .b64 {0};\n  ld.param.u64 {0}, [parameter{1}];\n", name, parameterOf(operand));
    return operand.place == Place::Image ? load : load + fmt::format("  cvta.to.global.u64 {0}, {0};\n", name);
  }
  const std::string type = registerType(*operand.type);
  std::string declaration = fmt::format("  .reg .{} {};\n", type, name);
  if (operand.role != Role::Input)
    return declaration;
  const size_t offset = inputTable_.offsetOf(operand);
  if (operand.type->isPredicate())
    return declaration +
           fmt::format("  ld.global.u8 %flag, [%inputs+{}];\n  setp.ne.b16 {}, %flag, 0;\n", offset, name);
  return declaration + fmt::format("  ld.global.{} {}, [%inputs+{}];\n", type, name, offset);
}

std::string Kernel::store(const Operand& operand) const {
  if (operand.place != Place::Register)
    return {};
  const size_t offset = resultTable_.offsetOf(operand);
  if (operand.type->isPredicate())
    return fmt::format("  selp.b16 %flag, 1, 0, {};\n  st.global.u8 [%results+{}], %flag;\n", operand.identity, offset);
  return fmt::format("  st.global.{} [%results+{}], {};\n", registerType(*operand.type), offset, operand.identity);
}

std::string Kernel::text() const {
  std::string text = prologue();
  for (const Form* form : forms_) {
    text += fmt::format("{}\n", formStart);
    for (const Operand& operand : form->operands)
      if (operand.role != Role::Input)
        text += declare(operand);
    text += fmt::format("  {}\n", form->body);
    for (const Operand* result : form->results())
      text += store(*result);
    text += fmt::format("{}\n", formEnd);
  }
  return text + "  ret;\n}\n";
}

Call Kernel::call() const {
  Call call{.kernel = name_, .grid = section().grid, .block = section().block, .sharedBytes = section().sharedBytes};
  for (const Operand* parameter : parameters_)
    call.arguments.push_back({parameter->place, valuesOf(*parameter).bytes, parameter->picture});
  if (!section().module.empty())
    return call;

  const size_t rows = section().threads();
  Bytes inputs(rows * std::max<size_t>(inputTable_.rowBytes, 1));
  for (const auto& [operand, offset] : inputTable_.offsets) {
    const Bytes& values = valuesOf(*operand).bytes;
    for (size_t row = 0, size = operand->type->bytes(); row < rows; ++row)
      std::memcpy(&inputs[row * inputTable_.rowBytes + offset], &values[row * size], size);
  }
  call.arguments.push_back({.contents = std::move(inputs)});
  call.arguments.push_back({.contents = Bytes(rows * std::max<size_t>(resultTable_.rowBytes, 1), untouched)});
  return call;
}

std::vector<Results> Kernel::run(Gpu& gpu) const {
  Call made = call();
  const Diversion diversion;
  gpu.run(made);

  const auto finalValues = [&](const Operand& operand) {
    if (operand.place == Place::Buffer || operand.place == Place::Image)
      return made.arguments[parameterOf(operand)].contents;
    Bytes values = operand.place == Place::Printed ? diversion.printed() : Bytes();
    values.resize(operand.bytes());
    if (operand.place == Place::Register) {
      const uint8_t* first = &made.arguments.back().contents[resultTable_.offsetOf(operand)];
      for (size_t row = 0, size = operand.type->bytes(); row < operand.count; ++row)
        std::memcpy(&values[row * size], first + row * resultTable_.rowBytes, size);
    }
    return values;
  };
  std::vector<Results> results;
  for (const Form* form : forms_) {
    Results& all = results.emplace_back();
    for (const Operand* result : form->results()) {
      const Bytes values = finalValues(*result);
      all.insert(all.end(), values.begin(), values.end());
    }
  }
  return results;
}

Program::Program(const Forms& forms) : text(header) {
  for (auto first = forms.begin(); first != forms.end();) {
    const Section& section = *(*first)->section;
    const auto end =
        std::find_if(first, forms.end(), [&](const Form* form) { return form->section.get() != &section; });
    text += section.declarations;
    while (first != end) {
      const auto last = first + std::min<ptrdiff_t>(end - first, section.formsPerKernel);
      const Kernel& kernel = kernels.emplace_back(fmt::format("kernel{}", kernels.size()), Forms(first, last));
      if (section.module.empty())
        text += kernel.text();
      else
        text = section.module;
      first = last;
    }
  }
}

const Form* Program::formAt(size_t line) const {
  size_t start = 0, started = 0, ended = 0;
  for (size_t number = 1; number < line && start < text.size(); ++number, start = text.find('\n', start) + 1) {
    started += std::string_view(text).substr(start).starts_with(formStart) ? 1 : 0;
    ended += std::string_view(text).substr(start).starts_with(formEnd) ? 1 : 0;
  }
  if (started == ended)
    return nullptr;
  auto kernel = kernels.begin();
  for (; ended >= kernel->forms().size(); ++kernel)
    ended -= kernel->forms().size();
  return kernel->forms()[ended];
}

std::vector<Forms> byProgram(const Forms& forms) {
  std::vector<Forms> lists;
  for (const Form* form : forms) {
    if (lists.empty() || lists.back().back()->section->module != form->section->module)
      lists.emplace_back();
    lists.back().push_back(form);
  }
  return lists;
}

uint64_t keyOf(const Form& form) {
  const Section& section = *form.section;
  Hasher hasher;
  // Titles and white space may change without a new recording.
  for (const std::string& line : split(Program({&form}).text, '\n'))
    if (!line.starts_with("//"))
      for (const std::string& word : wordsOf(line))
        hasher.add(word);
  hasher.add(form.text).add(section.sharedBytes);
  for (const Dim3 size : {section.grid, section.block})
    hasher.add(size.x).add(size.y).add(size.z);
  for (const auto* operands : {&section.inputs, &form.operands})
    for (const Operand& operand : *operands)
      if (operand.role == Role::Input || operand.place != Place::Register)
        hasher.add(valuesOf(operand).hash);
  return std::stoull(hasher.digest().substr(0, 16), nullptr, 16);
}

} // namespace drywave::conformance

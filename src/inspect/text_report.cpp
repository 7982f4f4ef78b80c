#include "device/signature.h"
#include "inspect/inspection.h"
#include "inspect/listing.h"
#include "inspect/output.h"
#include "support/file.h"
#include "support/text.h"

#include <algorithm>
#include <array>
#include <utility>

namespace drywave::inspect {
namespace {

constexpr std::string_view rowFormat = "  {:>5} {:>4} {:>5} {:>7} {:>6} {:>7} {:>4} {:>9}  {:<10}  {}\n";
constexpr size_t loadProblemsListed = 10;

std::string descriptionOf(const Item& item) {
  if (item.form() == object::Form::Bitcode)
    return "LLVM bitcode";
  const std::string kind = item.form() == object::Form::Relocatable ? "relocatable code object" : "code object";
  return item.code() != nullptr ? fmt::format("{} v{}", kind, item.code()->version()) : kind;
}

/// The text of source lines, for the files that are still where the line tables say.
class Sources {
public:
  std::string textAt(const object::SourceLine& place) {
    const auto [file, isNew] = files_.try_emplace(place.file);
    if (isNew && isFile(place.file)) {
      try {
        file->second = split(readTextFile(place.file), '\n');
      } catch (const Error&) {
        return "";
      }
    }
    if (place.line > file->second.size())
      return "";
    const std::string& line = file->second[place.line - 1];
    const size_t first = line.find_first_not_of(" \t\r");
    return first == std::string::npos ? "" : "  " + line.substr(first, line.find_last_not_of(" \t\r") + 1 - first);
  }

private:
  std::map<std::string, std::vector<std::string>> files_;
};

class TextReport : public Report {
public:
  explicit TextReport(const Request& request) : request_(request) {}

  void add(const Item& item, std::span<const Row> rows) override {
    out_.print("{}: {}, {} bytes, in {}\n", printable(item.entry().targetName), descriptionOf(item),
               item.entry().bytes.size(), printable(item.place().str()));
    if (item.code() == nullptr)
      out_.print("  Not read in full: {}.\n", printable(item.obstacle()));
    if (!rows.empty() && rows.front().function.kernel != nullptr)
      out_.print(rowFormat, "VGPRs", "Acc", "SGPRs", "Spills", "LDS", "Scratch", "Wave", "Occupancy", "Limit",
                 "Kernel");
    for (const Row& row : rows) {
      if (row.function.kernel != nullptr)
        addKernel(row);
      else
        out_.print("  Function {}, {} bytes\n", printable(object::demangle(row.function.name)),
                   row.function.code.size());
      if (request_.isa && item.code() != nullptr)
        addListing(*item.code(), row.function);
    }
    out_.write("\n");
  }

  void add(const NvidiaItem& item, std::span<const std::string> kernels) override {
    const object::NvidiaModule& module = item.module;
    constexpr std::array kinds{"PTX", "NVIDIA machine code", "other NVIDIA code"};
    out_.print("{}: {}, {} bytes{}, module {} in {}\n", module.architecture(), kinds[std::to_underlying(module.kind)],
               item.contents.size(), module.compression ? fmt::format(" ({})", nameOf(module.compression)) : "",
               module.number, printable(item.place.str()));
    for (const std::string& symbol : kernels) {
      const std::string name = object::demangle(symbol);
      out_.print("  {}\n", printable(name == symbol ? name : fmt::format("{}  ({})", name, symbol)));
    }
    if (request_.isa && module.kind == object::NvidiaModule::Kind::Ptx)
      for (std::string& line : split(asText(item.contents), '\n')) {
        std::ranges::replace(line, '\t', ' ');
        out_.print("      {}\n", printable(line));
      }
    out_.write("\n");
  }

  void finish(const Summary& summary) override {
    if (summary.objects > 1) {
      out_.print("{} in {}:\n", counted(summary.objects, "code object"), counted(summary.bundles, "bundle"));
      for (const auto& [target, kernels] : summary.kernelsByTarget)
        out_.print("  {}: {}\n", printable(target), counted(kernels, "kernel"));
    }
    if (request_.device)
      addLoadVerdict(summary);
    if (request_.runnable)
      addRunVerdict(summary);
    out_.flush();
  }

private:
  void addKernel(const Row& row) {
    const object::Kernel& kernel = *row.function.kernel;
    const Figures& figures = row.figures;
    out_.print(rowFormat, textOf(figures.vgprs), textOf(figures.accVgprs), textOf(figures.sgprs),
               textOf(figures.vgprSpills) + '/' + textOf(figures.sgprSpills), textOf(figures.lds),
               textOf(figures.scratch) + (kernel.descriptor.dynamicStack ? "+" : ""), textOf(figures.waveSize),
               textOf(figures.occupancy), figures.limit ? object::nameOf(*figures.limit) : "-",
               printable(device::signatureOf(kernel)));
    if (row.refusals)
      for (const Refusal& refusal : *row.refusals)
        out_.print("      Cannot run: {}\n", printable(refusal.reason));
    if (request_.arguments || !request_.kernels.empty())
      addArguments(kernel);
  }

  void addArguments(const object::Kernel& kernel) {
    constexpr std::string_view format = "      {:>6} {:>5}  {}\n";
    const Dim3 block = kernel.requiredBlock.value_or(Dim3{});
    out_.print("      Symbol {}; blocks of {} threads; {} bytes of arguments\n", printable(kernel.name),
               kernel.requiredBlock ? fmt::format("{}x{}x{}", block.x, block.y, block.z)
                                    : fmt::format("up to {}", kernel.maxBlockThreads),
               kernel.kernargBytes);
    if (!kernel.arguments.empty())
      out_.print(format, "Offset", "Size", "Argument");
    for (const object::KernelArgument& argument : device::explicitArguments(kernel)) {
      std::vector words{argument.typeName, argument.name, '(' + argument.kind + ')'};
      std::erase(words, "");
      out_.print(format, argument.offset, argument.size, printable(join(words, " ")));
    }
    for (const object::KernelArgument& argument : kernel.arguments)
      if (argument.hidden())
        out_.print(format, argument.offset, argument.size, '(' + printable(argument.kind) + ')');
  }

  void addListing(const object::CodeObject& code, const object::Function& function) {
    std::string shown;
    forEachInstruction(code, function, [&](const ListedInstruction& instruction) {
      if (const auto& source = instruction.source; !source.empty() && source.front().line != 0) {
        std::string place = fmt::format("{}:{}", source.front().file, source.front().line);
        if (source.size() > 1)
          place += fmt::format(" (inlined at {}:{})", source.back().file, source.back().line);
        if (std::exchange(shown, place) != place)
          out_.print("      ; {}\n", printable(place + sources_.textAt(source.front())));
      }
      out_.print("      {:>6x}:  {:<26}  {}{}\n", instruction.address, instruction.words, instruction.text,
                 instruction.branchTarget ? fmt::format("  ; to {:x}", *instruction.branchTarget) : "");
    });
  }

  void addLoadVerdict(const Summary& summary) {
    const std::span problems(summary.loadProblems);
    out_.print("{} {} on {}{}\n", printable(request_.file), summary.loads() ? "loads" : "does not load",
               request_.device->str(), summary.loads() ? '.' : ':');
    for (const auto& [place, reason] : problems.first(std::min(problems.size(), loadProblemsListed)))
      out_.print("  {}\n", printable(place.str() + ": " + reason));
    if (problems.size() > loadProblemsListed)
      out_.print("  and {} more\n", problems.size() - loadProblemsListed);
  }

  void addRunVerdict(const Summary& summary) {
    if (summary.examined == 0)
      out_.write("There is no kernel that drywave could run.\n");
    else
      out_.print("drywave can run {} of {}.\n", summary.examined - summary.refused,
                 counted(summary.examined, "kernel"));
    for (const auto& [subject, kernels] : summary.kernelsBySubject)
      out_.print("  {}: stops {}\n", subject, counted(kernels, "kernel"));
    if (!summary.unexaminedTargets.empty())
      out_.print("It has not examined the code for {}, which it does not read in full.\n",
                 printable(join(summary.unexaminedTargets)));
  }

  const Request& request_;
  Output out_;
  Sources sources_;
};

} // namespace

std::unique_ptr<Report> textReport(const Request& request) { return std::make_unique<TextReport>(request); }

} // namespace drywave::inspect

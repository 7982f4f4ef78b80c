#include "device/signature.h"
#include "inspect/inspection.h"
#include "inspect/json_writer.h"
#include "inspect/listing.h"
#include "support/checksum.h"

#include <algorithm>

namespace drywave::inspect {
namespace {

class JsonReport : public Report {
public:
  explicit JsonReport(const Request& request) : request_(request) {
    json_.text("file", request.file);
    json_.beginArray("objects");
  }

  void add(const Item& item, std::span<const Row> rows) override {
    json_.beginElement();
    json_.text("target", item.entry().targetName);
    addPlace(item.place());
    json_.text("form", nameOf(item.form()));
    json_.number("bytes", item.entry().bytes.size());
    if (item.code() != nullptr)
      json_.number("version", item.code()->version());
    else
      json_.text("note", item.obstacle());
    const size_t kernels = std::ranges::count_if(rows, [](const Row& row) { return row.function.kernel != nullptr; });
    json_.objects("kernels", rows.first(kernels), [&](const Row& row) { addRow(item, row); });
    json_.objects("functions", rows.subspan(kernels), [&](const Row& row) { addRow(item, row); });
    json_.end();
  }

  void add(const NvidiaItem& item, std::span<const std::string> kernels) override {
    json_.beginElement();
    json_.text("target", item.module.architecture());
    addPlace(item.place);
    json_.text("form", nameOf(item.module.kind));
    json_.number("bytes", item.contents.size());
    json_.number("module", item.module.number);
    json_.text("compression", nameOf(item.module.compression));
    json_.text("fnv1a", fnv1aOf(item.contents));
    json_.objects("kernels", kernels, [&](const std::string& symbol) { addName(symbol); });
    json_.beginArray("functions");
    json_.end();
    json_.end();
  }

  void finish(const Summary& summary) override {
    json_.end();
    if (request_.device) {
      json_.text("arch", request_.device->str());
      json_.flag("loads", summary.loads());
      json_.objects("loadProblems", summary.loadProblems, [&](const Summary::LoadProblem& problem) {
        addPlace(problem.place);
        json_.text("reason", problem.reason);
      });
    }
    if (request_.runnable) {
      json_.flag("runnable", summary.runnable());
      json_.number("kernelsExamined", summary.examined);
      json_.number("kernelsRefused", summary.refused);
      json_.texts("targetsNotExamined", summary.unexaminedTargets);
    }
    json_.finish();
  }

private:
  void addPlace(const Place& place) {
    json_.number("bundle", place.bundle);
    addIfKnown("member", place.member);
  }

  void addIfKnown(std::string_view key, std::string_view text) {
    if (!text.empty())
      json_.text(key, text);
  }

  void addName(std::string_view symbol) {
    json_.text("name", symbol);
    json_.text("demangled", object::demangle(symbol));
  }

  void addRow(const Item& item, const Row& row) {
    addName(row.function.name);
    if (row.function.kernel != nullptr)
      addKernel(*row.function.kernel, row);
    else
      json_.number("codeBytes", row.figures.codeBytes);
    if (request_.isa && item.code() != nullptr)
      addListing(*item.code(), row.function);
  }

  void addKernel(const object::Kernel& kernel, const Row& row) {
    for (const Figure& figure : allFigures)
      json_.number(figure.key, row.figures.*figure.count);
    if (row.figures.limit)
      json_.text("occupancyLimit", object::nameOf(*row.figures.limit));
    else
      json_.null("occupancyLimit");
    json_.flag("dynamicStack", kernel.descriptor.dynamicStack);
    if (const std::optional<Dim3>& block = kernel.requiredBlock) {
      json_.beginObject("requiredBlock");
      json_.number("x", block->x);
      json_.number("y", block->y);
      json_.number("z", block->z);
      json_.end();
    }
    json_.objects("arguments", device::explicitArguments(kernel), [&](const auto& each) { addArgument(each); });
    if (request_.arguments || !request_.kernels.empty()) {
      std::vector hidden = kernel.arguments;
      std::erase_if(hidden, [](const object::KernelArgument& argument) { return !argument.hidden(); });
      json_.objects("hiddenArguments", hidden, [&](const auto& each) { addArgument(each); });
    }
    if (row.refusals) {
      json_.flag("runnable", row.refusals->empty());
      json_.objects("refusals", *row.refusals, [&](const Refusal& refusal) {
        json_.text("subject", refusal.subject);
        json_.text("reason", refusal.reason);
      });
    }
  }

  void addArgument(const object::KernelArgument& argument) {
    addIfKnown("name", argument.name);
    addIfKnown("type", argument.typeName);
    json_.text("kind", argument.kind);
    json_.number("offset", argument.offset);
    json_.number("size", argument.size);
  }

  void addListing(const object::CodeObject& code, const object::Function& function) {
    json_.beginArray("isa");
    forEachInstruction(code, function, [&](const ListedInstruction& instruction) {
      json_.beginElement();
      json_.number("address", instruction.address);
      json_.text("words", instruction.words);
      json_.text("text", instruction.text);
      if (instruction.branchTarget)
        json_.number("branchTarget", instruction.branchTarget);
      if (!instruction.source.empty())
        json_.objects("source", instruction.source, [&](const object::SourceLine& line) {
          json_.text("file", line.file);
          json_.number("line", line.line);
          addIfKnown("function", line.function);
        });
      json_.end();
    });
    json_.end();
  }

  const Request& request_;
  JsonWriter json_;
};

} // namespace

std::unique_ptr<Report> jsonReport(const Request& request) { return std::make_unique<JsonReport>(request); }

} // namespace drywave::inspect

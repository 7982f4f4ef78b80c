// `drywave inspect`: walks a file and hands what it finds to a report, one code object at a time.
#pragma once

#include "inspect/figures.h"
#include "inspect/fitness.h"

namespace drywave::inspect {

struct Request {
  std::string file;
  /// Keeps only what this GPU would load, and asks whether all of the file loads there.
  std::optional<target::TargetId> device;
  std::vector<std::string> kernels;
  bool arguments = false, isa = false, runnable = false;
};

struct Row {
  const object::Function& function;
  Figures figures;
  std::optional<std::vector<Refusal>> refusals; ///< Empty unless the kernel was examined.
};

struct Summary {
  struct LoadProblem {
    Place place;
    std::string reason;
  };

  uint64_t bundles = 0, objects = 0;
  std::vector<std::pair<std::string, uint64_t>> kernelsByTarget;
  std::vector<LoadProblem> loadProblems;

  uint64_t examined = 0, refused = 0;
  std::map<std::string, uint64_t> kernelsBySubject; ///< Of their refusals.
  std::vector<std::string> unexaminedTargets;       ///< Those that drywave does not emulate, and bitcode.

  bool loads() const { return loadProblems.empty(); }
  bool runnable() const { return examined != 0 && refused == 0; }
};

/// Writes to standard output as it goes, so that its memory does not grow with the file.
class Report {
public:
  virtual ~Report() = default;

  virtual void add(const Item& item, std::span<const Row> rows) = 0;
  virtual void add(const NvidiaItem& item, std::span<const std::string> kernels) = 0;
  virtual void finish(const Summary& summary) = 0;
};

std::unique_ptr<Report> textReport(const Request& request);
std::unique_ptr<Report> jsonReport(const Request& request);

Summary inspect(const Request& request, Report& report);

} // namespace drywave::inspect

// What `drywave run --capture` asks of the runtimes in a program's processes.
#pragma once

#include "object/kernel.h"

#include <map>

namespace drywave::capture {

/// Which of a kernel's launches to record, counted from 1.
class LaunchSet {
public:
  /// As in "1,5-8,100-", or "all".
  explicit LaunchSet(std::string text);

  bool contains(uint64_t number) const;
  const std::string& text() const { return text_; }

private:
  std::string text_;
  std::vector<std::pair<uint64_t, uint64_t>> ranges_;
};

struct Request {
  std::string folder;
  std::vector<std::string> kernels; ///< Names or patterns. Empty for all.
  LaunchSet launches{"1-8"};

  /// What the launcher of this process asked for, if anything.
  static std::optional<Request> fromEnvironment();
  std::map<std::string, std::optional<std::string>> environment() const;

  bool wants(const object::Kernel& kernel) const;

  // The launcher calls the first of these before the program, and the last after it.

  /// Creates the folder, which must not hold anything yet.
  void prepare();
  /// Counts a launch, over all processes. Returns the folder for its capture, if it is one to record.
  std::optional<std::string> claim(const object::Kernel& kernel) const;

  struct Summary {
    uint64_t seen = 0; ///< Launches of the kernels that were asked for.
    uint64_t recorded = 0;
    std::string casesFile; ///< Has a [[case]] for each capture. Empty when there is none.
  };
  /// `shownAs` is how the cases are to name the folder.
  Summary conclude(const std::string& shownAs) const;
};

} // namespace drywave::capture

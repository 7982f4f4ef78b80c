#pragma once

#include "emulated.h"
#include "ptx_conformance/recording.h"

#include <map>

namespace drywave::conformance {

/// Runs forms on one target, and prints each that does not give what was recorded.
class Replay {
public:
  struct Tally {
    size_t matching = 0, values = 0;
    size_t refused = 0; ///< Of those that may or must be.
    size_t failed = 0;
  };

  /// Unless `verbose`, only the first few failures of each pattern are printed.
  Replay(EmulatedGpu& gpu, const Recording& recording, bool verbose)
      : gpu_(gpu), recording_(recording), verbose_(verbose) {}

  Tally run(const Forms& forms);

private:
  Forms acceptedAmong(const Forms& forms);
  void attempt(const Forms& forms);
  void blame(const Forms& forms, const Error& error);
  void judge(const Form& form, const Results& results);
  void fail(const Form& form, std::string_view reason);
  void print(const Form& form, std::string_view verdict, std::string_view reason) const;

  EmulatedGpu& gpu_;
  const Recording& recording_;
  bool verbose_;
  Tally tally_;
  size_t halvings_ = 0;
  std::map<std::string, size_t> failures_;    ///< By pattern.
  std::map<std::string, double> worstShares_; ///< Likewise.
};

} // namespace drywave::conformance

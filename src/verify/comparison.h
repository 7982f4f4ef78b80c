// One output of a completed run against one expectation, through all frames.
#pragma once

#include "verify/report.h"
#include "verify/results.h"

namespace drywave::verify {

class Comparison {
public:
  Comparison(const Case& testCase, const Expectation& expectation, const Run& run, const Results& results);

  /// Adds what the gates that need no reference have to say.
  void checkAlone(CaseReport& report) const;
  // These add a mismatch, or evidence, or else why agreeing shows nothing.
  void checkAgainstFile(CaseReport& report) const;
  void checkAgainst(const Run& other, const std::string& name, CaseReport& report) const;

private:
  /// Gives no bytes for a frame that is not compared.
  using Source = std::function<Blob(unsigned frame)>;

  Bytes load(const std::string& hash) const { return results_.get(hash, layout_.bytes); }
  Mismatch blank(std::string reference, std::string gate) const;
  void note(Mismatch& mismatch, unsigned frame, uint64_t first, uint64_t count, uint64_t elements) const;
  std::optional<Mismatch> findMismatch(const Source& source, const std::string& name, bool isMasked) const;
  bool wouldPassUnwritten(const Source& source, bool isMasked) const;
  void conclude(std::optional<Mismatch> mismatch, const Source& source, const std::string& name, bool isMasked,
                CaseReport& report) const;

  const Case& case_;
  const Expectation& expectation_;
  const Buffer& buffer_;
  const Layout& layout_;
  const Run& run_;
  const Run::Output& output_;
  const Results& results_;
};

} // namespace drywave::verify

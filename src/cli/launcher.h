// Runs a program with drywave's HIP runtime in the place of AMD's, and learns what became of its kernels.
#pragma once

#include "check/options.h"
#include "check/report.h"
#include "hip/session/session.h"
#include "support/process.h"

namespace drywave::cli {

/// Has the code that lacks the target translated as the program comes to need it.
void translateAtLoadTime(Command& command);

class Launcher {
public:
  Launcher();

  /// Returns when the program has ended. Until then, signals that ask this process to stop go to the program.
  void run(Command command);

  /// Turns a success into status 87.
  void noteNothingWasChecked() { nothingWasChecked_ = true; }
  /// Says how many kernels the processes launched in all, and notes that nothing was checked if it was none.
  void requireLaunch();

  /// 86 or 87 when any of the program's processes earned it, whatever the program made of the error; else its own.
  int exitStatus() const;
  /// What the tools found in all processes, given the options that the command had in its environment.
  check::Report checkReport(const check::Options& options) const;
  /// As JSON.
  std::string report(int status, const check::Report* findings = nullptr) const;

private:
  bool saw(hip::Incident::Kind kind) const;

  TemporaryFolder folder_;
  hip::Session session_;
  std::vector<std::string> arguments_;
  ExitStatus status_;
  std::vector<hip::Incident> incidents_;
  bool nothingWasChecked_ = false;
};

} // namespace drywave::cli

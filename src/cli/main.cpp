#include "cli/parser.h"
#include "toolchain/compile.h"

#include <cstdio>

using namespace drywave;

namespace {

int fail(const char* message, cli::ExitCode status) {
  std::fprintf(stderr, "drywave: %s\n", message);
  return status;
}

} // namespace

int main(int argc, char** argv) {
  try {
    const std::unique_ptr<cli::Subcommand> subcommand = cli::parseCommandLine({argv + 1, argv + argc});
    const int status = subcommand ? subcommand->run() : cli::Success;
    return std::fflush(stdout) == 0 ? status : fail("cannot write to standard output", cli::Failure);
  } catch (const toolchain::BuildFailure& failure) {
    return fail(failure.what(), cli::Failure);
  } catch (const Error& error) {
    return fail(error.what(), cli::exitCodeFor(error.kind()));
  } catch (const std::bad_alloc&) {
    return fail("out of memory", cli::Failure);
  } catch (const std::exception& error) {
    return fail(error.what(), cli::Failure);
  }
}

// Reads a command line as drywave does, and runs nothing.
#include "cli/parser.h"

#include <cstdio>

int main(int argc, char** argv) {
  try {
    drywave::cli::parseCommandLine({argv + 1, argv + argc});
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}

// Turns sources into code objects, bundles, host objects, programs or assembly.
#pragma once

#include "support/bytes.h"
#include "support/error.h"
#include "target/target.h"
#include "toolchain/toolchain.h"

#include <optional>
#include <string>
#include <vector>

namespace drywave::toolchain {

enum class Emit : uint8_t {
  CodeObject, ///< A raw ELF file for one target.
  Bundle,     ///< An offload bundle with a code object for each target.
  Object,     ///< A host object file that carries its device code.
  Executable, ///< A host program.
  Assembly,   ///< Device assembly for one target.
  Hip,        ///< HIP source that does what a PTX module does. It needs no target.
};

/// Which part of a PTX module, or of a library with NVIDIA's code, is translated.
struct PtxChoice {
  std::string kernel;             ///< Mangled or plain. Empty for a whole module.
  std::optional<unsigned> module; ///< By its number, where several define the kernel.
};

struct CompileRequest {
  /// Each file's extension names its language. Several sources are linked into one result.
  std::vector<std::string> sources;
  std::vector<target::TargetId> targets;
  Emit emit = Emit::CodeObject;
  std::string optimisation = "3"; ///< What follows -O.
  bool lineTables = false;
  std::vector<std::string> includeFolders;
  std::vector<std::string> defines; ///< NAME or NAME=VALUE.
  std::vector<std::string> libraries;
  std::vector<std::string> flags; ///< Passed to the compiler as they are, after drywave's own.
  PtxChoice ptx;
  bool sycl = false; ///< C++ is SYCL, and DPC++ compiles and links.
};

/// The compiler or linker rejected the sources. The message holds what it printed.
class BuildFailure : public Error {
public:
  explicit BuildFailure(const std::string& message) : Error(ErrorKind::InvalidInput, message) {}
};

struct Compiled {
  Bytes contents;
  std::string warnings;
  std::vector<std::string> filesRead; ///< Sources, headers and libraries.
};

Compiled compile(const Toolchain& toolchain, const CompileRequest& request);

struct CachedBuild {
  std::string path;     ///< In the user's cache, and named after the first source.
  std::string warnings; ///< Kept with the result, so that they read the same every time.
};

/// Compiles only if the request, the toolchain or a file that the compiler read has changed since the last time.
CachedBuild compileCached(const Toolchain& toolchain, const CompileRequest& request);

} // namespace drywave::toolchain

// A kernel that is run before and after it is rewritten.
#pragma once

#include "rewrite/instrument/instrument.h"
#include "rewrite/results/results.h"
#include "support/test_device.h"

namespace drywave::test {

class Subject {
public:
  static constexpr uint32_t blocks = 2, block = 96, threads = blocks * block, seed = 77;

  explicit Subject(std::string_view target) : gpu(target) {}

  /// One of those in kernels.hip.
  void compile(const std::string& which, std::vector<std::string> flags = {});
  /// Around the body of `kernel(unsigned* out, unsigned seed)`, which has the arguments' address in s[0:1], its block
  /// in s2 before gfx12, and every register. It must end with `storeV1`.
  void assemble(std::string_view body, uint32_t maxThreads = block, unsigned vgprs = 256);
  /// Needs v0 and s[0:1] as they were at the start, and the block in s2.
  static std::string storeV1(bool isGfx12 = false);
  /// Compiles a function `probe`, without HIP's headers.
  object::CodeObject compileProbe(std::string_view source) const;

  const object::CodeObject& code() const { return gpu.module->code(); }
  const target::Target& target() const { return *code().target().target; }
  /// Expects that the static checks find nothing in it.
  void load(Bytes rewritten);
  void instrument(const rewrite::InstrumentOptions& options) { load(rewrite::instrument(code(), options)); }

  std::vector<unsigned> run(std::string_view kernel = "kernel");
  rewrite::ProbeResults results() const { return rewrite::ProbeResults::read(code(), gpu.module->imageAddress()); }

  TestDevice gpu;
  unsigned* out = nullptr; ///< Of the last run.
};

} // namespace drywave::test

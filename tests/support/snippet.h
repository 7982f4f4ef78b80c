#pragma once

#include "engine/jit/tiered_region.h"
#include "lift/region.h"

#include <map>

namespace drywave::test {

/// Machine code in a code object of its own. A jump through ttmp[14:15] follows it, on which registers are stored.
class Snippet {
public:
  static constexpr uint64_t imageAddress = 0x7a00'0000'0000, entry = 0x1000;
  static constexpr uint16_t returnRegister = ir::Register::Ttmp0 + 14;

  /// The snippets of the last few calls are kept, with all that has been lifted of them.
  static std::shared_ptr<Snippet> of(std::string_view assembly, const lift::Machine& machine);

  Snippet(ByteView code, const lift::Machine& machine);

  engine::jit::TieredRegion& regionAt(uint64_t address, uint64_t state);
  /// Adds its mnemonics to `mnemonicsRun`.
  void recordRun();

private:
  lift::Machine machine_;
  size_t size_;
  Bytes file_;
  object::CodeObject code_;
  std::map<std::pair<uint64_t, uint64_t>, engine::jit::TieredRegion> regions_;
  bool recorded_ = false;
};

/// Whether DRYWAVE_TEST_JIT=1 asks for generated code in every test.
bool jitRequested();

} // namespace drywave::test

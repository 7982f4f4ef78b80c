#include "support/snippet.h"

#include "ir/passes.h"
#include "isa/assembler.h"
#include "isa/decoder.h"
#include "support/installation.h"
#include "support/process.h"
#include "support/test_wave.h"

#include <elf.h>

#include <cstdio>

namespace drywave::test {
namespace {

constexpr size_t snippetsKept = 64;

/// Tests leave the user's cache alone.
[[maybe_unused]] const int cacheChosen = setenv("DRYWAVE_CACHE_DIR", (installation::root() + "/test-cache").c_str(), 1);

std::set<std::string> mnemonics;

void record(std::string_view mnemonic) {
  const std::optional<std::string> path = environmentVariable("DRYWAVE_TEST_MNEMONICS");
  if (!mnemonics.emplace(mnemonic).second || !path)
    return;
  if (std::FILE* file = std::fopen(path->c_str(), "ae")) {
    fmt::print(file, "{}\n", mnemonic);
    std::fclose(file);
  }
}

const Bytes& returnInstruction(const target::Target& target) {
  static std::map<const target::Target*, Bytes> encodings;
  Bytes& encoding = encodings[&target];
  if (encoding.empty())
    encoding = isa::assemble("s_setpc_b64 ttmp[14:15]", target, target.defaultWaveSize());
  return encoding;
}

/// The least that a code object needs: one segment, its section, and an empty symbol table.
Bytes wrapInElf(ByteView code, const target::Target& target) {
  constexpr uint8_t hsaOsAbi = 64, codeObjectV5 = 3;
  struct Headers {
    Elf64_Ehdr file;
    Elf64_Phdr segment;
    Elf64_Shdr none, text, symbols;
  };
  const Bytes& tail = returnInstruction(target);
  const uint64_t size = code.size() + tail.size();
  const Headers headers{
      .file = {.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT, hsaOsAbi,
                           codeObjectV5},
               .e_type = ET_DYN,
               .e_machine = EM_AMDGPU,
               .e_phoff = offsetof(Headers, segment),
               .e_shoff = offsetof(Headers, none),
               .e_flags = target.elfMachine,
               .e_phentsize = sizeof(Elf64_Phdr),
               .e_phnum = 1,
               .e_shentsize = sizeof(Elf64_Shdr),
               .e_shnum = 3},
      .segment = {PT_LOAD, PF_R | PF_X, sizeof(Headers), Snippet::entry, Snippet::entry, size, size, 4},
      .text = {0, SHT_PROGBITS, SHF_ALLOC | SHF_EXECINSTR, Snippet::entry, sizeof(Headers), size},
      .symbols = {.sh_type = SHT_SYMTAB, .sh_entsize = sizeof(Elf64_Sym)}};

  const auto* first = reinterpret_cast<const uint8_t*>(&headers);
  Bytes file(first, first + sizeof headers);
  file.insert(file.end(), code.begin(), code.end());
  file.insert(file.end(), tail.begin(), tail.end());
  return file;
}

} // namespace

std::shared_ptr<Snippet> Snippet::of(std::string_view assembly, const lift::Machine& machine) {
  static std::map<std::string, std::shared_ptr<Snippet>> kept;
  const object::KernelDescriptor& descriptor = machine.descriptor;
  std::string key =
      fmt::format("{} {} {} {} {} {} {} {}", machine.target->name, descriptor.waveSize, descriptor.sgprs,
                  descriptor.vgprs, descriptor.accVgprs, static_cast<int>(machine.numerics), machine.eccOff, assembly);
  if (const auto found = kept.find(key); found != kept.end())
    return found->second;
  if (kept.size() == snippetsKept)
    kept.clear();
  auto snippet = std::make_shared<Snippet>(isa::assemble(assembly, *machine.target, descriptor.waveSize), machine);
  return kept[std::move(key)] = std::move(snippet);
}

Snippet::Snippet(ByteView code, const lift::Machine& machine)
    : machine_(machine), size_(code.size()), file_(wrapInElf(code, *machine.target)), code_(file_, nullptr) {}

engine::jit::TieredRegion& Snippet::regionAt(uint64_t address, uint64_t state) {
  auto found = regions_.find({address, state});
  if (found == regions_.end())
    found =
        regions_.try_emplace({address, state}, ir::optimise(lift::liftRegion(code_, machine_, address, state))).first;
  return found->second;
}

void Snippet::recordRun() {
  if (std::exchange(recorded_, true))
    return;
  isa::Decoder decoder(*machine_.target, machine_.descriptor.waveSize);
  for (uint64_t address = entry; address < entry + size_;) {
    const std::optional<isa::Instruction> instruction = decoder.tryDecode(code_.codeAt(address), address);
    if (!instruction)
      return;
    record(instruction->mnemonic);
    if (instruction->partner)
      record(instruction->partner->mnemonic);
    address = instruction->next();
  }
}

const std::set<std::string>& mnemonicsRun() { return mnemonics; }

bool jitRequested() { return environmentVariable("DRYWAVE_TEST_JIT") == "1"; }

} // namespace drywave::test

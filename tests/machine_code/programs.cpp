#include "programs.h"

#include "isa/assembler.h"
#include "object/descriptor.h"
#include "object/functions.h"
#include "support/test_device.h"
#include "toolchain/compile.h"

#include <algorithm>
#include <map>

namespace drywave::test {
namespace {

constexpr uint32_t nop = 0xbf800000;
constexpr unsigned mostInstructions = 24;

Bytes compileKernels(const target::Target& target) {
  return toolchain::compile(toolchain::Toolchain::find(), {.sources = {checkoutFile("tests/machine_code/kernels.hip")},
                                                           .targets = {{&target}},
                                                           .flags = {"-nogpuinc", "-nogpulib"}})
      .contents;
}

std::string forEachQuarter(std::string_view line) {
  std::string lines;
  for (unsigned first = 0; first < tableColumns; first += 4)
    lines += fmt::format(fmt::runtime(line), first, first + 3, 4 * (tableColumns + first));
  return lines;
}

void flipBit(std::span<uint8_t> bytes, Random& random) {
  const uint64_t bit = random() % (8 * bytes.size());
  bytes[bit / 8] ^= 1 << bit % 8;
}

} // namespace

Programs::Programs(const target::Target& target)
    : target_(target), file_(compileKernels(target)), code_(file_, nullptr),
      decoder_(target, target.defaultWaveSize()) {
  std::map<isa::Encoding, std::vector<isa::Instruction>> groups;
  for (const isa::CatalogEntry& entry : isa::catalogOf(target))
    if (entry.purpose == isa::Purpose::Compute)
      groups[entry.sample.encoding].push_back(entry.sample);
  for (auto& [encoding, group] : groups)
    samples_.push_back(std::move(group));

  prologue_ = isa::assemble("s_load_dwordx2 s[40:41], s[0:1], 0\n"
                            "v_and_b32 v40, 63, v0\n"
                            "v_lshlrev_b32 v40, 7, v40\n"
                            "s_load_dwordx16 s[0:15], s[40:41], 0\n"
                            "s_load_dwordx16 s[16:31], s[40:41], 64\n" +
                                forEachQuarter("global_load_dwordx4 v[{}:{}], v40, s[40:41] offset:{}\n"),
                            target, target.defaultWaveSize());
  epilogue_ = isa::assemble("v_mov_b32 v31, s0\n" +
                                forEachQuarter("global_store_dwordx4 v40, v[{}:{}], s[40:41] offset:{}\n") + "s_endpgm",
                            target, target.defaultWaveSize());
}

uint64_t Programs::offsetOf(uint64_t address) const {
  for (const object::Segment& segment : code_.segments())
    if (address - segment.address < segment.contents.size())
      return segment.contents.data() - file_.data() + address - segment.address;
  throw std::logic_error("the address is not in the file");
}

Bytes Programs::randomInstruction(Random& random) {
  const std::vector<isa::Instruction>& group = samples_[random() % samples_.size()];
  const isa::Instruction& sample = group[random() % group.size()];
  const bool mayBeInvalid = random() % 32 == 0;
  for (;;) {
    isa::Words words = sample.words;
    const std::span bytes(reinterpret_cast<uint8_t*>(words.data()), sizeof words);
    for (uint64_t flips = random() % (mayBeInvalid ? 64 : 6); flips != 0; --flips)
      flipBit(bytes.first(sample.size), random);
    if (sample.mnemonic.contains("branch") && sample.encoding == isa::Encoding::Sopp)
      words[0] = (words[0] & 0xffff0000) | static_cast<uint16_t>(random() % 24 - 8);
    if (const std::optional<isa::Instruction> decoded = decoder_.tryDecode(bytes, 0); decoded || mayBeInvalid)
      return {bytes.begin(), bytes.begin() + (decoded ? decoded->size : sample.size)};
  }
}

Program Programs::makeRandom(Random& random) {
  Program program{file_, "room"};
  const object::Kernel& kernel = *code_.findKernel(program.kernel);
  Bytes code = prologue_;
  for (uint64_t left = 1 + random() % mostInstructions; left != 0; --left)
    std::ranges::copy(randomInstruction(random), std::back_inserter(code));
  std::ranges::copy(epilogue_, std::back_inserter(code));
  std::ranges::copy(code, &program.file[offsetOf(kernel.descriptor.entry)]);

  const unsigned vgprs = random() % 4 == 0 ? 48 : 256;
  const object::KernelDescriptor descriptor{.entry = kernel.descriptor.entry,
                                            .ldsBytes = static_cast<uint32_t>(random() % 3 * 1020),
                                            .scratchBytes = static_cast<uint32_t>(random() % 3 * 20),
                                            .kernargBytes = kernel.descriptor.kernargBytes,
                                            .waveSize = kernel.descriptor.waveSize,
                                            .sgprs = 96,
                                            .vgprs = vgprs,
                                            .accVgprs = target_.has(target::Feature::AccVgprs) ? vgprs : 0,
                                            .floatMode = static_cast<uint8_t>(random()),
                                            .ieeeMode = random() % 2 == 0,
                                            .kernargPtr = true,
                                            .userSgprs = 2,
                                            .privateSegment = true};
  object::encodeDescriptor(
      std::span(program.file).subspan(offsetOf(kernel.descriptorAddress)).first<object::descriptorBytes>(),
      kernel.descriptorAddress, descriptor, target_);
  return program;
}

Program Programs::makeDamaged(Random& random) const {
  Program program{file_, "work"};
  std::vector<std::span<uint8_t>> parts;
  for (const object::Function& function : object::functionsOf(code_))
    if (function.name != "room")
      parts.insert(parts.end(), function.kernel != nullptr ? 6 : 1,
                   std::span(&program.file[offsetOf(function.address)], function.code.size()));
  parts.emplace_back(&program.file[offsetOf(code_.findKernel(program.kernel)->descriptorAddress)],
                     object::descriptorBytes);
  for (uint64_t flips = 1 + random() % 6; flips != 0; --flips)
    flipBit(parts[random() % parts.size()], random);
  return program;
}

bool Programs::removeInstruction(Program& program, uint64_t address) {
  const size_t room = code_.codeAt(address).size();
  if (room < sizeof nop)
    return false;
  const std::span code(&program.file[offsetOf(address)], room);
  const std::optional<isa::Instruction> instruction = decoder_.tryDecode(code, address);
  for (size_t offset = 0; offset < (instruction ? instruction->size : sizeof nop); offset += sizeof nop)
    std::memcpy(&code[offset], &nop, sizeof nop);
  return true;
}

} // namespace drywave::test

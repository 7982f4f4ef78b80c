#include "engine/cuda/kernel.h"

#include "engine/cuda/floats.h"
#include "engine/cuda/tensor_cores.h"
#include "engine/lane/matrices.h"
#include "engine/lane/prepare.h"
#include "ir/analysis.h"

#include <cstring>

namespace drywave::engine::cuda {
namespace {

using ir::Input, ir::Op;

void fixInputs(ir::Region& region, ArgumentOffsets offsets, const Settings& settings) {
  const std::pair<Input, uint64_t> known[] = {{Input::QueueAddress, argumentBlockAddress + offsets.queue},
                                              {Input::PacketAddress, argumentBlockAddress + offsets.packet},
                                              {Input::KernargAddress, argumentBlockAddress + offsets.arguments},
                                              {Input::LdsBytes, settings.ldsBytes},
                                              {Input::ScratchBytes, settings.scratchBytes}};
  for (ir::Node& node : region.nodes)
    for (const auto& [input, value] : known)
      if (node.op == Op::Input && node.immediate == std::to_underlying(input)) {
        node.op = Op::Constant;
        node.immediate = value;
      }
}

void refuseWhatNeedsTheHost(const ir::Region& region) {
  for (const ir::Value value : liveNodes(region))
    if (const ir::Node& node = region[value]; node.op == Op::Message)
      throw unsupported("it calls the host, as printf, assert and malloc do");
    else if (node.op == Op::Apply)
      throw unsupported("the instruction at {:#x} needs '{}', which only the CPU has", node.address,
                        region.functions[node.immediate].name);
}

} // namespace

Bytes GeneratedKernel::serialise() const {
  Bytes bytes{static_cast<uint8_t>(guesses.size())};
  const auto* first = reinterpret_cast<const uint8_t*>(guesses.data());
  bytes.insert(bytes.end(), first, first + guesses.size() * sizeof(Guess));
  bytes.insert(bytes.end(), ptx.begin(), ptx.end());
  return bytes;
}

GeneratedKernel GeneratedKernel::deserialise(ByteView bytes) {
  GeneratedKernel kernel{std::vector<Guess>(bytes.front()), {}};
  const size_t tableBytes = kernel.guesses.size() * sizeof(Guess);
  std::copy_n(bytes.data() + 1, tableBytes, reinterpret_cast<uint8_t*>(kernel.guesses.data()));
  kernel.ptx = asText(bytes.subspan(1 + tableBytes));
  return kernel;
}

ir::Region prepareKernel(ir::Region program, ArgumentOffsets offsets, const Settings& settings) {
  fixInputs(program, offsets, settings);
  auto matrices = [&](ir::Region region) {
    return settings.sm >= 80 ? fitToTensorCores(std::move(region)) : lane::retileMatrices(std::move(region), {});
  };
  auto isNative = [&](const ir::Node& node) { return isNativeFloat(node, settings.approximates != 0); };
  ir::Region prepared = lane::prepare(std::move(program), {isNative, matrices});
  refuseWhatNeedsTheHost(prepared);
  prepared.functions.clear();
  return prepared;
}

} // namespace drywave::engine::cuda

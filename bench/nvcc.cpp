#include "bench/nvcc.h"

#include "engine/cuda/card.h"
#include "support/error.h"
#include "support/file.h"
#include "support/process.h"

namespace drywave::bench {
namespace {

using engine::cuda::Card;

/// Respells the keywords. Macros cannot, since CUDA's own expand to some of these words.
std::string asCuda(std::string source) {
  constexpr auto spellings = std::to_array<std::pair<std::string_view, std::string_view>>({
      {"kernel void", "extern \"C\" __global__ void"},
      {"global ", ""},
      {"local ", "__shared__ "},
      {"restrict ", "__restrict__ "},
      {"(float4)(", "make_float4("},
  });
  for (const auto& [openCl, cuda] : spellings)
    for (size_t at = 0; (at = source.find(openCl, at)) != std::string::npos; at += cuda.size())
      source.replace(at, openCl.size(), cuda);
  return source;
}

class NvccKernel : public Contestant {
public:
  NvccKernel(const Workload& workload, std::shared_ptr<const Card::Function> function)
      : workload_(workload), function_(std::move(function)), buffers_(workload.arguments.size()) {
    for (size_t index = 0; index < buffers_.size(); ++index) {
      const auto& [kind, bytes] = workload.arguments[index];
      if (kind == Argument::Kind::Value) {
        parameters_.push_back(const_cast<uint8_t*>(bytes.data()));
        continue;
      }
      buffers_[index] = card_.allocate(bytes.size());
      card_.upload(buffers_[index], bytes.data(), bytes.size());
      parameters_.push_back(&buffers_[index]);
      if (kind == Argument::Kind::Output)
        output_ = index;
    }
  }
  NvccKernel(const NvccKernel&) = delete;
  NvccKernel& operator=(const NvccKernel&) = delete;
  ~NvccKernel() override {
    for (const uint64_t buffer : buffers_)
      if (buffer != 0)
        card_.free(buffer);
  }

  std::string name() const override { return workload_.source + " by nvcc"; }
  void resetOutput() override { card_.upload(buffers_[output_], initialOutput().data(), initialOutput().size()); }
  void run() override { time(); }
  double time() override {
    const Dim3 grid = workload_.grid, block = workload_.block;
    return card_.run(*function_, {grid.x, grid.y, grid.z}, {block.x, block.y, block.z}, parameters_.data(), [] {});
  }
  bool isCorrect() override {
    Bytes result(initialOutput().size());
    card_.download(result.data(), buffers_[output_], result.size());
    return workload_.isCorrect(result.data());
  }

private:
  const Bytes& initialOutput() const { return workload_.arguments[output_].bytes; }

  Card& card_ = Card::get();
  const Workload& workload_;
  std::shared_ptr<const Card::Function> function_;
  std::vector<uint64_t> buffers_; ///< For each argument. Zero for a value.
  std::vector<void*> parameters_;
  size_t output_ = 0;
};

} // namespace

Nvcc::Nvcc(std::span<const NamedWorkload> kernels) {
  const std::string banner = outputOf({{"nvcc", "--version"}});
  const size_t release = banner.find("release");
  version_ = "nvcc " + banner.substr(release, banner.find('\n', release) - release);

  std::string source = readTextFile(projectFile("bench/kernels/opencl.cuh"));
  for (const NamedWorkload& kernel : kernels)
    source += fmt::format("namespace opencl::{}_source {{\n{}}}\n", kernel.name,
                          asCuda(readTextFile(projectFile(fmt::format("bench/kernels/{}.cl", kernel.name)))));
  const TemporaryFolder folder;
  writeFile(folder / "kernels.cu", source);
  outputOf({.arguments = {"nvcc", "-O3", fmt::format("-arch=sm_{}", Card::get().sm()), "-fatbin", "kernels.cu"},
            .workingFolder = folder.path()});
  fatbin_ = readTextFile(folder / "kernels.fatbin");
}

std::unique_ptr<Contestant> Nvcc::prepare(std::string_view kernel, const Workload& workload) const {
  return std::make_unique<NvccKernel>(workload, Card::get().load(fatbin_, 0, std::string(kernel)));
}

} // namespace drywave::bench

#include "device/cuda_runner.h"

#include "device/progress.h"
#include "engine/jit/cache.h"
#include "engine/jit/generator.h"
#include "ir/passes.h"
#include "ir/serialise.h"
#include "support/bits.h"

#include <algorithm>
#include <cstring>

namespace drywave::device {
namespace {

using namespace engine::cuda;
using ir::Input;

/// A grid is launched in pieces, which CUDA's limits allow and between which a timeout is noticed.
constexpr uint64_t largestPiece = 1 << 24, longestSide = 65535;

template <typename T>
ByteView bytesOf(const T& object) {
  static_assert(std::has_unique_object_representations_v<T>);
  return {reinterpret_cast<const uint8_t*>(&object), sizeof object};
}

/// The queue comes first in the block, which is a page long at least.
const uint64_t* argumentBlockOf(const Dispatch& dispatch) {
  return reinterpret_cast<const uint64_t*>(dispatch.input(Input::QueueAddress));
}

ArgumentOffsets argumentOffsetsOf(const Dispatch& dispatch) {
  const uint64_t start = dispatch.input(Input::QueueAddress);
  return {0, dispatch.input(Input::PacketAddress) - start, dispatch.input(Input::KernargAddress) - start};
}

GeneratedKernel generate(const ir::Region& region, const Settings& settings, Statistics& statistics) {
  const auto request = engine::jit::makeCudaRequest(ir::serialiseWhole(region), bytesOf(settings));
  const std::optional<Bytes> cached = engine::jit::Cache::open().load(request.key);
  GeneratedKernel kernel = GeneratedKernel::deserialise(cached ? *cached : engine::jit::generate(request).get());
  count(cached ? engine::jit::Origin::Cache : engine::jit::Origin::Generator, statistics);
  if (ir::isPrinted("ptx"))
    fmt::print(stderr, "{}", kernel.ptx);
  return kernel;
}

} // namespace

/// One launch, from its first piece to its last or to a halt.
class CudaRunner::Run {
public:
  Run(CudaRunner& runner, const Dispatch& dispatch, Statistics& statistics, const std::function<bool()>& isInterrupted)
      : runner_(runner), dispatch_(dispatch), statistics_(statistics), isInterrupted_(isInterrupted),
        parameters_{runner.control_, dispatch.input(Input::ImageAddress), dispatch.input(Input::DispatchId)} {
    std::copy_n(argumentBlockOf(dispatch), argumentWords, parameters_.arguments.begin());
  }

  std::optional<Halt> halt;

  /// Runs the workgroups that are partial along these axes.
  void runShape(unsigned axes, const CudaKernel& kernel) {
    const Dispatch::Shape& shape = dispatch_.shapes[axes];
    std::ranges::transform(kernel.guesses, parameters_.answers.begin(), [&](Guess guess) { return answer(guess); });
    for (const uint64_t index : dispatch_.launch.sample)
      if (const Dim3 id = Dispatch::positionIn(dispatch_.grid, index); &dispatch_.shapeAt(id) == &shape)
        runBox(kernel, shape, {id.x, id.y, id.z}, {1, 1, 1});
    if (!dispatch_.launch.sample.empty())
      return;
    Triple first{}, size{dispatch_.wholeBlocks.x, dispatch_.wholeBlocks.y, dispatch_.wholeBlocks.z};
    for (unsigned axis = 0; axis < size.size(); ++axis)
      if ((axes >> axis & 1) != 0)
        first[axis] = std::exchange(size[axis], 1);
    runBox(kernel, shape, first, size);
  }

private:
  using Triple = std::array<uint32_t, 3>;

  Answer answer(Guess guess) const {
    const Window* window =
        runner_.windowAround(guess.word == Guess::image ? parameters_.image : parameters_.arguments[guess.word]);
    if (window == nullptr)
      return {};
    const uint64_t begin = guess.writes != 0 ? window->writeBegin : window->begin;
    const uint64_t end = guess.writes != 0 ? window->writeEnd : window->readEnd;
    return end - begin < guess.bytes
               ? Answer{}
               : Answer{window->shift, begin + window->shift, end - guess.bytes + 1 + window->shift};
  }

  void runBox(const CudaKernel& kernel, const Dispatch::Shape& shape, Triple first, Triple size) {
    // A piece takes several rows or planes only if it takes them whole, so that workgroups start in order.
    Triple step{};
    uint64_t room = largestPiece;
    for (unsigned axis = 0; axis < step.size(); ++axis) {
      step[axis] = std::min<uint64_t>({size[axis], room, axis == 0 ? room : longestSide});
      room = step[axis] == size[axis] ? room / step[axis] : 1;
    }
    for (uint64_t z = 0; z < size[2] && !halt; z += step[2])
      for (uint64_t y = 0; y < size[1] && !halt; y += step[1])
        for (uint64_t x = 0; x < size[0] && !halt; x += step[0]) {
          auto side = [&](unsigned axis, uint64_t at) {
            return static_cast<uint32_t>(std::min<uint64_t>(step[axis], size[axis] - at));
          };
          parameters_.firstWorkgroup = {first[0] + x, first[1] + y, first[2] + z};
          runPiece(kernel, shape, {side(0, x), side(1, y), side(2, z)});
        }
  }

  void runPiece(const CudaKernel& kernel, const Dispatch::Shape& shape, Triple grid) {
    watch();
    if (cause_) {
      halt = {*cause_, indexOf({}), 0, dispatch_.launch.kernel->descriptor.entry};
      return runner_.resetControl();
    }
    Card& card = runner_.card_;
    void* parameter = &parameters_;
    statistics_.seconds +=
        card.run(*kernel.function, grid, {shape.waves * warpSize, 1, 1}, &parameter, [&] { watch(); });
    const uint64_t workgroups = uint64_t{grid[0]} * grid[1] * grid[2];
    statistics_.workgroups += workgroups;
    statistics_.waves += workgroups * shape.waves;

    Control control;
    card.download(&control, runner_.control_, sizeof control);
    if (control.claimed != 0)
      halt = haltOf(control, kernel.region);
    if (control.halting != 0)
      runner_.resetControl();
  }

  /// Asks the kernel to halt when it is time to.
  void watch() {
    const double timeout = runner_.options_.timeoutSeconds;
    const bool late = timeout > 0 && Seconds(Clock::now() - start_).count() > timeout;
    if (cause_ || !(late || isInterrupted_()))
      return;
    cause_ = late ? Fault::Cause::Timeout : Fault::Cause::Interrupt;
    const uint32_t halting = 1;
    runner_.card_.upload(runner_.control_ + offsetof(Control, halting), &halting, sizeof halting);
  }

  uint64_t indexOf(Triple block) const {
    auto along = [&](unsigned axis) { return parameters_.firstWorkgroup[axis] + block[axis]; };
    const uint64_t index = along(0) + dispatch_.grid.x * (along(1) + dispatch_.grid.y * along(2));
    const std::vector<uint64_t>& sample = dispatch_.launch.sample;
    return sample.empty() ? index : std::ranges::find(sample, index) - sample.begin();
  }

  Halt haltOf(const Control& control, const ir::Region& region) const {
    const Site site = control.site;
    const ir::Node& node = region[site.node];
    Halt found{Fault::Cause::Access, indexOf(control.block), control.thread / warpSize, node.address};
    if (site.reason == Site::Reason::Halted) {
      found.cause = cause_.value_or(Fault::Cause::Interrupt);
    } else if (site.reason == Site::Reason::Stopped) {
      found.cause = Fault::Cause::Instruction;
      found.stop.error = &region.errors[node.immediate];
    } else {
      found.stop = {.space = site.space,
                    .write = node.op != ir::Op::Load,
                    .misaligned = site.reason == Site::Reason::Misaligned,
                    .lane = control.thread % warpSize + site.lane * warpSize,
                    .bytes = node.as<ir::Access>().bytes,
                    .address = control.address};
      found.scratch = argumentBlockAddress / 2 * 3; // Scratch has no address here, so no other is to be taken for it.
    }
    return found;
  }

  CudaRunner& runner_;
  const Dispatch& dispatch_;
  Statistics& statistics_;
  const std::function<bool()>& isInterrupted_;
  Parameters parameters_;
  TimePoint start_ = Clock::now();
  std::optional<Fault::Cause> cause_;
};

CudaRunner::CudaRunner(const Options& options, const Memory& memory) : options_(options), memory_(memory) {}

CudaRunner::~CudaRunner() {
  if (control_ != 0)
    card_.free(control_);
}

CudaRunner::Outcome CudaRunner::run(const Dispatch& dispatch, Statistics& statistics,
                                    const std::function<bool()>& isInterrupted) {
  if (dispatch.code.observer() != nullptr || dispatch.seed)
    return {"a tool watches it"};
  if (dispatch.launch.cooperative)
    return {"it is a cooperative launch"};
  std::vector<std::pair<unsigned, const CudaKernel*>> kernels;
  try {
    openWindows(dispatch.input(Input::QueueAddress));
  } catch (const Error& error) {
    return {error.what()};
  }
  for (unsigned axes = 0; axes < dispatch.shapes.size(); ++axes)
    if (dispatch.shapes[axes].waves != 0) {
      const CudaKernel& kernel = kernelFor(dispatch, dispatch.shapes[axes], statistics);
      if (!kernel.function)
        return {kernel.refusal};
      kernels.emplace_back(axes, &kernel);
    }

  statistics.launches = statistics.cudaLaunches = 1;
  Run run(*this, dispatch, statistics, isInterrupted);
  for (const auto& [axes, kernel] : kernels)
    run.runShape(axes, *kernel);
  return {{}, run.halt};
}

Settings CudaRunner::settingsFor(const Dispatch& dispatch, const Dispatch::Shape& shape) const {
  Settings settings{.sm = card_.sm(),
                    .waves = shape.waves,
                    .ldsBytes = static_cast<uint32_t>(dispatch.input(Input::LdsBytes)),
                    .scratchBytes = static_cast<uint32_t>(dispatch.input(Input::ScratchBytes)),
                    .approximates = options_.numerics == lift::Numerics::Fast,
                    .checksBounds = !options_.uncheckedBounds};
  const uint64_t first = argumentOffsetsOf(dispatch).arguments;
  for (uint64_t word = first / 8; word < argumentWords && 8 * word - first < dispatch.launch.arguments.size(); ++word)
    settings.pointers[word] = windowAround(argumentBlockOf(dispatch)[word]) != nullptr;
  // These may be null in one launch and not in the next, which should not make it another kernel.
  for (const object::KernelArgument& argument : dispatch.launch.kernel->arguments)
    if (const uint64_t word = (first + argument.offset) / 8; argument.kind == "global_buffer" && word < argumentWords)
      settings.pointers[word] = true;
  return settings;
}

const CudaKernel& CudaRunner::kernelFor(const Dispatch& dispatch, const Dispatch::Shape& shape,
                                        Statistics& statistics) {
  const Settings settings = settingsFor(dispatch, shape);
  const Dim3 block = shape.block;
  const std::string key = fmt::format("cuda {} {} {} {}", block.x, block.y, block.z, asText(bytesOf(settings)));
  std::shared_ptr<const CudaKernel>& known = dispatch.code.cudaKernels[key];
  if (known)
    return *known;

  CudaKernel kernel;
  try {
    if (settings.ldsBytes > card_.maxSharedBytes())
      throw unsupported("it needs {} bytes of LDS, and the {} has {}", settings.ldsBytes, card_.name(),
                        card_.maxSharedBytes());
    kernel.region = dispatch.code.program(key, block, statistics, [&](ir::Region lifted) {
      return prepareKernel(std::move(lifted), argumentOffsetsOf(dispatch), settings);
    });
    GeneratedKernel generated = generate(kernel.region, settings, statistics);
    kernel.guesses = std::move(generated.guesses);
    kernel.function = card_.load(generated.ptx, settings.ldsBytes);
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::Unsupported)
      throw;
    kernel.refusal = error.what();
  }
  known = std::make_shared<CudaKernel>(std::move(kernel));
  return *known;
}

void CudaRunner::openWindows(uint64_t argumentBlock) {
  const auto frozen = residence_.freeze();
  const std::array key{residence_.version(), memory_.generation(), memory_.allocationsMade(), argumentBlock};
  if (key == windowsKey_)
    return;
  windows_.clear();
  windowsKey_ = {};
  Window alias;
  for (const Allocation& allocation : memory_.allocations()) {
    // The runtime's writable memory is the CPU's scratch, and what only kernels that call the host use.
    if (allocation.size == 0 || (allocation.kind == MemoryKind::Runtime && allocation.writable))
      continue;
    const bool mayMove = memory_.reserves(allocation.address) &&
                         (allocation.kind == MemoryKind::Device || allocation.kind == MemoryKind::Image);
    const uint64_t onCard = residence_.admit(allocation.address, allocation.size, mayMove);
    const engine::Window writable = memory_.writableSpan(allocation.address);
    windows_.push_back({allocation.address, memory_.findWindow(allocation.address, false).end, writable.begin,
                        writable.end, onCard - allocation.address});
    if (allocation.address == argumentBlock)
      alias = {argumentBlockAddress, argumentBlockAddress + allocation.size, 0, 0, onCard - argumentBlockAddress};
  }
  windows_.push_back(alias);

  if (windows_.size() > windowRoom_) {
    const uint64_t larger = card_.allocate(sizeof(Control) + 2 * windows_.size() * sizeof(Window));
    if (const uint64_t old = std::exchange(control_, larger); old != 0)
      card_.free(old);
    windowRoom_ = 2 * windows_.size();
  }
  card_.upload(control_ + sizeof(Control), windows_.data(), windows_.size() * sizeof(Window));
  resetControl();
  windowsKey_ = key;
}

const Window* CudaRunner::windowAround(uint64_t address) const {
  const auto next = std::ranges::upper_bound(windows_, address, {}, &Window::begin);
  return next != windows_.begin() && address <= std::prev(next)->readEnd ? &*std::prev(next) : nullptr;
}

void CudaRunner::resetControl() {
  const Control control{.windows = control_ + sizeof(Control), .windowCount = windows_.size()};
  card_.upload(control_, &control, sizeof control);
}

} // namespace drywave::device

#include "device/device.h"

#include "device/cuda_runner.h"
#include "device/host_machine.h"
#include "device/worker.h"

#include <pthread.h>

#include <algorithm>
#include <thread>

namespace drywave::device {
namespace {

/// In all devices, for `interruptLaunches`.
std::atomic<unsigned> launchesRunning = 0;
[[maybe_unused]] const int resetInChild = pthread_atfork(nullptr, nullptr, [] { launchesRunning = 0; });

Options resolved(Options options) {
  options.target = options.target.asDevice();
  if (options.scheduleSeed)
    options.threads = 1;
  if (options.threads == 0)
    options.threads = hostCores();
  if (options.memoryBytes == 0)
    options.memoryBytes = std::min(uint64_t{options.target->product.memoryGiB} << 30, hostMemoryBytes());
  if (options.engine != Engine::Interpreter && std::getenv("DRYWAVE_CPU") != nullptr)
    engine::jit::targetCpu(); // A wrong name is an error now, and not a silent stay in the interpreter later.
  return options;
}

} // namespace

/// The launches that are running, what is known of those that have ended, and the workers that they left.
class Device::Launches {
public:
  Launches(const Options& options, Memory& memory) : options_(options), memory_(memory) {}

  /// One launch's place in the books.
  class Running {
  public:
    explicit Running(Launches& launches)
        : worker(launches.takeWorker()),
          execution(std::make_shared<Execution>(launches.options_, [&launches](Execution& e) { launches.help(e); })),
          launches_(launches) {
      const std::lock_guard lock(launches.mutex_);
      launches.running_.emplace_back(forkGeneration(), execution);
      id = launches.begun_++;
      ++launchesRunning;
    }
    Running(const Running&) = delete;
    Running& operator=(const Running&) = delete;
    ~Running() {
      --launchesRunning;
      const std::lock_guard lock(launches_.mutex_);
      std::erase(launches_.running_, Entry(forkGeneration(), execution));
      launches_.workers_.push_back(std::move(worker));
      launches_.totals_ += statistics;
    }

    std::unique_ptr<Worker> worker;
    std::shared_ptr<Execution> execution;
    uint64_t id = 0;
    Statistics statistics;

  private:
    Launches& launches_;
  };

  Statistics totals() {
    const std::lock_guard lock(mutex_);
    return totals_;
  }

  void cancelAll() {
    std::unique_lock lock(mutex_);
    // The launches of a parent are in its child's books too, but no thread there will end them.
    std::erase_if(running_, [](const Entry& entry) { return entry.first != forkGeneration(); });
    const std::vector<Entry> cancelled = running_;
    for (const auto& [generation, execution] : cancelled)
      execution->cancel();
    while (std::ranges::find_first_of(running_, cancelled) != running_.end()) {
      lock.unlock();
      std::this_thread::sleep_for(std::chrono::microseconds(200));
      lock.lock();
    }
  }

private:
  using Entry = std::pair<unsigned, std::shared_ptr<Execution>>;

  std::unique_ptr<Worker> takeWorker() {
    const std::lock_guard lock(mutex_);
    if (workers_.empty())
      return std::make_unique<Worker>(memory_, options_.engine == Engine::Cuda ? Engine::Auto : options_.engine);
    std::unique_ptr<Worker> worker = std::move(workers_.back());
    workers_.pop_back();
    return worker;
  }

  void help(Execution& execution) {
    const DefaultFloatEnvironment environment;
    std::unique_ptr<Worker> worker = takeWorker();
    const Statistics statistics = worker->work(execution);
    {
      const std::lock_guard lock(mutex_);
      workers_.push_back(std::move(worker));
    }
    execution.leave(statistics); // From here on the device may be gone.
  }

  const Options& options_;
  Memory& memory_;
  ForkSafeMutex mutex_;
  std::vector<Entry> running_;
  std::vector<std::unique_ptr<Worker>> workers_;
  uint64_t begun_ = 0;
  Statistics totals_;
};

Device::Device(Options options)
    : options_(resolved(options)), memory_(options_.memoryBytes),
      launches_(std::make_unique<Launches>(options_, memory_)),
      cuda_(options_.engine == Engine::Cuda ? std::make_unique<CudaRunner>(options_, memory_) : nullptr) {}

Device::~Device() = default;

void Device::attach(Observer& observer, std::optional<uint64_t> scheduleSeed) {
  observer_ = &observer;
  options_.scheduleSeed = scheduleSeed;
  options_ = resolved(options_);
}

Statistics Device::run(const Launch& launch) {
  validate(launch);
  const DefaultFloatEnvironment environment;
  Launches::Running running(*launches_);
  Execution& execution = *running.execution;

  const Memory::Stay turn = cuda_ ? Memory::Stay(Residence::get().turn) : Memory::Stay();
  Dispatch dispatch(launch, running.worker->kernarg(), running.id);
  if (cuda_) {
    const auto [refusal, halt] = cuda_->run(dispatch, running.statistics, [&] { return execution.interrupted(); });
    if (halt)
      throw KernelFault(diagnose(*halt, dispatch, memory_, options_));
    if (refusal.empty())
      return running.statistics;
    if (options_.showNotices && !std::exchange(dispatch.code.hasBeenLeftToCpu, true))
      fmt::print(stderr, "drywave: kernel {} runs on the CPU, because {}\n", object::demangle(launch.kernel->name),
                 refusal);
    Memory::bringAllHome();
  }

  dispatch.prepareForCpu(running.statistics);
  execution.begin(dispatch);
  do
    execution.leave(running.worker->work(execution));
  while (!execution.finish());
  running.statistics += execution.statistics();

  if (execution.failure())
    std::rethrow_exception(execution.failure());
  if (execution.halt())
    throw KernelFault(diagnose(*execution.halt(), dispatch, memory_, options_));
  return running.statistics;
}

Statistics Device::statistics() const { return launches_->totals(); }

void Device::cancelLaunches() { launches_->cancelAll(); }

bool interruptLaunches() {
  if (launchesRunning == 0)
    return false;
  ++Execution::interruptions;
  return true;
}

} // namespace drywave::device

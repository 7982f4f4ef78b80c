#include "support/test_wave.h"

#include "device/buffers.h"
#include "support/snippet.h"

#include <algorithm>

namespace drywave::test {
namespace {

using engine::Status;
using ir::Register;
using target::Feature;

constexpr uint64_t memoryCapacity = uint64_t{1} << 32;
constexpr uint32_t keepDenormals = 0xf0, dx10ClampAndIeee = 0x300;
constexpr uint64_t returnAddress = Snippet::imageAddress;
constexpr int32_t budget = 1 << 20;
constexpr unsigned maxRuns = 1 << 16, maxPreemptions = 64;

uint64_t pairOf(uint64_t low, uint64_t high) { return low | high << 32; }

} // namespace

/// One run on one engine. It works on the TestWave's state in place.
class TestWave::Run : engine::Host {
public:
  Run(TestWave& state, Snippet& snippet, bool compiled) : state_(state), snippet_(snippet), compiled_(compiled) {
    using enum ir::Input;
    wave_.input(ImageAddress) = Snippet::imageAddress;
    wave_.input(ScratchAddress) = state.scratchAddress();
    wave_.input(ScratchBytes) = state.scratchBytes_;
    wave_.input(LdsBytes) = state.lds.size();
    wave_.lds = lds_.reserve(state.lds.size());
    wave_.vectors = reinterpret_cast<uint32_t*>(state.vectors_.data());
    wave_.scalars = scalars_.data();
    wave_.workgroup = &workgroup_;
    wave_.host = this;
    wave_.windows = &windows_;
    std::ranges::copy(state.lds, wave_.lds);
    loadScalars();
    state.messages.clear();
  }

  /// Returns why the wave stopped, if it did.
  std::optional<Error> toEnd() {
    const std::optional<Error> error = loop();
    std::copy_n(wave_.lds, state_.lds.size(), state_.lds.begin());
    storeScalars();
    state_.stop = wave_.stop;
    state_.stop.error = nullptr;
    return error;
  }

private:
  std::optional<Error> loop() {
    enter(Snippet::entry);
    for (unsigned runs = 0, preemptions = 0; runs < maxRuns && preemptions < maxPreemptions; ++runs) {
      wave_.budget = budget;
      const Status status =
          compiled_ ? region_->entry()(&wave_, region_->plan().calls.data()) : region_->interpret(wave_);
      state_.ended = status == Status::Ended;
      if (state_.ended || (status == Status::Exited && wave_.target == returnAddress))
        return std::nullopt;
      if (status == Status::Stopped)
        return wave_.stop.error != nullptr ? *wave_.stop.error : badAccess();
      if (status == Status::Exited)
        enter(wave_.target - Snippet::imageAddress);
      preemptions += status == Status::Preempted ? 1 : 0;
    }
    return Error(ErrorKind::KernelFault, "the snippet does not end");
  }

  void enter(uint64_t address) {
    region_ = &snippet_.regionAt(address, scalars_[Register::State]);
    if (compiled_ && region_->entry() == nullptr)
      region_->compileNow([] { return false; });
    // An engine must not count on what a frame holds at first.
    wave_.frame = frame_.reserve(region_->plan().frameBytes);
    std::memset(wave_.frame, 0xa5, region_->plan().frameBytes);
    wave_.resume = 0;
  }

  Error badAccess() const {
    const engine::Stop& stop = wave_.stop;
    return {ErrorKind::KernelFault,
            fmt::format("lane {} made a {} {} of {} bytes at {:#x}", stop.lane, stop.misaligned ? "misaligned" : "bad",
                        stop.write ? "write" : "read", stop.bytes, stop.address)};
  }

  void setPair(unsigned first, uint64_t value) {
    scalars_[first] = static_cast<uint32_t>(value);
    scalars_[first + 1] = value >> 32;
  }

  void loadScalars() {
    std::ranges::copy(state_.s, scalars_.begin());
    std::ranges::copy(state_.ttmp, scalars_.begin() + Register::Ttmp0);
    setPair(Snippet::returnRegister, returnAddress);
    setPair(Register::VccLow, state_.vcc);
    setPair(Register::FlatScratchLow, state_.flatScratch);
    scalars_[Register::M0] = state_.m0;
    scalars_[Register::Scc] = state_.scc ? 1 : 0;
    scalars_[Register::Exec] = state_.exec & ~uint64_t{0} >> (64 - state_.waveSize());
    scalars_[Register::State] = state_.mode;
  }

  void storeScalars() {
    std::copy_n(scalars_.begin(), state_.s.size(), state_.s.begin());
    std::copy_n(scalars_.begin() + Register::Ttmp0, Snippet::returnRegister - Register::Ttmp0, state_.ttmp.begin());
    state_.vcc = pairOf(scalars_[Register::VccLow], scalars_[Register::VccHigh]);
    state_.flatScratch = pairOf(scalars_[Register::FlatScratchLow], scalars_[Register::FlatScratchHigh]);
    state_.m0 = scalars_[Register::M0];
    state_.scc = scalars_[Register::Scc] != 0;
    state_.exec = scalars_[Register::Exec];
    state_.mode = scalars_[Register::State];
  }

  engine::Window findWindow(uint64_t address, bool write) override { return state_.memory_.findWindow(address, write); }
  void receive(uint32_t message, uint32_t payload) override { state_.messages.emplace_back(message, payload); }

  TestWave& state_;
  Snippet& snippet_;
  bool compiled_;
  engine::jit::TieredRegion* region_ = nullptr;
  engine::Wave wave_;
  engine::Workgroup workgroup_;
  engine::WindowCache windows_;
  std::array<uint64_t, Register::ScalarCount> scalars_{};
  device::HostBuffer frame_, lds_;
};

/// A copy of everything that a run can change.
class TestWave::Snapshot {
public:
  explicit Snapshot(TestWave& wave) {
    const auto add = [&](std::string name, auto* data, size_t count) {
      const std::span bytes(reinterpret_cast<uint8_t*>(data), count * sizeof *data);
      parts_.push_back({std::move(name), bytes, {bytes.begin(), bytes.end()}});
    };
    add("SGPRs", wave.s.data(), wave.s.size());
    add("trap temporaries", wave.ttmp.data(), wave.ttmp.size());
    add("EXEC", &wave.exec, 1);
    add("VCC", &wave.vcc, 1);
    add("FLAT_SCRATCH", &wave.flatScratch, 1);
    add("SCC", &wave.scc, 1);
    add("M0", &wave.m0, 1);
    add("MODE", &wave.mode, 1);
    add("vector registers", wave.vectors_.data(), wave.vectors_.size());
    add("LDS", wave.lds.data(), wave.lds.size());
    for (const device::Allocation& each : wave.memory_.allocations())
      if (each.writable)
        add(fmt::format("allocation {}", each.serial), static_cast<uint8_t*>(each.pointer()), each.size);
  }

  void restore() const {
    for (const Part& part : parts_)
      std::ranges::copy(part.saved, part.live.begin());
  }

  /// Empty when nothing has changed since.
  std::string firstDifference() const {
    for (const Part& part : parts_) {
      if (part.saved.empty() || std::memcmp(part.saved.data(), part.live.data(), part.saved.size()) == 0)
        continue;
      const size_t dword = (std::ranges::mismatch(part.saved, part.live).in1 - part.saved.begin()) / 4;
      const auto valueIn = [&](ByteView bytes) {
        uint32_t value = 0;
        std::memcpy(&value, &bytes[4 * dword], std::min<size_t>(4, bytes.size() - 4 * dword));
        return value;
      };
      return fmt::format("{}, dword {}: {:#x} against {:#x}", part.name, dword, valueIn(part.saved),
                         valueIn(part.live));
    }
    return {};
  }

private:
  struct Part {
    std::string name;
    std::span<uint8_t> live;
    Bytes saved;
  };
  std::vector<Part> parts_;
};

TestWave::TestWave(std::string_view targetName, unsigned waveSize) : memory_(memoryCapacity) {
  const target::TargetId device = target::TargetId::parse(targetName).asDevice();
  machine.target = device.target;
  machine.eccOff = device.sramEcc == target::Setting::Off;
  object::KernelDescriptor& descriptor = machine.descriptor;
  descriptor.waveSize = waveSize != 0 ? waveSize : target().defaultWaveSize();
  descriptor.sgprs = s.size();
  descriptor.accVgprs = target().has(Feature::AccVgprs) ? 256 : 0;
  descriptor.vgprs = target().has(Feature::AccVgprs) ? 256 : target().resources.maxVgprs;
  vectors_.resize(machine.vectorRegisters() * descriptor.waveSize * sizeof(uint32_t) / sizeof(Line));
  exec = ~uint64_t{0} >> (64 - descriptor.waveSize);
  mode = keepDenormals | (target().generation < target::Generation::Gfx12 ? dx10ClampAndIeee : 0);
}

TestWave::~TestWave() = default;

void TestWave::run(std::string_view assembly, Engines engines) { run(*Snippet::of(assembly, machine), engines); }

void TestWave::runCode(ByteView code, Engines engines) {
  Snippet snippet(code, machine);
  run(snippet, engines);
}

std::optional<Error> TestWave::tryRun(std::string_view assembly, Engines engines) try {
  run(assembly, engines);
  return std::nullopt;
} catch (const Error& error) {
  return error;
}

void TestWave::run(Snippet& snippet, Engines engines) {
  const bool both = engines == Engines::Both || (engines == Engines::Default && jitRequested());
  if (const std::optional<Error> error = both ? runBoth(snippet) : Run(*this, snippet, engines == Engines::Jit).toEnd())
    throw Error(*error);
  snippet.recordRun();
}

std::optional<Error> TestWave::runBoth(Snippet& snippet) {
  const Snapshot before(*this);
  const std::optional<Error> expected = Run(*this, snippet, false).toEnd();
  const Snapshot interpreted(*this);
  before.restore();
  const std::optional<Error> error = Run(*this, snippet, true).toEnd();

  const auto outcome = [](const std::optional<Error>& stop) { return std::string(stop ? stop->what() : "no error"); };
  const std::string difference = outcome(expected) != outcome(error) ? outcome(expected) + " against " + outcome(error)
                                 : error                             ? ""
                                                                     : interpreted.firstDifference();
  if (!difference.empty())
    throw std::logic_error("the interpreter and generated code disagree: " + difference);
  return error;
}

std::span<uint32_t> TestWave::v(unsigned number) {
  if (size_t{number + 1} * waveSize() * sizeof(uint32_t) > vectors_.size() * sizeof(Line))
    throw std::out_of_range("the wave has no such vector register");
  return {reinterpret_cast<uint32_t*>(vectors_.data()) + size_t{number} * waveSize(), waveSize()};
}

std::span<uint32_t> TestWave::a(unsigned number) { return v(machine.descriptor.vgprs + number); }

void TestWave::setV(unsigned number, const std::function<uint32_t(unsigned)>& value) {
  for (unsigned lane = 0; uint32_t& element : v(number))
    element = value(lane++);
}

void TestWave::setV64(unsigned number, const std::function<uint64_t(unsigned)>& value) {
  for (unsigned lane = 0; lane < waveSize(); ++lane) {
    const uint64_t bits = value(lane);
    v(number)[lane] = static_cast<uint32_t>(bits);
    v(number + 1)[lane] = bits >> 32;
  }
}

uint64_t TestWave::v64(unsigned number, unsigned lane) { return pairOf(v(number)[lane], v(number + 1)[lane]); }

void TestWave::setS64(unsigned number, uint64_t value) {
  s.at(number) = static_cast<uint32_t>(value);
  s.at(number + 1) = value >> 32;
}

uint64_t TestWave::s64(unsigned number) const { return pairOf(s.at(number), s.at(number + 1)); }

uint64_t TestWave::allocate(uint64_t bytes) { return reinterpret_cast<uint64_t>(memory_.allocate(bytes)); }

void TestWave::setScratchBytes(uint32_t bytes) {
  memory_.free(scratch_);
  scratchBytes_ = bytes;
  flatScratch = allocate(uint64_t{bytes + 3} / 4 * 4 * waveSize());
  scratch_ = reinterpret_cast<uint32_t*>(flatScratch);
}

uint32_t& TestWave::scratchDword(unsigned lane, unsigned index) { return scratch_[index * waveSize() + lane]; }

uint64_t TestWave::codeAddress() { return Snippet::imageAddress + Snippet::entry; }

} // namespace drywave::test

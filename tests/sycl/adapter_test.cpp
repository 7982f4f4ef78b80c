// Calls libur_adapter_hip.so.0 as the loader does, above drywave's HIP runtime with two devices. It needs no DPC++.
#include "harness/workspace.h"
#include "support/installation.h"
#include "sycl/tables.h"
#include "toolchain/sycl.h"

#include <dlfcn.h>
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <atomic>
#include <numeric>

namespace drywave::sycl {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using Ints = std::vector<int>;

constexpr const char* majorVariable = "SYCL_TEST_HIP_MAJOR";

class Loader {
public:
  Loader() {
    setenv("DRYWAVE_ARCH", "gfx942", 1);
    setenv("DRYWAVE_DEVICES", "2", 1);
    setenv("DRYWAVE_CACHE_DIR", harness::testCacheFolder().c_str(), 1);
    const std::string runtime = "libamdhip64.so." + environmentVariable(majorVariable).value_or("7");
    EXPECT_NE(dlopen(installation::libraryFile(runtime).c_str(), RTLD_NOW), nullptr) << dlerror();
    library_ = dlopen((toolchain::syclAdapterFolder() + "/libur_adapter_hip.so.0").c_str(), RTLD_NOW);
    for (const Table& table : layout().tables)
      EXPECT_EQ(ask(table.name, apiVersion, table.start), Result::Success) << table.name;
  }

  Result ask(const std::string& table, uint32_t version, size_t start) {
    void* function = dlsym(library_, ("urGet" + table + "ProcAddrTable").c_str());
    return reinterpret_cast<Result (*)(uint32_t, Slot*)>(function)(version, &slots_[start]);
  }

  /// Every number travels in a word of its own, so the tests need not spell each one's type.
  template <typename... Arguments>
  Result attempt(const std::string& name, Arguments... arguments) const {
    const Slot slot = slots_.at(std::ranges::find(layout().functions, name) - layout().functions.begin());
    return reinterpret_cast<Result (*)(decltype(widened(arguments))...)>(slot)(widened(arguments)...);
  }

  template <typename... Arguments>
  void call(const std::string& name, Arguments... arguments) const {
    EXPECT_EQ(attempt(name, arguments...), Result::Success) << name;
  }

  /// For the calls whose last parameter is their result.
  template <typename Made = void*, typename... Arguments>
  Made make(const std::string& name, Arguments... arguments) const {
    Made made{};
    call(name, arguments..., &made);
    return made;
  }

  template <typename Value, typename... Arguments>
  Value query(const std::string& name, Arguments... arguments) const {
    Value value{};
    call(name, arguments..., sizeof value, &value, nullptr); // NOLINT(bugprone-sizeof-expression)
    return value;
  }

  template <typename... Arguments>
  std::string text(const std::string& name, Arguments... arguments) const {
    return query<std::array<char, 256>>(name, arguments...).data();
  }

private:
  template <typename Value>
  static auto widened(Value value) {
    if constexpr (std::is_integral_v<Value> || std::is_enum_v<Value>)
      return static_cast<uint64_t>(value);
    else
      return value;
  }

  void* library_;
  std::vector<Slot> slots_ = std::vector<Slot>(layout().functions.size());
};

std::string imageFor(const std::string& target) {
  const harness::Workspace workspace;
  const harness::Outcome outcome =
      workspace.drywave({"compile", harness::projectFile("tests/sycl/kernels.hip"), "--arch", target, "--emit",
                         "bundle", "-o", "image", "--", "-nogpuinc"});
  EXPECT_EQ(outcome.status, 0) << outcome;
  return workspace.read("image");
}

class SyclAdapter : public testing::Test, public Loader {
protected:
  SyclAdapter() {
    call("urAdapterGet", 1, &adapter, nullptr);
    call("urPlatformGet", adapter, 1, &platform, nullptr);
    call("urDeviceGet", platform, DeviceType::Gpu, 2, devices.data(), nullptr);
    context = make("urContextCreate", 2, devices.data(), nullptr);
    queue = queueWith({});
  }

  void* queueWith(QueueFlag flags, size_t device = 0) const {
    const QueueProperties properties{.flags = flags};
    return make("urQueueCreate", context, devices[device], &properties);
  }

  void* programOf(const std::string& image, std::vector<Metadata> metadata = {}) const {
    const std::array sizes{image.size(), image.size()};
    const std::array binaries{image.data(), image.data()};
    const ProgramProperties properties{.count = static_cast<uint32_t>(metadata.size()), .metadata = metadata.data()};
    return make("urProgramCreateWithBinary", context, 2, devices.data(), sizes.data(), binaries.data(), &properties);
  }

  void* builtProgram(std::vector<Metadata> metadata = {}) const {
    static const std::string image = imageFor("gfx942");
    void* program = programOf(image, std::move(metadata));
    call("urProgramBuild", context, program, "");
    return program;
  }

  void* kernelOn(const char* name, void* memory, void* program = nullptr) const {
    void* kernel = make("urKernelCreate", program != nullptr ? program : builtProgram(), name);
    call("urKernelSetArgPointer", kernel, 0, nullptr, memory);
    return kernel;
  }

  void setValue(void* kernel, size_t index, int value) const {
    call("urKernelSetArgValue", kernel, index, sizeof value, nullptr, &value);
  }

  int* sharedInts(size_t count) const {
    int* values = make<int*>("urUSMSharedAlloc", context, devices[0], nullptr, nullptr, count * sizeof(int));
    std::fill_n(values, count, 0);
    return values;
  }

  void* bufferOf(Ints values) const {
    const BufferProperties properties{.host = values.data()};
    return make("urMemBufferCreate", context, MemoryFlag::AllocCopyHostPointer, values.size() * sizeof(int),
                &properties);
  }

  Ints contentsOf(void* buffer) const {
    Ints values(query<size_t>("urMemGetInfo", buffer, MemoryInfo::Size) / sizeof(int));
    call("urEnqueueMemBufferRead", queue, buffer, true, 0, values.size() * sizeof(int), values.data(), 0, nullptr,
         nullptr);
    return values;
  }

  /// Returns the event.
  void* start(void* where, void* kernel, size_t range, size_t offset = 0, std::vector<void*> waits = {}) const {
    return make("urEnqueueKernelLaunch", where, kernel, 1, &offset, &range, nullptr, 0, nullptr, waits.size(),
                waits.data());
  }

  /// In two dimensions, and to its end.
  Result run(void* kernel, std::array<size_t, 2> range, const size_t* group = nullptr) const {
    const Result result = attempt("urEnqueueKernelLaunch", queue, kernel, 2, nullptr, range.data(), group, 0, nullptr,
                                  0, nullptr, nullptr);
    call("urQueueFinish", queue);
    return result;
  }

  bool isComplete(void* event) const {
    return query<EventStatus>("urEventGetInfo", event, EventInfo::CommandExecutionStatus) == EventStatus::Complete;
  }

  std::string lastError() const {
    const char* message = nullptr;
    make<int32_t>("urAdapterGetLastError", adapter, &message);
    return message;
  }

  void *adapter = nullptr, *platform = nullptr, *context = nullptr, *queue = nullptr;
  std::array<void*, 2> devices{};
};

TEST_F(SyclAdapter, DescribesThePlatformAndItsDevices) {
  EXPECT_THAT(text("urPlatformGetInfo", platform, PlatformInfo::Version),
              testing::StartsWith("HIP " + environmentVariable(majorVariable).value_or("7")));
  EXPECT_EQ(make<uint32_t>("urDeviceGet", platform, DeviceType::All, 0, nullptr), 2);
  EXPECT_EQ(make<uint32_t>("urDeviceGet", platform, /*CPUs*/ 4, 0, nullptr), 0);
  EXPECT_EQ(text("urDeviceGetInfo", devices[1], DeviceInfo::Name), "AMD Instinct MI300X");
  EXPECT_EQ(text("urDeviceGetInfo", devices[1], DeviceInfo::Version), "gfx942:sramecc+:xnack-");
  EXPECT_EQ(query<uint32_t>("urDeviceGetInfo", devices[0], DeviceInfo::SubGroupSizesIntel), 64);
  EXPECT_EQ(query<uint64_t>("urDeviceGetInfo", devices[0], DeviceInfo::LocalMemSize), 65536);
  EXPECT_FALSE(query<bool>("urDeviceGetInfo", devices[0], DeviceInfo::ImageSupport));

  char small = 0;
  EXPECT_EQ(attempt("urDeviceGetInfo", devices[0], DeviceInfo::Name, 1, &small, nullptr), Result::InvalidSize);
  EXPECT_EQ(attempt("urDeviceGetInfo", devices[0], 999, 1, &small, nullptr), Result::UnsupportedEnumeration);
  EXPECT_EQ(attempt("urDeviceGetInfo", nullptr, DeviceInfo::Name, 1, &small, nullptr), Result::InvalidNullHandle);
}

TEST_F(SyclAdapter, TurnsAwayALoaderThatDoesNotFit) {
  testing::internal::CaptureStderr();
  EXPECT_EQ(ask("Adapter", apiVersion + 1, 0), Result::UnsupportedVersion);
  EXPECT_THAT(testing::internal::GetCapturedStderr(), AllOf(HasSubstr("has version 0.13"), HasSubstr("0.12")));
  EXPECT_EQ(make<uint32_t>("urAdapterGet", 0, nullptr), 0);

  for (const auto& [table, start] : {std::pair{"Platform", layout().tables[1].start + 1}, {"Global", 0}}) {
    EXPECT_EQ(ask("Adapter", apiVersion, 0), Result::Success);
    EXPECT_EQ(make<uint32_t>("urAdapterGet", 0, nullptr), 1);
    testing::internal::CaptureStderr();
    EXPECT_EQ(ask(table, apiVersion, start), Result::UnsupportedVersion);
    EXPECT_THAT(testing::internal::GetCapturedStderr(), HasSubstr("the same version, but other tables"));
    EXPECT_EQ(make<uint32_t>("urAdapterGet", 0, nullptr), 0);
  }
}

TEST_F(SyclAdapter, RefusesByNameWhatItLacks) {
  testing::internal::CaptureStderr();
  for (const std::string& name : layout().functions) {
    if (implementedCalls().entryPoints().contains(name))
      continue;
    EXPECT_EQ(attempt(name), Result::UnsupportedFeature);
    EXPECT_EQ(lastError(), "the SYCL adapter does not implement " + name);
  }
  EXPECT_THAT(testing::internal::GetCapturedStderr(),
              HasSubstr("drywave: the SYCL adapter does not implement urSampler"));
  for (const auto& [name, entryPoint] : implementedCalls().entryPoints())
    EXPECT_THAT(layout().functions, testing::Contains(name));
}

TEST_F(SyclAdapter, KeepsTrackOfUsm) {
  const UsmDescription aligned{.alignment = 1 << 16}, odd{.alignment = 24};
  char* memory = make<char*>("urUSMDeviceAlloc", context, devices[1], &aligned, nullptr, 100);
  EXPECT_EQ(reinterpret_cast<uintptr_t>(memory) % aligned.alignment, 0);
  EXPECT_EQ(query<void*>("urUSMGetMemAllocInfo", context, memory + 99, UsmInfo::BasePtr), memory);
  EXPECT_EQ(query<void*>("urUSMGetMemAllocInfo", context, memory, UsmInfo::Device), devices[1]);
  const auto typeOf = [&](void* at) { return query<UsmType>("urUSMGetMemAllocInfo", context, at, UsmInfo::Type); };
  EXPECT_EQ(typeOf(memory), UsmType::Device);
  EXPECT_EQ(typeOf(memory + 100), UsmType::Unknown);
  EXPECT_EQ(typeOf(make("urUSMHostAlloc", context, nullptr, nullptr, 8)), UsmType::Host);
  EXPECT_EQ(typeOf(sharedInts(1)), UsmType::Shared);

  call("urUSMFree", context, memory);
  EXPECT_EQ(typeOf(memory), UsmType::Unknown);
  EXPECT_EQ(attempt("urUSMFree", context, memory), Result::AdapterSpecific);
  EXPECT_EQ(attempt("urUSMHostAlloc", context, &odd, nullptr, 8, &memory), Result::InvalidValue);
  EXPECT_EQ(attempt("urUSMDeviceAlloc", context, devices[0], nullptr, nullptr, size_t{1} << 50, &memory),
            Result::OutOfDeviceMemory);
}

TEST_F(SyclAdapter, FillsWithPatternsOfAnySize) {
  char* memory = reinterpret_cast<char*>(sharedInts(32));
  for (const std::string pattern : {"a", "bb", "cd", "efgh", "ijk", "lmnolmno", "pqrstuvw"}) {
    for (const size_t skew : {0, 1}) {
      std::fill_n(memory, 128, 0);
      call("urEnqueueUSMFill", queue, memory + skew, pattern.size(), pattern.data(), 5 * pattern.size(), 0, nullptr,
           nullptr);
      call("urQueueFinish", queue);
      EXPECT_EQ(memory + skew, fmt::format("{0}{0}{0}{0}{0}", pattern));
    }
  }
  std::fill_n(memory, 128, '.');
  call("urEnqueueUSMFill2D", queue, memory, 5, 2, "xy", 4, 3, 0, nullptr, nullptr);
  call("urEnqueueUSMMemcpy2D", queue, true, memory + 16, 3, "12345678", 4, 2, 2, 0, nullptr, nullptr);
  EXPECT_EQ(std::string(memory, 22), "xyxy.xyxy.xyxy..12.56.");
}

TEST_F(SyclAdapter, CopiesAndMapsPartsOfBuffers) {
  void *source = bufferOf({0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11}), *target = bufferOf(Ints(6, -1));
  // The last column of two slices of two rows, into a gapless box that starts at the second element.
  call("urEnqueueMemBufferCopyRect", queue, source, target, Extent{8, 0, 0}, Extent{4, 0, 0}, Extent{4, 2, 2}, 12, 24,
       0, 0, 0, nullptr, nullptr);
  EXPECT_THAT(contentsOf(target), ElementsAre(-1, 2, 5, 8, 11, -1));

  const BufferRegion region{.origin = 8, .size = 12};
  void* part = make("urMemBufferPartition", target, MemoryFlag::ReadWrite, 0, &region);
  int* mapped = make<int*>("urEnqueueMemBufferMap", queue, part, true, MapFlag::Write, 4, 8, 0, nullptr, nullptr);
  mapped[1] += mapped[0];
  call("urEnqueueMemUnmap", queue, part, mapped, 0, nullptr, nullptr);
  call("urMemRelease", target);
  EXPECT_THAT(contentsOf(part), ElementsAre(5, 8, 19));
  EXPECT_EQ(attempt("urEnqueueMemBufferCopy", queue, source, part, 0, 4, 12, 0, nullptr, nullptr), Result::InvalidSize);
}

TEST_F(SyclAdapter, MovesABufferToTheDeviceThatUsesIt) {
  void *buffer = bufferOf({1, 2, 3}), *kernel = kernelOn("add", nullptr), *other = queueWith({}, 1);
  call("urKernelSetArgMemObj", kernel, 0, nullptr, buffer);
  setValue(kernel, 1, 10);
  void* last = start(other, kernel, 3);
  for (void* next : {queue, other})
    last = start(next, kernel, 2, 0, {last});
  call("urEventWait", 1, &last);
  EXPECT_THAT(contentsOf(buffer), ElementsAre(31, 32, 13));
}

TEST_F(SyclAdapter, LaunchesTheTwinForAnOffset) {
  int* values = sharedInts(6);
  void* kernel = kernelOn("add", values);
  setValue(kernel, 1, 1);
  start(queue, kernel, 3);
  setValue(kernel, 1, 10);
  start(queue, kernel, 3, 2);
  start(queue, kernel, 0);
  call("urQueueFinish", queue);
  EXPECT_THAT(Ints(values, values + 6), ElementsAre(1, 1, 11, 10, 10, 0));
}

TEST_F(SyclAdapter, LaysOutLocalMemory) {
  int* results = sharedInts(3);
  void* kernel = kernelOn("locals", results);
  call("urKernelSetArgLocal", kernel, 2, 24, nullptr);
  setValue(kernel, 3, 24);
  for (const auto& [firstSize, secondStart] : {std::pair{3, 8}, {1001, 1008}}) {
    call("urKernelSetArgLocal", kernel, 1, firstSize, nullptr);
    EXPECT_EQ(run(kernel, {1, 1}), Result::Success);
    EXPECT_THAT(Ints(results, results + 3), ElementsAre(0, secondStart, 42));
  }
  call("urKernelSetArgLocal", kernel, 1, 65536, nullptr);
  EXPECT_EQ(run(kernel, {1, 1}), Result::AdapterSpecific);
  EXPECT_EQ(lastError(), "locals needs 65560 bytes of local memory, but the device has 65536");
}

TEST_F(SyclAdapter, ChoosesAndChecksWorkGroups) {
  int* results = sharedInts(3);
  EXPECT_EQ(run(kernelOn("shape", results), {35, 12}), Result::Success);
  EXPECT_THAT(Ints(results, results + 2), ElementsAre(35, 6));
  for (const std::array<size_t, 2> group : {std::array<size_t, 2>{3, 1}, {0, 1}, {64, 32}})
    EXPECT_EQ(run(kernelOn("shape", results), {64, 32}, group.data()), Result::InvalidWorkGroupSize);

  const std::array<uint32_t, 4> required{64, 0, 4, 2};
  void* program = builtProgram({{"shape@reqd_work_group_size", MetadataType::ByteArray, sizeof required,
                                 reinterpret_cast<uintptr_t>(&required)}});
  EXPECT_EQ(run(kernelOn("shape", results, program), {8, 8}), Result::Success);
  EXPECT_THAT(Ints(results, results + 2), ElementsAre(4, 2));
  const std::array<size_t, 2> other{8, 1};
  EXPECT_EQ(run(kernelOn("shape", results, program), {8, 8}, other.data()), Result::InvalidWorkGroupSize);
}

TEST_F(SyclAdapter, ReachesVariablesByTheirSyclNames) {
  const std::string symbol = "........table";
  void* program = builtProgram(
      {{"uid1@global_id_mapping", MetadataType::ByteArray, symbol.size(), reinterpret_cast<uintptr_t>(symbol.data())}});
  int *results = sharedInts(3), value = 77;
  call("urEnqueueDeviceGlobalVariableWrite", queue, program, "uid1", true, 4, 8, &value, 0, nullptr, nullptr);
  run(kernelOn("shape", results, program), {1, 1});
  EXPECT_EQ(results[2], 77);
  EXPECT_EQ(
      attempt("urEnqueueDeviceGlobalVariableRead", queue, program, "uid1", true, 4, 13, &value, 0, nullptr, nullptr),
      Result::InvalidValue);
}

TEST_F(SyclAdapter, PicksTheImageForTheDeviceAndExplainsAWrongOne) {
  const std::array images{imageFor("gfx942:xnack+"), imageFor("gfx942"), imageFor("gfx1100")};
  std::vector<std::pair<const char*, size_t>> views;
  views.reserve(images.size());
  std::vector<DeviceBinary> binaries{{.target = "spir64"}};
  for (const std::string& image : images)
    binaries.push_back({.next = &views.emplace_back(image.data(), image.size()), .target = "amdgcn"});
  EXPECT_EQ(make<uint32_t>("urDeviceSelectBinary", devices[0], binaries.data(), 4), 2);
  uint32_t chosen = 0;
  EXPECT_EQ(attempt("urDeviceSelectBinary", devices[0], binaries.data(), 1, &chosen), Result::InvalidBinary);

  void *program = programOf(images[2]), *kernel = nullptr;
  EXPECT_EQ(attempt("urProgramBuild", context, program, nullptr), Result::ProgramBuildFailure);
  EXPECT_THAT(text("urProgramGetBuildInfo", program, devices[0], BuildInfo::Log), HasSubstr("does not load on gfx942"));
  EXPECT_EQ(attempt("urKernelCreate", program, "add", &kernel), Result::InvalidProgramExecutable);
  EXPECT_EQ(attempt("urKernelCreate", builtProgram(), "subtract", &kernel), Result::InvalidKernelName);
}

// A kernel that waits for the host holds back exactly those commands that must follow it.
TEST_F(SyclAdapter, OrdersCommandsByQueueEventAndBarrier) {
  void* unordered = queueWith(QueueFlag::OutOfOrderExecModeEnable);
  int* cells = sharedInts(16);
  const auto mark = [&](void* where, int cell, std::vector<void*> waits = {}) {
    return make("urEnqueueUSMFill", where, cells + cell, 4, &cell, 4, waits.size(), waits.data());
  };
  void* kernel = kernelOn("await", cells);
  void *gate = start(unordered, kernel, 1), *independent = mark(unordered, 1);
  call("urEventWait", 1, &independent);

  std::vector held{gate, mark(unordered, 2, {gate}), mark(queue, 3, {gate}), mark(queue, 4)};
  held.push_back(make("urEnqueueEventsWaitWithBarrier", unordered, 0, nullptr));
  for (int cell = 5; cell < 10; ++cell)
    held.push_back(mark(unordered, cell));
  void* elsewhere = mark(queueWith({}), 10);
  call("urEventWait", 1, &elsewhere);
  for (void* event : held)
    EXPECT_FALSE(isComplete(event));
  EXPECT_FALSE(query<bool>("urQueueGetInfo", unordered, QueueInfo::Empty));

  std::atomic_ref<int>{*cells}.store(1);
  call("urQueueFinish", unordered);
  call("urQueueFinish", queue);
  for (void* event : held)
    EXPECT_TRUE(isComplete(event));
  EXPECT_EQ(std::accumulate(cells + 1, cells + 16, 0), 55);
}

TEST_F(SyclAdapter, TimesCommandsOnlyWhenAsked) {
  void* kernel = kernelOn("shape", sharedInts(3));
  const auto before = make<uint64_t>("urDeviceGetGlobalTimestamps", devices[0], nullptr);
  void* event = start(queueWith(QueueFlag::ProfilingEnable), kernel, 1);
  const auto timeOf = [&](ProfilingInfo what) { return query<uint64_t>("urEventGetProfilingInfo", event, what); };
  EXPECT_LE(before, timeOf(ProfilingInfo::Submit));
  EXPECT_LE(timeOf(ProfilingInfo::Submit), timeOf(ProfilingInfo::Start));
  EXPECT_LT(timeOf(ProfilingInfo::Start), timeOf(ProfilingInfo::End));
  uint64_t time = 0;
  EXPECT_EQ(attempt("urEventGetProfilingInfo", start(queue, kernel, 1), ProfilingInfo::End, 8, &time, nullptr),
            Result::ProfilingInfoNotAvailable);
}

TEST_F(SyclAdapter, KeepsAContextUntilItsLastUserHasGone) {
  bool isGone = false;
  call("urContextSetExtendedDeleter", context, +[](void* flag) { *static_cast<bool*>(flag) = true; }, &isGone);
  void* event = make("urEnqueueEventsWait", queue, 0, nullptr);
  call("urContextRelease", context);
  call("urQueueRelease", queue);
  EXPECT_EQ(query<void*>("urEventGetInfo", event, EventInfo::Context), context);
  EXPECT_FALSE(isGone);
  call("urEventRelease", event);
  EXPECT_TRUE(isGone);
}

TEST(SyclAdapterVersions, ServesAboveHip5And6) {
  for (const char* major : {"5", "6"}) {
    harness::Workspace workspace;
    workspace.setVariable(majorVariable, major);
    const harness::Outcome outcome =
        workspace.run({installation::root() + "/tests/sycl_tests", "--gtest_filter=SyclAdapter.*"});
    EXPECT_EQ(outcome.status, 0) << outcome;
    EXPECT_THAT(outcome.output, HasSubstr("OK ] SyclAdapter.DescribesThePlatform"));
  }
}

} // namespace
} // namespace drywave::sycl

// What the tools say, and how they behave around a launch.
#include "checked_device.h"

#include <gmock/gmock.h>

#include <numeric>
#include <set>

namespace drywave::test {
namespace {

using check::Tool, testing::HasSubstr;

constexpr std::string_view source = R"hip(
#define KERNEL extern "C" __attribute__((global)) void
#define SHARED __attribute__((shared))
#define T __builtin_amdgcn_workitem_id_x()
#define B __builtin_amdgcn_workgroup_id_x()
#define BARRIER asm volatile("s_waitcnt lgkmcnt(0)\ns_barrier" ::: "memory")

KERNEL fill(int* out) { out[T] = 0; }
KERNEL twice(int* out, const int* in) { out[T] = 2 * in[T]; }
KERNEL readNeighbour(int* data) { data[B] = data[B == 0 ? 0 : B - 1] + 1; }
KERNEL arrivalOrder(int* next, int* order) {
  if (T % 64 == 0)
    order[__atomic_fetch_add(next, 1, __ATOMIC_RELAXED)] = 4 * B + T / 64;
}
KERNEL idleThreads(int* out, int withBarrier) {
  SHARED int counts[64];
  int key;
  asm volatile("v_mov_b32 %0, v40" : "=v"(key) : : "v40");
  counts[T] = 0;
  if (withBarrier)
    BARRIER;
  counts[key & 63] += withBarrier / 2;
  out[T] = counts[T];
}
KERNEL countTo(unsigned long* out, unsigned long limit) {
  unsigned long state = 1;
  for (unsigned long i = 0; i < limit; ++i)
    state = state * 6364136223846793005 + i;
  *out = state;
}

#ifdef __gfx942__
// Each of two waves loads twice, straight to LDS. `variant` chooses where they wait, and whose first load they read.
template <int variant>
__attribute__((device, always_inline)) void transfer(int* out, const int* in) {
  SHARED int tile[256];
  const int wave = __builtin_amdgcn_readfirstlane(T / 64);
  const unsigned start = (unsigned long)(__attribute__((address_space(3))) int*)tile + 256 * wave;
  asm volatile("s_mov_b32 m0, %0\ns_nop 0\nglobal_load_lds_dword %1, off\n"
               "s_add_u32 m0, m0, 512\ns_nop 0\nglobal_load_lds_dword %1, off" :: "s"(start), "v"(in + T) : "memory", "scc");
  if (variant == 0) asm volatile("s_waitcnt vmcnt(1)" ::: "memory");
  if (variant == 1) asm volatile("s_waitcnt vmcnt(2)" ::: "memory");
  BARRIER;
  if (variant == 2) asm volatile("s_waitcnt vmcnt(0)" ::: "memory");
  out[T] = tile[variant == 2 ? T % 64 : 127 - T];
}
KERNEL transferAwaited(int* out, const int* in) { transfer<0>(out, in); }
KERNEL transferInFlight(int* out, const int* in) { transfer<1>(out, in); }
KERNEL transferAwaitedAfterBarrier(int* out, const int* in) { transfer<2>(out, in); }
KERNEL transferInEitherMode(const int* in, int roundsUp) {
  SHARED int tile[64];
  const unsigned start = (unsigned long)(__attribute__((address_space(3))) int*)tile;
  asm volatile("s_cmp_eq_u32 %2, 0\ns_cbranch_scc1 1f\ns_setreg_imm32_b32 hwreg(HW_REG_MODE, 0, 2), 1\n"
               "1: s_mov_b32 m0, %0\ns_nop 0\nglobal_load_lds_dword %1, off"
               :: "s"(start), "v"(in + T), "s"(roundsUp) : "memory", "scc");
  asm volatile("" :: "v"(tile[T]));
}
#endif
)hip";

struct Gpu : CheckedDevice {
  explicit Gpu(const check::Options& options = {}, std::string_view target = "gfx942")
      : CheckedDevice(target, options) {
    compile("behaviour.hip", source);
  }

  std::vector<std::string> rules() const {
    std::vector<std::string> rules;
    for (const check::Finding& finding : collector.findings())
      rules.push_back(finding.rule());
    return rules;
  }
};

using Rules = std::vector<std::string>;

TEST(DynamicCheck, NamesTheThreadAndAllocationOfABadAccessAndGoesOn) {
  Gpu gpu;
  int* out = gpu.upload(std::vector(70, 1));
  gpu.launch("fill", {1}, {192}, out);
  ASSERT_EQ(gpu.rules(), Rules{"memory/out-of-bounds"});
  const check::Finding finding = gpu.collector.findings().front();
  EXPECT_EQ(finding.sites.at(0).thread, (Dim3{70, 0, 0}));
  EXPECT_EQ(finding.allocation->pointer(), out);
  EXPECT_EQ(finding.count, 2); // Once for each wave that passes the end.
  EXPECT_EQ(out[69], 0);
}

TEST(DynamicCheck, WithoutTheMemoryToolABadAccessIsAFault) {
  Gpu gpu({.tools = {Tool::Race}});
  EXPECT_THROW(gpu.launch("fill", {1}, {64}, gpu.allocate<int>(8)), device::KernelFault);
}

TEST(DynamicCheck, FollowsInitialisationThroughCopiesOfTheHost) {
  Gpu gpu;
  int *first = gpu.uninitialised<int>(64), *second = gpu.uninitialised<int>(64), *out = gpu.uninitialised<int>(64);
  gpu.checker.noteWrite(first, 4 * 40 + 1, nullptr);
  gpu.checker.noteWrite(second, 4 * 64, first);
  gpu.launch("twice", {1}, {40}, out, second);
  EXPECT_EQ(gpu.findings(), "");

  gpu.launch("twice", {1}, {64}, out, second);
  ASSERT_EQ(gpu.rules(), Rules{"init/result"});
  const check::Finding finding = gpu.collector.findings().front();
  EXPECT_EQ(finding.sites.at(0).thread, (Dim3{40, 0, 0}));
  EXPECT_EQ(finding.address, reinterpret_cast<uint64_t>(second) + 4 * 40 + 1);
  EXPECT_EQ(finding.allocation->pointer(), second);
}

TEST(DynamicCheck, AnUnsetRegisterInAnLdsAddressIsOnlyPossibleAfterABarrier) {
  for (const int withBarrier : {0, 1}) {
    Gpu gpu;
    gpu.launch("idleThreads", {1}, {64}, gpu.allocate<int>(64), withBarrier);
    EXPECT_FALSE(gpu.rules().empty());
    for (const check::Finding& finding : gpu.collector.findings()) {
      EXPECT_EQ(finding.rule(), "init/address");
      EXPECT_EQ(finding.possible, withBarrier == 1);
    }
  }
}

TEST(DynamicCheck, AKernelThatIsFilteredOutReportsNothingButStillInitialises) {
  Gpu gpu({.kernels = {"twice"}});
  int* data = gpu.uninitialised<int>(64);
  gpu.launch("readNeighbour", {8}, {1}, gpu.uninitialised<int>(8));
  gpu.launch("fill", {1}, {64}, data);
  gpu.launch("twice", {1}, {64}, data, data);
  EXPECT_EQ(gpu.findings(), "");
}

TEST(DynamicCheck, ShowsBothSidesOfARaceAndNoneBetweenLaunches) {
  Gpu gpu;
  int* data = gpu.allocate<int>(64);
  gpu.launch("fill", {1}, {64}, data);
  gpu.launch("readNeighbour", {1}, {1}, data);
  EXPECT_EQ(gpu.findings(), "");

  gpu.launch("readNeighbour", {2}, {1}, data);
  ASSERT_EQ(gpu.rules(), Rules{"race/global-read-write"});
  const std::vector<check::Site> sites = gpu.collector.findings().front().sites;
  ASSERT_EQ(sites.size(), 2);
  EXPECT_EQ(sites[0].block, (Dim3{1, 0, 0}));
  EXPECT_THAT(sites[0].instruction, HasSubstr("load"));
  EXPECT_EQ(sites[1].block, (Dim3{0, 0, 0}));
  EXPECT_THAT(sites[1].instruction, HasSubstr("store"));
}

TEST(DynamicCheck, TwoStoresAreOnlyAPossibleRaceWhereBothCouldBeAtomic) {
  for (const auto& [target, possible] : {std::pair{"gfx90a", true}, {"gfx942", false}}) {
    Gpu gpu({}, target);
    int* out = gpu.allocate<int>(64);
    gpu.compile("stores.hip", R"(extern "C" __attribute__((global)) void store(int* out) {
      *out = __builtin_amdgcn_workgroup_id_x(); })");
    gpu.launch("store", {2}, {1}, out);
    ASSERT_EQ(gpu.rules(), Rules{"race/global-write-write"}) << target;
    EXPECT_EQ(gpu.collector.findings().front().possible, possible) << target;
  }
}

TEST(DynamicCheck, ALoadStraightToLdsNeedsItsWaitBeforeTheBarrier) {
  for (const auto& [kernel, rules] : {std::pair{"transferAwaited", Rules{}},
                                      {"transferInFlight", {"wait/lds-in-flight"}},
                                      {"transferAwaitedAfterBarrier", {"race/lds-read-write"}}}) {
    Gpu gpu;
    gpu.launch(kernel, {1}, {128}, gpu.allocate<int>(128), gpu.allocate<int>(128));
    EXPECT_EQ(gpu.rules(), rules) << kernel << '\n' << gpu.findings();
  }
}

TEST(DynamicCheck, CountsALoadStraightToLdsInEachModeThatReachesIt) {
  for (const int roundsUp : {0, 1}) {
    Gpu gpu({.tools = {Tool::Wait}});
    gpu.launch("transferInEitherMode", {1}, {64}, gpu.allocate<int>(64), roundsUp);
    EXPECT_EQ(gpu.rules(), Rules{"wait/lds-in-flight"}) << roundsUp;
  }
}

TEST(DynamicCheck, ALongComputationIsNoDeadlock) {
  CheckedDevice gpu({.engine = device::Engine::Jit, .threads = 1, .timeoutSeconds = 2}, {.tools = {Tool::Sync}});
  gpu.compile("behaviour.hip", source);
  try {
    gpu.launch("countTo", {1}, {1}, gpu.allocate<uint64_t>(1), ~uint64_t{0});
    FAIL();
  } catch (const device::KernelFault& fault) {
    EXPECT_EQ(fault.fault().cause, device::Fault::Cause::Timeout);
  }
  EXPECT_EQ(gpu.findings(), "");
}

TEST(DynamicCheck, ReportsLeaksOnlyOnRequest) {
  for (const bool leaks : {false, true}) {
    Gpu gpu({.leaks = leaks});
    gpu.device.memory().free(gpu.allocate<int>(8));
    gpu.launch("fill", {1}, {5}, gpu.allocate<int>(5));
    gpu.checker.reportLeaks();
    EXPECT_EQ(gpu.rules(), leaks ? Rules{"memory/leak"} : Rules{});
    EXPECT_EQ(gpu.findings().contains("20 bytes"), leaks);
  }
}

TEST(DynamicCheck, ASeedGivesItsOwnOrderOfWavesEveryTime) {
  constexpr int blocks = 21, waves = 4 * blocks;
  const auto orderUnder = [](std::optional<uint64_t> seed) {
    Gpu gpu({.scheduleSeed = seed});
    int* order = gpu.allocate<int>(waves);
    gpu.launch("arrivalOrder", {blocks}, {256}, gpu.allocate<int>(1), order);
    return std::vector(order, order + waves);
  };
  std::vector<int> usual(waves);
  std::iota(usual.begin(), usual.end(), 0);
  EXPECT_EQ(orderUnder({}), usual);

  std::set<std::vector<int>> orders{usual};
  for (const uint64_t seed : {0, 1, 2}) {
    const std::vector<int> order = orderUnder(seed);
    EXPECT_TRUE(std::ranges::is_permutation(order, usual));
    EXPECT_EQ(orderUnder(seed), order);
    EXPECT_TRUE(orders.insert(order).second);
  }
}

} // namespace
} // namespace drywave::test

// The rewriting base, driven by patches that do their worst with whatever they are given.
#include "harness/errors.h"
#include "instrument/subject.h"
#include "rewrite/base/rewriter.h"

#include <gmock/gmock.h>

namespace drywave::test {
namespace {

using isa::Registers;
using rewrite::part, rewrite::Patch, rewrite::Rewriter, rewrite::Site;
using testing::HasSubstr;

/// Ruins its temporaries in every lane, and all that it may borrow.
void scribble(Patch& patch) {
  for (const Registers borrowed : {patch.exec(), patch.vcc(), rewrite::m0, rewrite::scc})
    patch.borrow(borrowed);
  const Registers vgprs = patch.vgprs(2), sgprs = patch.sgprs(2);
  patch.emit("s_mov_{0} {1}, -1\ns_mov_{0} {2}, 13\ns_mov_b32 m0, 13\ns_mov_b64 {3}, 13", patch.maskType(),
             patch.exec(), patch.vcc(), sgprs);
  patch.emit("v_mov_b32 {}, 13\nv_mov_b32 {}, 13\ns_cmp_eq_u32 {}, 0", part(vgprs, 0), part(vgprs, 1),
             patch.site().index() % 2);
}

template <typename Edit>
void rewriteSites(Subject& subject, Edit edit) {
  Rewriter rewriter(subject.code(), subject.code().target());
  for (rewrite::Function& function : rewriter.functions())
    for (Site& site : function.sites())
      edit(site);
  subject.load(std::move(rewriter).finish());
}

void expectScribblesUnseen(Subject& subject) {
  const std::vector<unsigned> expected = subject.run();
  rewriteSites(subject, [](Site& site) { scribble(site.index() % 3 == 0 ? site.after() : site.before()); });
  EXPECT_EQ(subject.run(), expected);
}

/// The sums that a kernel for gfx942 stores, as a function of the thread.
template <typename Formula>
std::vector<unsigned> each(Formula formula) {
  std::vector<unsigned> values(Subject::threads);
  for (unsigned place = 0; place < values.size(); ++place)
    values[place] = formula(place % Subject::block);
  return values;
}

class Targets : public testing::TestWithParam<const char*> {};

TEST_P(Targets, TemporariesAreDeadInEveryLane) {
  Subject subject(GetParam());
  subject.compile("WORKOUT");
  expectScribblesUnseen(subject);
}

TEST_P(Targets, CallsAndFunctionTablesSurvive) {
  Subject subject(GetParam());
  subject.compile("CALLS");
  const std::vector<unsigned> other = subject.run("other");
  expectScribblesUnseen(subject);
  EXPECT_EQ(subject.run("other"), other);
  EXPECT_EQ(subject.run()[4], (4 * 4) + (Subject::seed * Subject::seed) + 3);
}

TEST_P(Targets, SpillsStayClearOfAStackOfUnknownSize) {
  Subject subject(GetParam());
  subject.compile("CALLS");
  ASSERT_TRUE(subject.code().findKernel("kernel")->descriptor.dynamicStack);
  const std::vector<unsigned> expected = subject.run();
  rewriteSites(subject, [](Site& site) {
    if (site.index() % 8 != 0)
      return;
    Patch& patch = site.before();
    patch.borrow(part(rewrite::allVgprs, 0, 3));
    patch.emit("v_mov_b32 v0, 13\nv_mov_b32 v1, 13\nv_mov_b32 v2, 13");
  });
  EXPECT_EQ(subject.run(), expected);
}

INSTANTIATE_TEST_SUITE_P(Rewriting, Targets,
                         testing::Values("gfx908", "gfx90a", "gfx942", "gfx1030", "gfx1100", "gfx1201", "gfx1250"));

TEST(Rewriting, WavesOf64LanesOnRdna) {
  Subject subject("gfx1100");
  subject.compile("WORKOUT", {"-mwavefrontsize64"});
  expectScribblesUnseen(subject);
}

TEST(Rewriting, CanBeRepeated) {
  Subject subject("gfx942");
  subject.compile("CALLS");
  const std::vector<unsigned> expected = subject.run();
  for (int round = 0; round < 3; ++round)
    rewriteSites(subject, [](Site& site) { site.before().emit("s_nop 0"); });
  EXPECT_EQ(subject.run(), expected);
}

TEST(Rewriting, PreloadedArgumentsArriveWhetherOrNotTheyMove) {
  for (const char* target : {"gfx90a", "gfx942", "gfx1250"}) {
    for (const bool moves : {false, true}) {
      Subject subject(target);
      subject.compile("PLAIN", {"-mllvm", "-amdgpu-kernarg-preload-count=2"});
      ASSERT_NE(subject.code().kernels()[0].descriptor.preloadDwords, 0U);
      Rewriter rewriter(subject.code(), subject.code().target());
      rewrite::Kernel& kernel = rewriter.kernels().front();
      if (moves)
        kernel.receive(rewrite::Initial::DispatchPtr, kernel.function().group().reserveSgprs(2));
      scribble(kernel.atEntry());
      subject.load(std::move(rewriter).finish());
      EXPECT_EQ(subject.code().kernels()[0].descriptor.preloadDwords == 0, moves) << target;
      EXPECT_EQ(subject.run()[150], 150 * Subject::seed) << target;
    }
  }
}

TEST(Rewriting, BranchesReachAcrossGrownCode) {
  Subject subject("gfx942");
  subject.assemble("v_mov_b32 v1, v0\ns_mov_b32 s8, 0\ns_call_b64 s[10:11], step\n"
                   "again: s_cmp_eq_u32 s8, 3\ns_cbranch_scc1 done\ns_add_u32 s8, s8, 1\nv_add_u32 v1, 10, v1\n"
                   "s_cbranch_execnz again\ns_sleep 1\ns_branch again\ndone:\n" +
                   Subject::storeV1() + "step: v_add_u32 v1, 5, v1\ns_setpc_b64 s[10:11]");
  rewriteSites(subject, [](Site& site) {
    if (site.instruction().mnemonic != "s_sleep")
      return;
    Patch& patch = site.replace();
    for (int line = 0; line < 35'000; ++line)
      patch.add("s_mov_b32 s9, 1000");
  });
  EXPECT_EQ(subject.run(), each([](unsigned thread) { return thread + 35; }));
}

TEST(Rewriting, IndexedRegistersAreAllLive) {
  Subject subject("gfx942");
  subject.assemble("v_mov_b32 v3, 1\nv_mov_b32 v4, 20\nv_mov_b32 v5, v0\nv_mov_b32 v6, 4000\ns_mov_b32 s8, 2\n"
                   "s_set_gpr_idx_on s8, gpr_idx(SRC0)\nv_mov_b32 v1, v3\nv_mov_b32 v2, v4\ns_set_gpr_idx_off\n"
                   "v_add_u32 v1, v1, v2\n" +
                       Subject::storeV1(),
                   Subject::block, 8);
  rewriteSites(subject, [](Site& site) { scribble(site.before()); });
  EXPECT_EQ(subject.run(), each([](unsigned thread) { return thread + 4000; }));
}

TEST(Rewriting, SwitchedVgprBanksAreKept) {
  Subject subject("gfx1250");
  subject.assemble("s_mov_b32 s2, ttmp9\ns_set_vgpr_msb 0x40\nv_add_nc_u32 v1, 9, v0\nv_mov_b32 v2, 30\n"
                   "s_set_vgpr_msb 0x4005\nv_add_nc_u32 v1, v1, v2\ns_set_vgpr_msb 0x500\n" +
                       Subject::storeV1(true),
                   Subject::block, 272);
  rewriteSites(subject, [](Site& site) { scribble(site.index() % 2 == 0 ? site.before() : site.after()); });
  EXPECT_EQ(subject.run(), each([](unsigned thread) { return thread + 39; }));
}

TEST(Rewriting, AKernelGainsNoMoreVgprsThanItsBlocksLeaveRoomFor) {
  std::string body;
  for (unsigned number = 1; number < 128; ++number)
    body += fmt::format("v_mov_b32 v{0}, {0}\n", number);
  for (unsigned number = 2; number < 128; ++number)
    body += fmt::format("v_add_u32 v1, v1, v{}\n", number);
  for (const uint32_t maxThreads : {256, 1024}) {
    Subject subject("gfx942");
    subject.assemble(body + Subject::storeV1(), maxThreads, 128);
    rewriteSites(subject, [](Site& site) {
      if (site.index() == 127)
        scribble(site.before());
    });
    const object::Kernel& kernel = subject.code().kernels()[0];
    EXPECT_EQ(kernel.descriptor.vgprs, maxThreads == 256 ? 132U : 128U);
    EXPECT_EQ(kernel.vgprsUsed, maxThreads == 256 ? 130U : 128U);
    EXPECT_EQ(kernel.descriptor.scratchBytes != 0, maxThreads == 1024);
    EXPECT_EQ(subject.run()[0], 127U * 128 / 2);
  }
}

TEST(Rewriting, RefusesWhatCannotBeMoved) {
  const std::pair<std::string, std::string> cases[] = {
      {"s_getpc_b64 s[8:9]\ns_endpgm", "kernel kernel: `s_getpc_b64 s[8:9]` at 0x"},
      {"s_getpc_b64 s[8:9]\ns_add_u32 s8, s8, 20\ns_addc_u32 s9, s9, 0\ns_add_u32 s8, s8, s2\ns_addc_u32 s9, s9, 0\n"
       "s_setpc_b64 s[8:9]\ns_endpgm",
       "its target is a sum that only a run decides"},
      {"s_nop 0\n.long 0xffffffff\ns_endpgm", "are no instruction of gfx942"},
  };
  for (const auto& [body, message] : cases) {
    Subject subject("gfx942");
    subject.assemble(body);
    EXPECT_THAT(harness::errorFrom([&] { rewriteSites(subject, [](Site&) {}); }), HasSubstr(message));
  }
}

TEST(Rewriting, NamesTheInstructionThatTheDestinationLacks) {
  Subject subject("gfx950");
  subject.assemble("v_mov_b32 v1, 0\nv_prng_b32 v1, v1\n" + Subject::storeV1());
  EXPECT_THAT(harness::errorFrom([&] { Rewriter(subject.code(), target::TargetId::parse("gfx942")).finish(); }),
              testing::AllOf(HasSubstr("v_prng_b32"), HasSubstr("gfx942 has no such instruction")));
}

} // namespace
} // namespace drywave::test

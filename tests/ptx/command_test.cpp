#include "harness/workspace.h"
#include "modules.h"

#include <gmock/gmock.h>

namespace drywave::ptx {
namespace {

using harness::Outcome, testing::HasSubstr, testing::Not;

const std::string doubling = kernelWith("ld.param.u64 %rd1, [data];\nld.u32 %r1, [%rd1];\n"
                                        "mul.lo.u32 %r2, %r1, 2;\nst.u32 [%rd1], %r2;");

class PtxCommand : public testing::Test {
protected:
  Outcome compile(std::vector<std::string> arguments) const {
    arguments.insert(arguments.begin(), "compile");
    return workspace.drywave(std::move(arguments));
  }

  /// What the kernel `k` makes of the word "!".
  std::string resultOf(const std::string& file) const {
    workspace.write("in", std::string("!\0\0\0", 4));
    const Outcome outcome = workspace.drywave({"launch", file, "--grid", "1", "--block", "1", "--arg", "inout:in:out"});
    return outcome.status == 0 ? workspace.read("out").substr(0, 1) : outcome.errors;
  }

  std::string assemblyOf(std::string_view body, const std::vector<std::string>& more = {}) const {
    workspace.write("a.ptx", kernelWith(fmt::format(
                                 "ld.param.u64 %rd1, [data]; mov.u32 %r0, %tid.x;"
                                 "mad.wide.u32 %rd1, %r0, 16, %rd1; ld.v4.f32 {{%f1, %f2, %f3, %f4}}, [%rd1]; {}",
                                 body)));
    std::vector<std::string> arguments{"a.ptx", "--arch", "gfx1100", "--emit", "asm", "-o", "a.s"};
    arguments.insert(arguments.end(), more.begin(), more.end());
    const Outcome outcome = compile(arguments);
    EXPECT_EQ(outcome.status, 0) << outcome;
    return workspace.read("a.s");
  }

  harness::Workspace workspace;
};

TEST_F(PtxCommand, MakesEveryKindOfDeviceCodeAndTheSameEachTime) {
  workspace.write("k.ptx", doubling);
  for (const auto& [kind, targets, output] : {std::array{"code-object", "gfx1201", "k.hsaco"},
                                              {"code-object", "gfx1201", "again.hsaco"},
                                              {"bundle", "gfx90a,gfx1030", "k.bundle"},
                                              {"object", "gfx942", "k.o"}}) {
    const Outcome outcome = compile({"k.ptx", "--arch", targets, "--emit", kind, "-o", output});
    ASSERT_EQ(outcome.status, 0) << outcome;
    EXPECT_EQ(outcome.errors, "");
    EXPECT_EQ(resultOf(output), "B") << kind;
  }
  EXPECT_EQ(workspace.read("k.hsaco"), workspace.read("again.hsaco"));
}

TEST_F(PtxCommand, WritesHipThatCanBeEdited) {
  workspace.write("k.ptx", doubling);
  ASSERT_EQ(compile({"k.ptx", "--emit", "hip", "-o", "k.hip"}).status, 0);
  std::string hip = workspace.read("k.hip");
  EXPECT_THAT(hip, HasSubstr("  r1 = load<U32>(at<Global>(rd1));\n  r2 = r1 * 2u;\n  store(at<Global>(rd1), r2);\n"));
  EXPECT_THAT(hip, Not(HasSubstr("divide")));

  workspace.write("k.hip",
                  "#include <hip/hip_runtime.h>\n" + hip.replace(hip.find("r1 * 2u"), 7, "r1 * 3 + threadIdx.x"));
  const Outcome outcome = compile({"k.hip", "-o", "k.hsaco"});
  ASSERT_EQ(outcome.status, 0) << outcome;
  EXPECT_EQ(resultOf("k.hsaco"), "c");

  EXPECT_EQ(compile({"k.hip", "--emit", "hip", "-o", "other.hip"}).status, 87);
}

TEST_F(PtxCommand, TellsAMistakeFromWhatIsUnsupportedAndKeepsTheOutput) {
  workspace.write("out", "old");
  workspace.write("wrong.ptx", kernelWith("add.u32 %r1, %r2;"));
  workspace.write("newer.ptx", kernelWith("\nwgmma.fence.sync.aligned;"));
  for (const char* kind : {"code-object", "hip"}) {
    const Outcome wrong = compile({"wrong.ptx", "--emit", kind, "-o", "out"});
    EXPECT_EQ(wrong.status, 1);
    EXPECT_THAT(wrong.errors, HasSubstr("wrong.ptx:7: add.u32: operand 3 is missing"));
    const Outcome newer = compile({"newer.ptx", "--emit", kind, "-o", "out"});
    EXPECT_EQ(newer.status, 87);
    EXPECT_THAT(newer.errors, HasSubstr("newer.ptx:8: wgmma.fence.sync.aligned"));
  }
  EXPECT_EQ(workspace.read("out"), "old");
}

TEST_F(PtxCommand, LinksModules) {
  workspace.write("caller.ptx", header + R"(.extern .func (.reg .b32 r) step(.reg .b32 x);
    .visible .entry k(.param .u64 data) {
      .reg .b32 x; .reg .b64 at;
      ld.param.u64 at, [data]; ld.u32 x, [at]; call (x), step, (x); st.u32 [at], x;
    })");
  workspace.write("callee.ptx", header + R"(.visible .global .u32 size = 2;
    .visible .func (.reg .b32 r) step(.reg .b32 x) { ld.global.u32 r, [size]; add.u32 r, r, x; })");
  const Outcome alone = compile({"caller.ptx", "-o", "k.hsaco"});
  EXPECT_EQ(alone.status, 87);
  EXPECT_THAT(alone.errors, HasSubstr("caller.ptx:7: call: the module does not define step"));
  const Outcome linked = compile({"caller.ptx", "callee.ptx", "-o", "k.hsaco"});
  ASSERT_EQ(linked.status, 0) << linked;
  EXPECT_EQ(resultOf("k.hsaco"), "#");
}

TEST_F(PtxCommand, AFaultNamesItsLineOfPtx) {
  workspace.write("k.ptx", kernelWith("ld.param.u64 %rd1, [data];\nst.global.u32 [%rd1+1000000], 1;"));
  ASSERT_EQ(compile({"k.ptx", "-g", "-o", "k.hsaco"}).status, 0);
  EXPECT_THAT(resultOf("k.hsaco"), HasSubstr("k.ptx:8"));
}

TEST_F(PtxCommand, FusesOnlyWhenAsked) {
  const std::string_view body = "mul.f32 %f5, %f1, %f2; add.f32 %f5, %f5, %f3; st.f32 [%rd1], %f5;";
  EXPECT_THAT(assemblyOf(body), Not(HasSubstr("v_fma")));
  EXPECT_THAT(assemblyOf(body, {"-DPTX_FAST"}), HasSubstr("v_fma"));
  EXPECT_THAT(assemblyOf("mul.rn.f32 %f5, %f1, %f2; add.rn.f32 %f5, %f5, %f3; st.f32 [%rd1], %f5;", {"-DPTX_FAST"}),
              Not(HasSubstr("v_fma")));
}

TEST_F(PtxCommand, TakesSeveralTrapsInOneKernel) {
  EXPECT_THAT(assemblyOf("setp.eq.f32 %p1, %f1, %f2; @%p1 trap; st.f32 [%rd1], %f3; list: .branchtargets a, b;"
                         "brx.idx %r0, list; a: st.f32 [%rd1+4], %f4; trap; b: ret;"),
              HasSubstr("s_trap"));
}

TEST_F(PtxCommand, UsesGlobalAccessesAndNativeConversions) {
  // The generic address of `depot` must not make the other accesses flat.
  const std::string assembly =
      assemblyOf(".local .b32 depot; cvta.local.u64 %rd2, depot; st.global.u64 [%rd1+8], %rd2;"
                 "cvt.rzi.s32.f32 %r1, %f1; cvt.rz.f16x2.f32 %r2, %f2, %f3; st.v2.b32 [%rd1], {%r1, %r2};");
  EXPECT_THAT(assembly, HasSubstr("global_load"));
  EXPECT_THAT(assembly, HasSubstr("v_cvt_i32_f32"));
  EXPECT_THAT(assembly, HasSubstr("v_cvt_pk_rtz_f16_f32"));
  for (const char* slower : {"flat_load", "flat_store", "v_cndmask", "v_cmp"})
    EXPECT_THAT(assembly, Not(HasSubstr(slower)));
}

} // namespace
} // namespace drywave::ptx

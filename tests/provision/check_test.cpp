#include "mocks.h"
#include "provision/diagnosis.h"

namespace drywave::provision {
namespace {

using ToolchainList = Mocks;

TEST_F(ToolchainList, FindsEachKindOfInstallation) {
  addClang("rocm/lib/llvm/bin/clang");
  addHipHeaders("rocm", 7);
  const std::string sdk = "venv/lib/python3.12/site-packages/_rocm_sdk_core";
  addClang(sdk + "/lib/llvm/bin/amdclang++");
  write(sdk + "/lib/llvm/amdgcn/bitcode/ocml.bc", "");
  addClang("llvm-99/bin/clang");
  addScript("oneapi/bin/icpx", "echo DPC++ 2025");
  addScript("oneapi/bin/sycl-ls", "");
  write("oneapi/lib/libsycl.so", "");
  addScript("broken/bin/clang", "echo libLLVM is missing >&2; exit 127");
  setVariable("ROCM_PATH", path("rocm"));
  setVariable("VIRTUAL_ENV", path("venv"));
  setVariable("PATH", path("llvm-99/bin:") + path("oneapi/bin:") + path("broken/bin:/usr/bin:/bin"));

  const Outcome outcome = toolchain("list");
  EXPECT_TRUE(outcome.output.starts_with(path("rocm (rocm, the default)\n"))) << outcome;
  EXPECT_THAT(outcome.output,
              AllOf(HasSubstr("7.0.0 in " + path("rocm\n")), HasSubstr(path(sdk + " (rocm-python)")),
                    HasSubstr(path(sdk + "/lib/llvm/amdgcn/bitcode\n")), HasSubstr(path("llvm-99 (clang)")),
                    HasSubstr(path("oneapi (dpcpp)\n  compiler          DPC++ 2025\n"))));
  EXPECT_THAT(outcome.errors, HasSubstr("broken/bin/clang does not start: libLLVM is missing"));
  EXPECT_THAT(toolchain("list --json").output, HasSubstr(R"("kind":"rocm-python")"));
}

TEST_F(ToolchainList, GoesOnWhenRocmPathIsWrong) {
  setVariable("ROCM_PATH", "nowhere");
  addClang("llvm-99/bin/clang");
  setVariable("PATH", path("llvm-99/bin:/usr/bin:/bin"));
  const Outcome outcome = toolchain("list");
  EXPECT_THAT(outcome.errors, HasSubstr("ROCM_PATH names nowhere"));
  EXPECT_THAT(outcome.output, AllOf(HasSubstr(path("llvm-99 (clang)")), Not(HasSubstr("the default"))));
}

class ToolchainCheck : public Mocks {
protected:
  /// A DPC++ whose driver only looks for libspirv: `wanted` is what it then names, `place` where it looks.
  void addDpcpp(const std::string& wanted, const std::string& place) const {
    write("dpcpp/lib/libsycl.so", "");
    addScript("dpcpp/bin/icpx", "case \"$*\" in --version) exit 0 ;; *-fsyntax-only*) test -f '" + place +
                                    "' && exit 0 ;; esac\necho \"error: cannot find '" + wanted +
                                    "'; provide path via '-fsycl-libspirv-path'\" >&2; exit 1");
  }

  /// A library that needs the HIP runtime of a ROCm that no machine has, unless it looks in the folder "runtime".
  void addUserOfRuntime(const std::string& name) const {
    write(name, "");
    shell(
        "mkdir -p runtime; echo | \"$CLANG\" -xc - -shared -o runtime/libamdhip64.so.99 -Wl,-soname,libamdhip64.so.99\n"
        "echo | \"$CLANG\" -xc - -xnone -shared -Wl,--no-as-needed runtime/libamdhip64.so.99 -o " +
        name);
  }

  /// The mocks compile neither HIP nor SYCL, so only the diagnoses are of interest.
  std::string diagnosesOf(const std::string& root, const std::string& language) const {
    return toolchain("check " + root + " --arch gfx942 --language " + language, 1).output;
  }
};

TEST_F(ToolchainCheck, TheSystemsCompilerPassesInEveryLanguage) {
  EXPECT_THAT(
      toolchain("check --arch gfx1100").output,
      HasSubstr(
          "hip      opencl   asm      llvm     ptx\ngfx1100          passed   passed   passed   passed   passed\n"));
}

TEST_F(ToolchainCheck, TheAssemblySuitsEveryFamily) {
  EXPECT_THAT(toolchain("check --language asm --arch gfx908,gfx90a,gfx950,gfx1030,gfx1201,gfx1250").output,
              HasSubstr("6 of 6 trials passed"));
}

TEST_F(ToolchainCheck, TriesTheTargetsThatTheCompilerKnows) {
  addClang("old/bin/clang", R"(case "$*" in *supported-cpus*) printf '\tgfx90a\n\tgfx1030\n'; exit ;; esac)");
  EXPECT_THAT(toolchain("check old --language asm").output,
              AllOf(HasSubstr("2 of 2 trials passed"), HasSubstr("does not know gfx908, gfx942,")));
}

TEST_F(ToolchainCheck, SaysWhereATrialFailed) {
  addClang("bad/bin/clang", R"(case "$*" in
      *gfx908*) echo no such GPU >&2; exit 1 ;;
      *gfx90a*) change='s/v0, 5, 1/v0, 5, 2/' ;;
      *gfx942*) change='s/dwordx2 s.2:3., s.0:1., 0/dword s2, s[0:1], 0/' ;;
      *) exec "$CLANG" "$@" ;;
    esac
    for word; do shift; case $word in *.S) sed "$change" "$word" >wrong.S; word=wrong.S ;; esac; set -- "$@" "$word"; done)");
  const std::string words = "check bad --language asm --arch gfx908,gfx90a,gfx942,gfx950";
  EXPECT_THAT(toolchain(words, 1).output,
              AllOf(HasSubstr("asm on gfx908 failed to compile"), HasSubstr("no such GPU"),
                    HasSubstr("asm on gfx90a failed to compare:\n  thread 0 computed 2, and should have computed 1"),
                    HasSubstr("asm on gfx942 failed to run"), HasSubstr("1 of 4 trials passed")));
  EXPECT_THAT(toolchain(words + " --json", 1).output,
              AllOf(HasSubstr(R"("passed":false)"), HasSubstr(R"("failedAt":"compare")")));
}

TEST_F(ToolchainCheck, RejectsWhatItDoesNotKnow) {
  EXPECT_THAT(toolchain("check --language opncl", 2).errors, HasSubstr("did you mean opencl?"));
  EXPECT_THAT(toolchain("check --arch gfx94", 2).errors, HasSubstr("did you mean gfx942?"));
  EXPECT_THAT(toolchain("check .", 2).errors, HasSubstr("has no clang"));
}

TEST_F(ToolchainCheck, DiagnosesDeviceLibraries) {
  addScript("llvm/bin/clang", "test \"$1\" = --version");
  EXPECT_THAT(diagnosesOf("llvm", "opencl"), HasSubstr("[borrowed-device-libraries]\n  remedy: without drywave, pass"));
  write("llvm/amdgcn/bitcode/ocml.bc", "");
  EXPECT_THAT(diagnosesOf("llvm", "opencl"),
              AllOf(HasSubstr("bitcode lack ockl.bc,"), HasSubstr("[missing-device-libraries]\n  remedy: install")));

  // This machine has both, and would lend them to any folder.
  const std::vector<Diagnosis> diagnoses = diagnose({.root = "/bare"}, {"hip"});
  ASSERT_EQ(diagnoses.size(), 2);
  EXPECT_EQ(diagnoses[0].name + ' ' + diagnoses[1].name, "missing-device-libraries missing-hip-headers");
  EXPECT_TRUE(diagnoses[0].isError && diagnoses[1].isError);
  EXPECT_TRUE(diagnose({.root = "/bare"}, {"asm"}).empty());
}

TEST_F(ToolchainCheck, DiagnosesARuntimeThatOnlyDrywaveSupplies) {
  addScript("rocm/bin/clang", "test \"$1\" = --version");
  addHipHeaders("rocm", 99);
  EXPECT_THAT(
      diagnosesOf("rocm", "hip"),
      AllOf(HasSubstr("need libamdhip64.so.99, which does not resolve without drywave"), HasSubstr("of ROCm 99")));
  addUserOfRuntime("user.so");
  setVariable("LD_LIBRARY_PATH", path("runtime"));
  EXPECT_THAT(diagnosesOf("rocm", "hip"), Not(HasSubstr("unresolved-hip-runtime")));
}

TEST_F(ToolchainCheck, DiagnosesTheAdapterAndItsRuntime) {
  addDpcpp("unused", "/bin/sh");
  EXPECT_THAT(diagnosesOf("dpcpp", "sycl"),
              AllOf(HasSubstr("[missing-adapter]\n  remedy: use drywave's"), Not(HasSubstr("libspirv]"))));
  addUserOfRuntime("dpcpp/lib/libur_adapter_hip.so.0");
  EXPECT_THAT(diagnosesOf("dpcpp", "sycl"),
              AllOf(HasSubstr("libur_adapter_hip.so.0 does not find libamdhip64.so.99 [unresolved-hip-runtime]"),
                    Not(HasSubstr("missing-adapter"))));

  shell("mkdir lib; cp -r runtime lib/drywave");
  setVariable("LD_LIBRARY_PATH", path("lib/drywave"));
  EXPECT_THAT(diagnosesOf("dpcpp", "sycl"), HasSubstr("unresolved-hip-runtime"));
  setVariable("LD_LIBRARY_PATH", path("runtime"));
  EXPECT_THAT(diagnosesOf("dpcpp", "sycl"), Not(HasSubstr("unresolved-hip-runtime")));
}

TEST_F(ToolchainCheck, DiagnosesLibspirvWithARemedyThatWorks) {
  const std::string wanted = path("dpcpp/lib/clang/22/lib/amdgpu-amd-amdhsa/libspirv.bc");
  addDpcpp(wanted, wanted);
  write("dpcpp/lib/clang/22/lib/nvptx64-nvidia-cuda/libspirv.bc", "");
  EXPECT_THAT(diagnosesOf("dpcpp", "sycl"), HasSubstr("has no libspirv.bc for AMD GPUs [missing-libspirv]"));

  write("dpcpp/lib/clang/22/lib/amdgcn-amd-amdhsa/libspirv.bc", "");
  const std::string report = diagnosesOf("dpcpp", "sycl");
  ASSERT_THAT(report, HasSubstr("amdgcn-amd-amdhsa, which the driver does not search [misplaced-libspirv]"));
  const size_t start = report.find("ln -s");
  shell(report.substr(start, report.find('"', start) - start));
  EXPECT_THAT(diagnosesOf("dpcpp", "sycl"), Not(HasSubstr("libspirv]")));
}

TEST_F(ToolchainCheck, FindsLibspirvWhenTheDriverGivesOnlyItsName) {
  addDpcpp("remangled.libspirv-amdgcn-amd-amdhsa.bc", "/nowhere");
  const std::string file = write("dpcpp/share/remangled.libspirv-amdgcn-amd-amdhsa.bc", "");
  EXPECT_THAT(diagnosesOf("dpcpp", "sycl"), HasSubstr("remedy: pass -fsycl-libspirv-path=" + file));
}

} // namespace
} // namespace drywave::provision

#include "mocks.h"

namespace drywave::provision {
namespace {

const std::string quickly = " --without drywave --without sysroot --language asm --arch gfx942";

class ToolchainPack : public Mocks {
protected:
  ToolchainPack() {
    addClang("mock/bin/clang");
    addScript("mock/bin/ld.lld", "");
    write("mock/LICENSE", "the mock's licence");
  }
};

TEST_F(ToolchainPack, AProgramTakesItsLibrariesAlong) {
  shell(R"(mkdir private; cd private
    echo 'int inner(void) { return 42; }' | "$CLANG" -xc - -shared -fPIC -o libinner.so
    echo 'int inner(void); int outer(void) { return inner(); }' |
      "$CLANG" -xc - -shared -fPIC -o libouter.so -L. -linner -Wl,-rpath,"$PWD"
    echo 'int outer(void); int main(void) { return outer(); }' |
      "$CLANG" -xc - -o ../mock/bin/llvm-ar -L. -louter -Wl,-rpath,"$PWD"
    ln -s llvm-ar ../mock/bin/llvm-ranlib
    touch ../mock/bin/unrelated ../mock/bin/lld-link; ln -s clang ../mock/bin/clang-22)");
  EXPECT_THAT(toolchain("pack mock -o out/mock.tar.gz" + quickly).errors,
              HasSubstr("no licence was found for " + path("private/libinner.so")));

  shell("rm -r private mock; mkdir 'new place'; tar -xf out/mock.tar.gz -C 'new place'\n"
        "cd out; sha256sum --check mock.tar.gz.sha256 CHECKS-PASSED");
  EXPECT_EQ(run({path("new place/bin/llvm-ranlib")}).status, 42);
  EXPECT_EQ(shell("readlink 'new place/bin/llvm-ranlib'"), "llvm-ar\n");
  EXPECT_TRUE(has("new place/bin/lld-link") && has("new place/bin/clang-22"));
  EXPECT_FALSE(has("new place/bin/unrelated"));
  EXPECT_EQ(read("new place/share/licenses/mock/LICENSE"), "the mock's licence");
  EXPECT_TRUE(has("new place/include/hip/hip_runtime.h") && has("new place/amdgcn/bitcode/ocml.bc"));
  EXPECT_EQ(shell("LC_ALL=C ls -A out"), "BUILD-INFO.txt\nCHECKS-PASSED\nmock.tar.gz\nmock.tar.gz.sha256\n");

  const std::string inside = read("new place/BUILD-INFO.txt"), beside = read("out/BUILD-INFO.txt");
  EXPECT_TRUE(inside.starts_with("drywave toolchain, format 1\n") && beside.starts_with(inside)) << beside;
  EXPECT_THAT(inside, AllOf(HasSubstr("\nneeds-glibc: 2."), HasSubstr("\nneeds-libraries: libc.so.6\n")));
  EXPECT_THAT(beside, AllOf(HasSubstr("\npassed: asm on gfx942\n"), HasSubstr("\nchecks: passed\n")));
}

TEST_F(ToolchainPack, TheUnpackedDrywaveUsesThePackedCompilerAndHeaders) {
  addClang("mock/bin/clang", "echo \"$0 $*\" >>'" + path("calls") + "'");
  addScript("mock/bin/llvm-ar", "");
  toolchain("pack mock -o out/all.tar --language hip --arch gfx1100");
  EXPECT_THAT(read("calls"), testing::ContainsRegex("unpacked/bin/clang .*--rocm-path=[^ ]*/unpacked "));

  shell("mkdir moved; tar -xf out/all.tar -C moved; rm out/all.tar");
  if (has("moved/sysroot/usr/include/stdio.h")) { // Only Debian and its kin have one to pack.
    EXPECT_THAT(read("calls"), HasSubstr("/unpacked/sysroot "));
    EXPECT_TRUE(has("moved/share/licenses/libc6-dev/copyright"));
    // As on a system that has a library, but no compiler of its own.
    write("user.c", "#include <zstd.h>\nint main(void) { return ZSTD_versionNumber() == 0; }");
    if (isFile("/usr/include/zstd.h"))
      shell("DRYWAVE_PACKED_SYSROOT=1 moved/lib/drywave/rocm/bin/amdclang user.c -lzstd; ./a.out\n"
            "! DRYWAVE_PACKED_SYSROOT=only moved/lib/drywave/rocm/bin/amdclang -c user.c");
  }
  EXPECT_TRUE(shell("moved/bin/drywave toolchain list").starts_with(path("moved (packed, the default)")));
  EXPECT_THAT(shell("ldd moved/bin/drywave | grep libLLVM"), HasSubstr(path("moved/bin/../lib/bundled/libLLVM")));
  EXPECT_EQ(shell("moved/bin/hipconfig --include-folder"), path("moved/include"));

  write("CMakeLists.txt", "cmake_minimum_required(VERSION 3.21)\nproject(user C)\n"
                          "message(STATUS \"uses ${CMAKE_C_COMPILER} ${CMAKE_AR}\")");
  EXPECT_THAT(shell("CC= cmake -B b --toolchain \"$PWD/moved/share/drywave/cmake/toolchain.cmake\""),
              HasSubstr("uses " + path("moved/lib/drywave/rocm/bin/amdclang ") + path("moved/bin/llvm-ar")));
}

TEST_F(ToolchainPack, AFailedCheckKeepsTheArchiveAndWithdrawsAnEarlierPass) {
  toolchain("pack mock --whole -o out/mock.tar.zst" + quickly);
  EXPECT_TRUE(has("out/CHECKS-PASSED"));

  // This one works where it is, and nowhere else.
  addClang("mock/bin/clang", "case $0 in */mock/bin/*) ;; *) test \"$1\" = --version || exit 1 ;; esac");
  toolchain("check mock --language asm --arch gfx942");
  EXPECT_THAT(toolchain("pack mock --whole -o out/mock.tar.zst" + quickly, 1).output, HasSubstr("the archive stays"));
  EXPECT_FALSE(has("out/CHECKS-PASSED"));
  EXPECT_THAT(read("out/BUILD-INFO.txt"), HasSubstr("\nfailed: asm on gfx942\nchecks: failed\n"));
  shell("cd out; sha256sum --check mock.tar.zst.sha256");
}

TEST_F(ToolchainPack, TheSameFilesAndTimeGiveTheSameArchive) {
  setVariable("SOURCE_DATE_EPOCH", "1700000000");
  toolchain("pack mock --whole -o a/mock.tar.gz" + quickly);
  toolchain("pack mock --whole -o b/mock.tar.gz" + quickly);
  EXPECT_EQ(read("a/CHECKS-PASSED"), read("b/CHECKS-PASSED"));
}

TEST_F(ToolchainPack, RefusesBeforeItCopies) {
  EXPECT_THAT(toolchain("pack mock -o out.tar.xz", 2).errors, HasSubstr("must end in .tar.zst, .tar.gz or .tar"));
  EXPECT_THAT(toolchain("pack mock -o out.tar.gz --level 12", 2).errors, HasSubstr("its highest is 9"));
  EXPECT_THAT(toolchain("pack mock --whole -o mock/out", 2).errors, HasSubstr("cannot be inside"));
  addScript("mock/bin/icpx", "");
  EXPECT_THAT(toolchain("pack mock -o out", 2).errors, HasSubstr("Intel's own compiler"));
}

TEST_F(ToolchainPack, ANewerFormatIsRefusedByName) {
  write("mock/BUILD-INFO.txt", "drywave toolchain, format 2\n");
  EXPECT_THAT(toolchain("check mock", 87).errors, HasSubstr("up to version 1, and this one has version 2"));
  write("mock/BUILD-INFO.txt", "Someone else's notes\n");
  toolchain("check mock --language asm --arch gfx942");
}

class ToolchainBuild : public Mocks {
protected:
  /// The recipe pins the first of two commits. Each step notes in "trace" that it ran.
  ToolchainBuild() {
    addClang("repository/clang");
    write("repository/COPYING", "first");
    commit = shell(R"(cd repository; git init -q; git add .
      save() { git -c user.name=test -c user.email=test@invalid -c commit.gpgsign=false commit -qam "$1"; }
      save first; git rev-parse HEAD; echo second >COPYING; save second)")
                 .substr(0, 40);
    write("recipe.toml", recipe());
  }

  std::string recipe() const {
    return R"(name = "mock"
      var.commit = { default = ")" +
           commit + R"(" }
      var.flavour = { default = "plain" }
      source = { url = "repository", commit = "${commit}", licences = ["COPYING"] }
      check = { targets = ["gfx942", "gfx950"], languages = ["asm"] }
      [[step]]
      name = "configure"
      run = ["sh", "-c", "echo configure >>../../trace"]
      [[step]]
      name = "build"
      run = ["sh", "-ec", """echo build -j${jobs} >>../../trace
             if test -e ../../disk-full; then echo No space left; exit 3; fi
             mkdir -p ${install}/bin; cp ${source}/clang ${install}/bin"""]
      [[step]]
      name = "fix-up"
      run = ["sh", "-c", "echo fix-up ${flavour} >>../../trace; ln -sf clang ${install}/bin/clang++"]
    )";
  }

  Outcome build(const std::string& more, int status = 0) const {
    return toolchain("build recipe.toml --work work -o out --without drywave --without sysroot " + more, status);
  }

  std::string takeTrace() const { return shell("touch trace; cat trace; rm trace"); }

  std::string commit;
};

TEST_F(ToolchainBuild, ResumesAtTheStepThatFailedOrChanged) {
  write("disk-full", "");
  EXPECT_THAT(build("-j3", 1).errors,
              AllOf(HasSubstr("'build' failed with status 3"), HasSubstr("\n  No space left\n")));
  EXPECT_EQ(takeTrace(), "configure\nbuild -j3\n");

  shell("rm disk-full; mv repository elsewhere");
  EXPECT_THAT(build("-j2").output, HasSubstr("2 of 2 trials passed"));
  EXPECT_EQ(takeTrace(), "build -j2\nfix-up plain\n");
  const std::string archive = "out/mock-" + commit.substr(0, 12) + "-linux-x86_64.tar.gz";
  EXPECT_EQ(shell("tar -xOf " + archive + " share/licenses/mock/COPYING"), "first");
  EXPECT_THAT(shell("tar -tvf " + archive), HasSubstr(" bin/clang++ -> clang\n"));
  EXPECT_THAT(read("out/BUILD-INFO.txt"),
              AllOf(HasSubstr("source: " + path("repository ") + commit), HasSubstr("variable: flavour=plain\n"),
                    HasSubstr("step: configure: sh -c"), HasSubstr("passed: asm on gfx942 gfx950\n")));
  EXPECT_TRUE(has("out/CHECKS-PASSED"));

  build("-j1 --var flavour=spiced --arch gfx90a");
  EXPECT_EQ(takeTrace(), "fix-up spiced\n");
  EXPECT_THAT(read("out/BUILD-INFO.txt"), HasSubstr("passed: asm on gfx90a\n"));
}

TEST_F(ToolchainBuild, StartsOverForAnotherCommitOrAMissingFolder) {
  write("disk-full", "");
  const std::string both = "configure\nbuild -j1\n", head = shell("git -C repository rev-parse HEAD").substr(0, 40);
  build("-j1", 1);
  write("work/install/stale", "");
  build("-j1 --var commit=" + head, 1);
  EXPECT_EQ(takeTrace(), both + both);
  EXPECT_EQ(read("work/source/COPYING"), "second\n");
  EXPECT_FALSE(has("work/install/stale"));
  for (const std::string folder : {"build", "source"}) {
    shell("rm -rf work/" + folder);
    build("-j1 --var commit=" + head, 1);
    EXPECT_EQ(takeTrace(), both) << folder;
  }
  EXPECT_THAT(build("--var commit=" + std::string(40, 'a'), 1).errors, HasSubstr("the step 'fetch' failed"));
}

TEST_F(ToolchainBuild, LeavesOtherPeoplesFoldersAlone) {
  write("work/install/precious", "");
  EXPECT_THAT(build("", 2).errors, HasSubstr("choose another folder with --work"));
  write("work/state.txt", "my notes");
  EXPECT_THAT(build("", 2).errors, HasSubstr("drywave did not write this file"));
  write("work/state.txt", "drywave toolchain build, format 2\n");
  EXPECT_THAT(build("", 87).errors, HasSubstr("up to version 1, and it has version 2"));
  EXPECT_TRUE(has("work/install/precious"));
}

TEST_F(ToolchainBuild, InstallsOnlyTheMissingPackagesAndOnlyWhenAsked) {
  write("recipe.toml", recipe() + "[dependencies]\napt = ['present', 'absent']\nhint = 'ask for ${flavour}'");
  addScript("tools/dpkg-query", "case \"$*\" in *present) echo installed ;; esac");
  addScript("tools/apt-get", "echo \"$*\" >>apt-calls; test \"$1\" = update");
  addScript("tools/sudo", "exec \"$@\"");
  setVariable("PATH", path("tools:/usr/bin:/bin"));
  EXPECT_THAT(build("--dry-run --install-deps").errors, HasSubstr("would install: absent\nask for plain"));
  EXPECT_FALSE(has("apt-calls"));
  EXPECT_THAT(build("--install-deps", 1).errors, HasSubstr("apt could not install absent"));
  EXPECT_EQ(read("apt-calls"), "update\ninstall --yes --no-install-recommends absent\n");
}

TEST_F(ToolchainBuild, RejectsABadRecipeBeforeAnythingRuns) {
  const auto complaintAbout = [&](const std::string& text, int status = 2) {
    write("recipe.toml", text);
    return build("", status).errors;
  };
  EXPECT_THAT(build("--var commit=main", 2).errors, HasSubstr("'main' does not pin the source"));
  EXPECT_THAT(build("--var jobs=2", 2).errors, HasSubstr("drywave sets 'jobs' itself"));
  EXPECT_THAT(build("--var flavor=x", 2).errors, HasSubstr("did you mean flavour?"));
  EXPECT_THAT(complaintAbout("format-version = 2\n" + recipe(), 87), HasSubstr("up to version 1"));
  EXPECT_THAT(complaintAbout(recipe() + "[[step]]\nname = 'build'\nrun = ['true']"), HasSubstr("an earlier step"));
  EXPECT_THAT(complaintAbout(recipe() + "[[step]]\nname = 'more'\nrun = []"), HasSubstr("the list is empty"));
  EXPECT_THAT(complaintAbout(recipe() + "[dependences]"), HasSubstr("did you mean dependencies?"));
  EXPECT_THAT(toolchain("build intel-lvm -o out", 2).errors, HasSubstr("did you mean intel-llvm?"));
  EXPECT_FALSE(isFolder(path("work")));
}

// The real source takes hours to build. Here a stand-in has its configure script and its build target.
TEST_F(ToolchainBuild, TheRecipeForIntelLlvmRunsOnAStandIn) {
  EXPECT_THAT(toolchain("build intel-llvm -o out --dry-run").output,
              HasSubstr("intel/llvm.git dfcf0080a27749a5c8c73b9d83658593726b01ea\n"));
  write("repository/buildbot/configure.py", "import sys\nprint(sys.argv)\n");
  addClang("repository/clang", R"(if test "$1" = -print-resource-dir; then echo "${0%/bin/*}/lib/clang/22"; exit; fi)");
  addScript("tools/cmake",
            R"(echo "$*"; cd ../install; mkdir -p bin lib/clang/22/lib/amdgcn-amd-amdhsa; cp ../source/clang bin
                              touch lib/libur_adapter_hip.so.0 lib/clang/22/lib/amdgcn-amd-amdhsa/libspirv.bc)");
  setVariable("PATH", path("tools:") + *environmentVariable("PATH"));
  addHipHeaders("rocm", 7);
  for (const char* file : {"amdgcn/bitcode/ocml.bc", "share/hip/version", "share/doc/hip/LICENSE.md"})
    write(std::string("rocm/") + file, "");
  write("rocm/.info/version", "7.0.2\n");
  const std::string head = shell("cd repository; git add .; git -c user.name=test -c user.email=test@invalid "
                                 "-c commit.gpgsign=false commit -qm third; git rev-parse HEAD");
  shell("sed 's|^url = .*|url = \"repository\"|' '" + harness::projectFile("share/toolchains/intel-llvm.toml") +
        "' >recipe.toml");

  const std::string words =
      "--language asm -j5 --var rocm-path=" + path("rocm") + " --var commit=" + head.substr(0, 40);
  EXPECT_THAT(build(words + " --var rocm=7.1", 1).errors, HasSubstr("\n  " + path("rocm is not ROCm 7.1")));
  EXPECT_THAT(build(words).output, AllOf(HasSubstr("\ngfx942 "), HasSubstr("\ngfx950 ")));
  EXPECT_THAT(read("work/logs/configure.log"), HasSubstr("'--hip', '--no-assertions', '--disable-jit'"));
  EXPECT_THAT(read("work/logs/build.log"), HasSubstr("--target deploy-sycl-toolchain --parallel 5"));
  EXPECT_THAT(shell("tar -tvf out/*.tar.gz"), AllOf(HasSubstr("lib/amdgpu-amd-amdhsa -> amdgcn-amd-amdhsa"),
                                                    HasSubstr("share/licenses/hip/LICENSE.md")));
}

} // namespace
} // namespace drywave::provision

// Graphs, textures and hiprtc, through programs that check their own results.
#include "harness/workspace.h"
#include "support/installation.h"

#include <gmock/gmock.h>

namespace drywave {
namespace {

using harness::Outcome;
using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;

std::string program(const std::string& name) { return harness::projectFile("tests/hip_features/programs/" + name); }

class Features : public testing::Test {
protected:
  Outcome run(const std::string& source, const std::string& which, const std::string& target = "gfx942") const {
    Outcome outcome = workspace.drywave({"run", "--arch", target, "--timeout", "120", program(source), "--", which});
    EXPECT_EQ(outcome.status, 0) << outcome;
    return outcome;
  }

  harness::Workspace workspace;
};

// One test runs all of a program's cases, so that it is compiled once.
TEST_F(Features, Graphs) {
  workspace.setVariable("DRYWAVE_DEVICES", "2");
  for (const char* which :
       {"edges", "copies", "updates", "ordering", "resources", "devices", "capture", "captureModes"})
    run("graphs.hip", which);
  EXPECT_THAT(run("graphs.hip", "transfers").errors, HasSubstr("cannot launch a graph that fills freed memory"));
  EXPECT_THAT(workspace.read("graph.dot"), AllOf(HasSubstr(R"(KERNEL\nappend(int*, int)\ngrid 1 x 1 x 1)"),
                                                 HasSubstr(R"(MEMCPY\nDtoD)"), ContainsRegex("node[0-9]+ -> node")));
}

TEST_F(Features, TexturesOnGfx90a) {
  run("textures.hip", "", "gfx90a");
  EXPECT_THAT(workspace.read("array.dot"), HasSubstr("HtoA"));
}

TEST_F(Features, TexturesOnGfx1201) { run("textures.hip", "", "gfx1201"); }

TEST_F(Features, NoTexturesOnGfx942) {
  EXPECT_THAT(run("host_only.hip", "noImages").errors, HasSubstr("gfx942 has no image instructions"));
}

TEST_F(Features, CompilingAtRunTime) {
  EXPECT_EQ(run("host_only.hip", "names").output, "_Z5scaleILi2EEvPi _ZN5space6offsetE\n");
  EXPECT_THAT(run("host_only.hip", "failures").output,
              AllOf(HasSubstr("gfx9000"), HasSubstr("given.hip:2:28: error: use of undeclared identifier 'missing'")));
  EXPECT_THAT(run("host_only.hip", "linking").errors, ContainsRegex("undefined .*root"));
}

TEST_F(Features, HiprtcIsFoundUnderItsOwnName) {
  workspace.write("open.cpp", R"(
    #include <cstdio>
    #include <dlfcn.h>
    int main(int, char** names) {
      while (*++names != nullptr)
        std::puts(reinterpret_cast<const char* (*)(int)>(dlsym(dlopen(*names, RTLD_NOW), "hiprtcGetErrorString"))(6));
    })");
  ASSERT_EQ(workspace.run({DRYWAVE_HOST_COMPILER, "-fuse-ld=lld", "open.cpp", "-o", "open", "-ldl"}).status, 0);
  for (const std::string name : {"libhiprtc.so", "libhiprtc.so.5", "/opt/rocm/lib/libhiprtc.so.6", "libhiprtc.so.7"})
    EXPECT_EQ(workspace.drywave({"run", "--", "./open", name}).output, "HIPRTC_ERROR_COMPILATION\n") << name;
  EXPECT_TRUE(isFile(installation::libraryFolder() + "/libhiprtc.so"));
}

} // namespace
} // namespace drywave

#include "harness/workspace.h"
#include "support/descriptor.h"
#include "support/installation.h"
#include "support/npy.h"
#include "support/text.h"

#include <fcntl.h>
#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include <csignal>
#include <cstring>
#include <filesystem>
#include <thread>

namespace drywave::harness {
namespace {

template <typename T>
ByteView bytesOf(const std::vector<T>& values) {
  return {reinterpret_cast<const uint8_t*>(values.data()), values.size() * sizeof(T)};
}

template <typename T>
std::vector<T> valuesIn(ByteView bytes) {
  std::vector<T> values(bytes.size() / sizeof(T));
  std::memcpy(values.data(), bytes.data(), bytes.size());
  return values;
}

testing::AssertionResult fails(const Outcome& outcome, int status, std::string_view words) {
  return testing::AssertionResult(outcome.status == status && outcome.errors.contains(words)) << outcome;
}

class LaunchCommand : public testing::Test, public Workspace {
protected:
  LaunchCommand() { write("in.bin", bytesOf(std::vector{1.0F, 2.0F, 3.0F})); }

  static std::vector<std::string> commandLine(const std::string& file, std::string_view words) {
    std::vector<std::string> arguments{installation::program(), "launch", file};
    for (const std::string& word : split(words, ' '))
      arguments.push_back(word);
    return arguments;
  }
  Outcome launchFile(const std::string& file, std::string_view words) const { return run(commandLine(file, words)); }
  Outcome launch(std::string_view words) const { return launchFile(kernels, words); }

  template <typename T>
  std::vector<T> values(std::string_view name) const {
    return valuesIn<T>(asBytes(read(name)));
  }

  /// The statistics of a launch that must give the right result.
  nlohmann::json scaleOnJit(const std::string& file) const {
    const Outcome outcome = launchFile(file, scale + " --engine jit --json");
    EXPECT_EQ(outcome.status, 0) << outcome;
    EXPECT_EQ(values<float>("out.bin"), (std::vector{0.5F, 1.0F, 1.5F}));
    std::filesystem::remove(path("out.bin"));
    return nlohmann::json::parse(outcome.output)["statistics"];
  }

  /// A code object, so that what follows needs no build cache.
  std::string compiled(const std::string& targets) const {
    const Outcome outcome = drywave({"compile", kernels, "--arch", targets, "-o", "kernels.co"});
    EXPECT_EQ(outcome.status, 0) << outcome;
    return "kernels.co";
  }

  const std::string kernels = projectFile("tests/launch/kernels.hip");
  const std::string scale =
      "--kernel scale --grid 1 --block 64 --arg out:out.bin:12 --arg in:in.bin --arg f32:0.5 --arg i32:3";
};

TEST_F(LaunchCommand, RunsASourceFileOnEachEngine) {
  for (const char* choice : {" --engine interp", " --engine jit", " --engine jit --arch gfx1100"}) {
    write("out.bin", "old");
    const Outcome outcome = launch(scale + choice);
    ASSERT_EQ(outcome.status, 0) << outcome;
    EXPECT_EQ(outcome.output + outcome.errors, "");
    EXPECT_EQ(values<float>("out.bin"), (std::vector{0.5F, 1.0F, 1.5F}));
  }
}

TEST_F(LaunchCommand, PassesEveryKindOfValue) {
  const Outcome outcome = launch("--kernel echo --grid 1 --block 1 --arg out:out.bin:48 --arg i32:-2147483648 --arg "
                                 "u32:0xffffffff --arg i64:-5 --arg f64:2.25 --arg bytes:01027F --arg null");
  ASSERT_EQ(outcome.status, 0) << outcome;
  EXPECT_EQ(values<int64_t>("out.bin"), (std::vector<int64_t>{INT32_MIN, UINT32_MAX, -5, 9, 127, 1}));
}

TEST_F(LaunchCommand, ReadsAndWritesNumpyFiles) {
  write("in.npy", npy::format({{"<f4", {2, 2}}, bytesOf(std::vector{1.0F, 2.0F, 3.0F, 4.0F})}));
  const std::string start = "--kernel scale --grid 1 --block 4 --arg ", end = " --arg f32:2 --arg i32:4";
  const auto layoutOf = [&](std::string_view name) { return npy::parse(asBytes(read(name))).layout; };

  ASSERT_EQ(launch(start + "out:a.npy:16 --arg inout:in.npy:b.npy" + end).status, 0);
  EXPECT_EQ(valuesIn<float>(npy::parse(asBytes(read("a.npy"))).elements), (std::vector{2.0F, 4.0F, 6.0F, 8.0F}));
  EXPECT_EQ(layoutOf("a.npy"), (npy::Layout{"<f4", {4}}));
  EXPECT_EQ(read("b.npy"), read("in.npy"));

  ASSERT_EQ(launch(start + "out:c.npy:1x4xu32 --arg in:in.npy" + end).status, 0);
  EXPECT_EQ(layoutOf("c.npy"), (npy::Layout{"<u4", {1, 4}}));

  write("raw.npy", "sixteen raw byte");
  EXPECT_TRUE(fails(launch(start + "out:d.npy:16 --arg in:raw.npy" + end), 2, "raw.npy: this is no NumPy file"));
}

TEST_F(LaunchCommand, FindsAKernelByAnyNameThatFitsOnlyIt) {
  const auto advance = [&](const std::string& option) {
    return launch(option + "--grid 1 --block 1 --arg out:out.bin:4");
  };
  for (const char* name : {"advance<2>", "shapes::advance<2>", "advance<2>(int*)", "_ZN6shapes7advanceILi2EEEvPi"}) {
    const Outcome outcome = advance(std::string("--kernel ") + name + ' ');
    ASSERT_EQ(outcome.status, 0) << outcome;
    EXPECT_EQ(values<int>("out.bin"), std::vector{2});
  }
  EXPECT_TRUE(fails(advance("--kernel advance "), 2, "any of 2 kernels"));
  EXPECT_TRUE(fails(advance("--kernel vance<2> "), 2, "scale(float*, float const*, float, int)"));
  EXPECT_TRUE(fails(advance(""), 2, "name one"));
}

TEST_F(LaunchCommand, ChecksArgumentsAgainstTheSignature) {
  const auto with = [&](const std::string& last) {
    return launch("--kernel scale --grid 1 --block 1 --arg out:out.bin:12 --arg " + last);
  };
  EXPECT_TRUE(fails(with("in:in.bin"), 2, "scale(float*, float const*, float, int) takes 4 arguments"));
  EXPECT_TRUE(fails(with("i32:1 --arg f32:1 --arg i32:1"), 2, "argument 2 of scale("));
  EXPECT_TRUE(fails(with("null --arg f64:1 --arg i32:1"), 2, "must be float (f32:), not f64:1"));
  EXPECT_TRUE(fails(with("null --arg i32:1 --arg i32:1"), 2, "must be float (f32:), not i32:1"));
  EXPECT_TRUE(fails(with("null --arg f32:1 --arg in:in.bin"), 2, "argument 4"));
  EXPECT_TRUE(fails(with("in:gone.bin --arg f32:1 --arg i32:1"), 2, "cannot read gone.bin"));
  EXPECT_TRUE(fails(with("out:./out.bin:4 --arg f32:1 --arg i32:1"), 2, "both be written"));
  EXPECT_TRUE(fails(with("out:no/folder:4 --arg f32:1 --arg i32:1"), 2, "there is no folder"));
  EXPECT_TRUE(fails(with("out:big:0xfffffffffff --arg f32:1 --arg i32:1"), 2, "but the device has"));
  for (const char* spec : {"i32:2147483648", "u32:-1", "i32:1.5", "f32:1e99", "f32:x", "bytes:123", "bytes:zz",
                           "in:", "out:x", "out:x:", "out:x:4xq8", "inout:x", "local:0", "int:1"})
    EXPECT_TRUE(fails(with(spec), 2, std::string("--arg: ") + spec));
  EXPECT_FALSE(has("out.bin"));
}

TEST_F(LaunchCommand, RefusesBadShapesAndBadFiles) {
  const std::string rest = " --kernel forever --arg null";
  EXPECT_TRUE(fails(launch("--grid 0 --block 1" + rest), 2, "--grid"));
  EXPECT_TRUE(fails(launch("--grid 1,1,1,1 --block 1" + rest), 2, "three dimensions"));
  EXPECT_TRUE(fails(launch("--grid 1 --block 33,32" + rest), 2, "1024 threads"));
  EXPECT_TRUE(fails(launch("--grid 1 --block 1 --shared 65537" + rest), 2, "LDS"));
  setVariable("DRYWAVE_CUDA_DRIVER", "absent.so");
  EXPECT_TRUE(fails(launch("--grid 1 --block 1 --engine cuda" + rest), 87, "needs an NVIDIA GPU and its driver"));
  EXPECT_TRUE(fails(launchFile("in.bin", "--grid 1 --block 1"), 2, "in.bin"));
}

TEST_F(LaunchCommand, SaysWhichTargetItTookFromTheFile) {
  const std::string file = compiled("gfx1100");
  EXPECT_TRUE(fails(launchFile(file, scale), 0, "using gfx1100"));
  EXPECT_TRUE(fails(launchFile(file, scale + " --arch gfx942"), 2, "only for gfx1100"));
  write("cut.co", read(file).substr(0, 1000));
  EXPECT_TRUE(fails(launchFile("cut.co", scale), 2, "cut.co"));
}

TEST_F(LaunchCommand, LaysOutOpenClLocalPointers) {
  write("local.cl", R"(
    __kernel void both(__global int* out, __local char* small, __local int4* large) {
      __local volatile int fixed;
      fixed = 1, small[2] = 20, large[0] = 300;
      barrier(CLK_LOCAL_MEM_FENCE);
      out[0] = fixed + small[2] + large[0].x, out[1] = (int)(size_t)large % 16, out[2] = get_work_dim();
    })");
  const std::string start = "--grid 1,1 --block 1 --arg out:out.bin:12 --arg local:3 --arg ";
  const Outcome outcome = launchFile("local.cl", start + "local:16");
  ASSERT_EQ(outcome.status, 0) << outcome;
  EXPECT_EQ(values<int>("out.bin"), (std::vector{321, 0, 2}));
  EXPECT_TRUE(fails(launchFile("local.cl", start + "null"), 2, "local:BYTES"));
}

TEST_F(LaunchCommand, PrintsWhatAKernelPrintsButNotIntoTheReport) {
  const std::string greet = "--kernel greet --grid 1 --block 2 --arg i32:-7",
                    text = "thread 0 got -7\nthread 1 got -7\n";
  EXPECT_EQ(launch(greet).output, text);
  const Outcome outcome = launch(greet + " --json");
  EXPECT_EQ(outcome.errors, text);
  EXPECT_TRUE(nlohmann::json::parse(outcome.output)["fault"].is_null());
}

TEST_F(LaunchCommand, PrintsOpenClsBuffer) {
  // The test brings its own allocator, because some device libraries keep LLVM from lowering printf.
  write("print.cl", R"(
    __global char* __printf_alloc(uint bytes) {
      __global uint* buffer = ((__global uint* __constant*)__builtin_amdgcn_implicitarg_ptr())[9];
      return (__global char*)(buffer + 2) + __sync_fetch_and_add(buffer, bytes);
    }
    __kernel void print(float x, double y, long z, char c) {
      printf("one: %s %f %g %ld %c %d%%\n", "hello", x, y, z, c, -c);
      printf("%v3hld|%4.1v2hlf|%v4hhx|%v2hhd\n", (int3)(1, -2, 3), (float2)(x, 2), (uchar4)(1, 2, c, 255), (char2)(-1, c));
    })");
  const Outcome outcome = launchFile(
      "print.cl", "--grid 1 --block 1 --arg f32:1.5 --arg f64:1e100 --arg i64:-5000000000 --arg i8:65 -- -nogpulib");
  EXPECT_EQ(outcome.output, "one: hello 1.500000 1e+100 -5000000000 A -65%\n1,-2,3| 1.5, 2.0|1,2,41,ff|-1,65\n")
      << outcome;
}

TEST_F(LaunchCommand, WritesNothingAfterAFault) {
  write("out.bin", "old");
  const Outcome outcome = launch(scale + "0 --json");
  EXPECT_TRUE(fails(outcome, 86, "kernels.hip:7:"));
  EXPECT_TRUE(fails(outcome, 86, "argument 2 (in.bin)"));
  EXPECT_EQ(nlohmann::json::parse(outcome.output)["fault"]["thread"][0], 16);
  EXPECT_EQ(read("out.bin"), "old");
}

TEST_F(LaunchCommand, RefusesAnInstructionThatIsNotImplemented) {
  write("export.cl", "__kernel void draw() {\n  __asm__ volatile(\"exp mrt0 v0, v0, v0, v0\");\n}");
  const Outcome outcome = launchFile("export.cl", "--arch gfx1100 --grid 1 --block 1");
  EXPECT_TRUE(fails(outcome, 87, "exp mrt0"));
  EXPECT_TRUE(fails(outcome, 87, "export.cl:2"));
}

TEST_F(LaunchCommand, StopsAKernelThatNeverEnds) {
  const std::string forever = "--kernel forever --grid 2 --block 64 --arg out:out.bin:4";
  EXPECT_TRUE(fails(launch(forever + " --timeout 0.1"), 86, "timed out after 0.1 s"));

  const Descriptor errors(open(write("errors", "").c_str(), O_WRONLY));
  Process process(command(commandLine(kernels, forever + " --threads 2 --timeout 100")), {.errors = errors.get()});
  // Only a running kernel brings a second thread.
  const std::string status = "/proc/" + std::to_string(process.id()) + "/status";
  while (readTextFile(status).contains("Threads:\t1\n") && !readTextFile(status).contains("zombie"))
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  process.sendSignal(SIGINT);
  EXPECT_TRUE(fails({process.wait().code, "", read("errors")}, 130, "forever(int volatile*): interrupted"));
  EXPECT_FALSE(has("out.bin"));
}

TEST_F(LaunchCommand, KeepsGeneratedCodeInACacheThatMayBeDamagedOrMissing) {
  const std::string file = compiled("gfx942");
  setVariable("DRYWAVE_CACHE_DIR", path("cache"));
  EXPECT_EQ(scaleOnJit(file)["regionsFromCache"], 0);
  EXPECT_EQ(scaleOnJit(file)["regionsFromCache"], 1);
  for (const auto& entry : std::filesystem::directory_iterator(path("cache/jit")))
    std::filesystem::resize_file(entry, entry.file_size() - 1);
  EXPECT_EQ(scaleOnJit(file)["regionsFromCache"], 0);
  EXPECT_EQ(scaleOnJit(file)["regionsFromCache"], 1);

  setVariable("DRYWAVE_CPU", "x86-64-v2");
  EXPECT_EQ(scaleOnJit(file)["regionsFromCache"], 0);
  setVariable("DRYWAVE_CACHE_DIR", path("in.bin/cache"));
  EXPECT_EQ(scaleOnJit(file)["interpretedRuns"], 0);
  setVariable("DRYWAVE_CPU", "abacus");
  EXPECT_TRUE(fails(launchFile(file, scale), 2, "DRYWAVE_CPU"));
}

TEST_F(LaunchCommand, OnTheJitFailsWhenTheGeneratorDoes) {
  const std::string file = compiled("gfx942");
  createFolder(path("copy/bin"));
  createFolder(path("copy/lib/drywave"));
  std::filesystem::copy_file(installation::program(), path("copy/bin/drywave"));
  std::filesystem::copy_file(findProgram("false").value(), path("copy/lib/drywave/drywave-jit"));
  std::vector<std::string> arguments = commandLine(file, scale + " --engine jit");
  arguments.front() = path("copy/bin/drywave");
  EXPECT_TRUE(fails(run(arguments), 87, "the code generator died"));
  EXPECT_FALSE(has("out.bin"));
}

} // namespace
} // namespace drywave::harness

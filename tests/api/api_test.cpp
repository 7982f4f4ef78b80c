#include "harness/workspace.h"
#include "support/installation.h"

#include <drywave.h>
#include <gmock/gmock.h>

#include <atomic>
#include <thread>

namespace drywave {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

void ok(drywave_status status) { ASSERT_EQ(status, DRYWAVE_OK) << drywave_last_error(); }

void refused(drywave_status status, std::string_view message, drywave_status expected = DRYWAVE_INVALID_INPUT) {
  EXPECT_EQ(status, expected) << message;
  EXPECT_THAT(drywave_last_error(), HasSubstr(message));
}

drywave_argument valueOf(const auto& value) { return {&value, sizeof value}; } // NOLINT(bugprone-sizeof-expression)

/// Every test also shows that the library prints nothing.
class Api : public testing::Test {
protected:
  Api() {
    ok(drywave_file_open(path.c_str(), &file));
    createDevice({.size = sizeof(drywave_device_options), .target = "gfx1201"});
    testing::internal::CaptureStderr();
  }
  ~Api() override {
    drywave_result_destroy(result);
    drywave_file_close(file);
    drywave_device_destroy(device);
    EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
  }

  void createDevice(const drywave_device_options& options) {
    drywave_device_destroy(device);
    ok(drywave_device_create(&options, &device));
    ok(drywave_allocate(device, 4 * sizeof(int), reinterpret_cast<void**>(&memory)));
  }

  drywave_kernel* kernel(const char* name, const char* target = "gfx1201") const {
    drywave_kernel* found = nullptr;
    ok(drywave_file_find_kernel(file, target, name, &found));
    return found;
  }

  drywave_status launch(drywave_kernel* kernel, uint32_t threads, std::vector<drywave_argument> arguments,
                        uint64_t flags = 0) {
    const drywave_launch_options options{sizeof options,   {1}, {threads}, arguments.data(),
                                         arguments.size(), 0,   0,         flags};
    drywave_result_destroy(result);
    return drywave_launch(device, kernel, &options, &result);
  }

  drywave_fault fault() const {
    drywave_fault facts{sizeof facts};
    ok(drywave_result_get_fault(result, &facts));
    return facts;
  }

  const std::string path = installation::root() + "/tests/api/kernels.bundle";
  drywave_file* file = nullptr;
  drywave_device* device = nullptr;
  drywave_result* result = nullptr;
  int* memory = nullptr;
};

TEST_F(Api, ListsAndDisassembles) {
  const char* const* targets = nullptr;
  drywave_kernel* const* kernels = nullptr;
  size_t count = 0;
  ok(drywave_file_targets(file, &targets, &count));
  EXPECT_THAT(std::vector<std::string>(targets, targets + count), testing::UnorderedElementsAre("gfx90a", "gfx1201"));
  ok(drywave_file_kernels(file, "gfx90a:xnack-", &kernels, &count));
  ASSERT_EQ(count, 3U);
  EXPECT_EQ(kernels[0], kernel("reverse", "gfx90a"));

  drywave_kernel_info info{sizeof info};
  drywave_parameter_info parameter{sizeof parameter};
  const char* text = nullptr;
  ok(drywave_kernel_get_info(kernels[0], &info));
  ok(drywave_kernel_get_parameter(kernels[0], 1, &parameter));
  ok(drywave_kernel_disassemble(kernels[0], &text));
  EXPECT_STREQ(info.target, "gfx90a");
  EXPECT_EQ(info.wave_size, 64U);
  EXPECT_EQ(info.parameter_count, 2U);
  EXPECT_STREQ(parameter.kind, "dynamic_shared_pointer");
  EXPECT_EQ(parameter.offset, 8U);
  EXPECT_THAT(text, testing::AllOf(HasSubstr(": ds_write_b32 "), testing::EndsWith(": s_endpgm\n")));
}

TEST_F(Api, RunsOnBothEnginesWithLocalMemoryAndVariables) {
  for (const char* engine : {"interp", "jit"}) {
    createDevice({.size = sizeof(drywave_device_options), .target = "gfx1201", .engine = engine});
    std::vector<int> own{1, 2, 3, 4};
    int *values = own.data(), *offset = nullptr;
    size_t bytes = 0;
    ok(drywave_register(device, values, own.size() * sizeof(int)));
    ok(drywave_find_variable(device, kernel("store"), "offset", reinterpret_cast<void**>(&offset), &bytes));
    ASSERT_EQ(bytes, sizeof(int));
    *offset *= 2;
    ok(launch(kernel("reverse"), 4, {valueOf(values), {nullptr, 16}}));
    EXPECT_THAT(own, ElementsAre(14, 13, 12, 11));
    EXPECT_EQ(fault().cause, DRYWAVE_FAULT_NONE);

    ok(drywave_unregister(device, values));
    EXPECT_EQ(launch(kernel("reverse"), 4, {valueOf(values), {nullptr, 16}}), DRYWAVE_KERNEL_FAULT);
    EXPECT_EQ(fault().cause, DRYWAVE_FAULT_READ);
  }
}

TEST_F(Api, HandsOverOutputAndFaultsAndGoesOn) {
  testing::internal::CaptureStdout();
  const drywave_status status = launch(kernel("store"), 1, {valueOf(memory + 4), valueOf(7)});
  EXPECT_EQ(testing::internal::GetCapturedStdout(), "");
  EXPECT_EQ(status, DRYWAVE_KERNEL_FAULT);
  const char* output = nullptr;
  ok(drywave_result_get_output(result, &output));
  EXPECT_STREQ(output, "storing 7\n");
  EXPECT_EQ(fault().cause, DRYWAVE_FAULT_WRITE);
  EXPECT_EQ(fault().address, reinterpret_cast<uint64_t>(memory + 4));
  EXPECT_THAT(fault().source_file, testing::EndsWith("kernels.cl"));
  EXPECT_EQ(fault().source_line, 11U);
  EXPECT_STREQ(fault().report, drywave_last_error());

  const std::array<uint64_t, 2> packed{reinterpret_cast<uint64_t>(memory), 8};
  ok(launch(kernel("store"), 1, {{packed.data(), 12}}, DRYWAVE_LAUNCH_PACKED));
  ok(drywave_result_get_output(result, &output));
  EXPECT_STREQ(output, "storing 8\n");
  EXPECT_EQ(*memory, 8);
}

TEST_F(Api, StopsAKernelThatNeverEnds) {
  std::jthread canceller([&] {
    while (std::atomic_ref(*memory) == 0)
      std::this_thread::yield();
    ok(drywave_device_cancel(device));
  });
  EXPECT_EQ(launch(kernel("spin"), 1, {valueOf(memory)}), DRYWAVE_KERNEL_FAULT);
  EXPECT_EQ(fault().cause, DRYWAVE_FAULT_CANCELLED);
  canceller.join();

  createDevice({.size = sizeof(drywave_device_options), .target = "gfx1201", .timeout_seconds = 0.01});
  EXPECT_EQ(launch(kernel("spin"), 1, {valueOf(memory)}), DRYWAVE_KERNEL_FAULT);
  EXPECT_EQ(fault().cause, DRYWAVE_FAULT_TIMEOUT);
}

TEST_F(Api, RefusesMistakesByName) {
  drywave_file* other = file;
  drywave_kernel* found = nullptr;
  void* pointer = nullptr;
  refused(drywave_file_open("absent.hsaco", &other), "absent.hsaco");
  EXPECT_EQ(other, nullptr);
  refused(drywave_file_open(nullptr, &other), "'path' is null");
  refused(drywave_file_find_kernel(file, "gfx942", "store", &found), "no code for gfx942");
  refused(drywave_file_find_kernel(file, nullptr, "stor", &found), "store");
  refused(launch(kernel("store"), 1, {valueOf(memory)}), "takes 2 arguments, not 1");
  refused(launch(kernel("store"), 1, {valueOf(memory), valueOf(7.0)}), "takes 4 bytes, not 8");
  refused(launch(kernel("store"), 0, {valueOf(memory), valueOf(7)}), "a block must have");
  refused(launch(kernel("store", "gfx90a"), 1, {}), "the device is a gfx1201");
  refused(launch(kernel("reverse"), 1, {valueOf(memory), {nullptr, SIZE_MAX}}), "LDS");
  refused(launch(kernel("spin"), 1, {valueOf(memory)}, 4), "newer than this library", DRYWAVE_UNSUPPORTED);
  refused(launch(nullptr, 1, {}), "'kernel' is null");
  EXPECT_EQ(result, nullptr);
  refused(drywave_allocate(device, SIZE_MAX, &pointer), "out of memory", DRYWAVE_OUT_OF_MEMORY);
  refused(drywave_register(device, memory, 4), "overlap");
  refused(drywave_free(device, memory + 1), "is not from");
  ok(drywave_free(device, memory));
  refused(drywave_free(device, memory), "has been freed");
}

TEST_F(Api, SurvivesAFileThatIsCutShort) {
  const Bytes whole = readFile(path);
  for (size_t size = 0; size < whole.size(); size += 997) {
    drywave_file* cut = nullptr;
    EXPECT_EQ(drywave_file_open_memory(whole.data(), size, &cut), DRYWAVE_INVALID_INPUT) << size;
  }
  drywave_file_close(file);
  ok(drywave_file_open_memory(Bytes(whole).data(), whole.size(), &file));
  ok(launch(kernel("store"), 1, {valueOf(memory), valueOf(3)}));
  EXPECT_EQ(*memory, 3);
}

TEST_F(Api, TakesTheStructsOfNewerCallers) {
  struct {
    drywave_device_options options{sizeof(drywave_device_options) + sizeof(uint64_t)};
    uint64_t added = 1;
  } in;
  drywave_device* other = nullptr;
  refused(drywave_device_create(&in.options, &other), "newer than this library", DRYWAVE_UNSUPPORTED);
  in.added = 0;
  ok(drywave_device_create(&in.options, &other));
  drywave_device_destroy(other);
  in.options.size = 0;
  refused(drywave_device_create(&in.options, &other), "set it to the size of the struct");

  struct {
    drywave_kernel_info info{sizeof(drywave_kernel_info) + sizeof(uint64_t)};
    uint64_t added = 1;
  } out;
  ok(drywave_kernel_get_info(kernel("spin"), &out.info));
  EXPECT_EQ(out.added, 0U);
}

// Compiled callers depend on these. A struct that grows must also keep its `firstSizeOf`.
static_assert(sizeof(drywave_kernel_info) == 64 && sizeof(drywave_parameter_info) == 40);
static_assert(sizeof(drywave_device_options) == 56 && sizeof(drywave_launch_options) == 64);
static_assert(sizeof(drywave_argument) == 16 && sizeof(drywave_fault) == 96);

} // namespace
} // namespace drywave

#include "harness/workspace.h"

#include <gmock/gmock.h>

namespace drywave {
namespace {

// The device libraries are lock-free code that leaves some of its memory unset.
constexpr std::string_view program = R"hip(#include <hip/hip_runtime.h>
#include <hip/hip_cooperative_groups.h>
__global__ void everything(int* first, int* second) {
  const auto grid = cooperative_groups::this_grid();
  const int thread = grid.thread_rank(), last = grid.size() - 1;
  if (thread % 100 == 0)
    printf("%s %f\n", "thread", sin(1.0 * thread));
  auto* own = static_cast<volatile int*>(malloc(16));
  *own = thread;
  first[thread] = *own;
  free(const_cast<int*>(own));
  grid.sync();
  second[thread] = first[last - thread];
}
int main() {
  int *first, *second;
  void* arguments[] = {&first, &second};
  return hipMalloc(&first, 4096) || hipMalloc(&second, 4096) ||
         hipLaunchCooperativeKernel(reinterpret_cast<void*>(everything), 3, 128, arguments, 0, nullptr) ||
         hipDeviceSynchronize() || hipFree(first) || hipFree(second);
}
)hip";

TEST(DynamicCheck, FindsNothingInPrintfMallocAndAGridBarrier) {
  const harness::Workspace workspace;
  workspace.write("program.hip", program);
  const harness::Outcome outcome = workspace.drywave({"check", "--leaks", "program.hip"});
  EXPECT_EQ(outcome.status, 0) << outcome;
  EXPECT_THAT(outcome.errors, testing::EndsWith("no findings\n"));
}

} // namespace
} // namespace drywave

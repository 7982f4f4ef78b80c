// Runs the installed rocPRIM's sort, scan, reduce and select, against the standard library.
#include "common.h"

#include <cstring> // rocPRIM 5.3 uses it without including it.

#pragma clang diagnostic ignored "-Wmissing-template-arg-list-after-template-kw"
#include <rocprim/device/device_radix_sort.hpp>
#include <rocprim/device/device_reduce.hpp>
#include <rocprim/device/device_scan.hpp>
#include <rocprim/device/device_select.hpp>

#include <algorithm>
#include <numeric>
#include <random>

/// A first call asks how much scratch memory the second needs.
template <typename Algorithm>
void run(Algorithm algorithm) {
  size_t bytes = 0;
  expect(algorithm(nullptr, bytes));
  expect(algorithm(onDevice<char>(bytes), bytes));
}

struct IsOdd {
  __host__ __device__ bool operator()(unsigned value) const { return value % 2 != 0; }
};

void test(size_t count) {
  std::vector<unsigned> values(count), expected = values;
  std::generate(values.begin(), values.end(), std::mt19937(count));
  unsigned *input = upload(values), *output = onDevice<unsigned>(count), *total = onDevice<unsigned>(1);

  run([&](void* scratch, size_t& bytes) { return rocprim::radix_sort_keys(scratch, bytes, input, output, count); });
  std::partial_sort_copy(values.begin(), values.end(), expected.begin(), expected.end());
  judge("sort", download(output, count) == expected);

  run([&](void* scratch, size_t& bytes) { return rocprim::inclusive_scan(scratch, bytes, input, output, count); });
  std::partial_sum(values.begin(), values.end(), expected.begin());
  judge("scan", download(output, count) == expected);

  run([&](void* scratch, size_t& bytes) { return rocprim::reduce(scratch, bytes, input, total, count); });
  judge("reduce", download(total, 1)[0] == expected.back());

  run([&](void* scratch, size_t& bytes) {
    return rocprim::select(scratch, bytes, input, output, total, count, IsOdd());
  });
  expected.erase(std::copy_if(values.begin(), values.end(), expected.begin(), IsOdd()), expected.end());
  judge("select", download(output, download(total, 1)[0]) == expected);
}

int main() {
  // The sort takes another path for each of these: one block, merged blocks, and passes over digits.
  for (const size_t count : {777, 50'001, 1'100'003})
    test(count);
  return failures;
}

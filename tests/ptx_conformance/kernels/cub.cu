// CUB's block-wide algorithms, which lean on inline PTX for shuffles, votes and bit fields.
#include <cub/block/block_radix_sort.cuh>
#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>

constexpr int threads = 128, items = 4;

template <typename T>
__device__ void load(const T* all, T (&mine)[items]) {
  for (int i = 0; i < items; ++i)
    mine[i] = all[(blockIdx.x * threads + threadIdx.x) * items + i];
}

template <typename T>
__device__ void store(T* all, const T (&mine)[items]) {
  for (int i = 0; i < items; ++i)
    all[(blockIdx.x * threads + threadIdx.x) * items + i] = mine[i];
}

extern "C" __global__ void sortKeys(const unsigned* keys, unsigned* sorted) {
  unsigned mine[items];
  load(keys, mine);
  cub::BlockRadixSort<unsigned, threads, items>().Sort(mine);
  store(sorted, mine);
}

extern "C" __global__ void sortPairsDescending(const float* keys, const int* values, float* sortedKeys,
                                               int* sortedValues) {
  float myKeys[items];
  int myValues[items];
  load(keys, myKeys);
  load(values, myValues);
  cub::BlockRadixSort<float, threads, items, int>().SortDescending(myKeys, myValues);
  store(sortedKeys, myKeys);
  store(sortedValues, myValues);
}

extern "C" __global__ void scanByRaking(const int* values, int* sums) {
  int mine[items];
  load(values, mine);
  cub::BlockScan<int, threads, cub::BLOCK_SCAN_RAKING>().ExclusiveSum(mine, mine);
  store(sums, mine);
}

template <typename T>
__device__ void scanByWarps(const T* values, T* sums) {
  T mine[items];
  load(values, mine);
  cub::BlockScan<T, threads, cub::BLOCK_SCAN_WARP_SCANS>().InclusiveSum(mine, mine);
  store(sums, mine);
}

extern "C" __global__ void scanLongs(const long long* values, long long* sums) { scanByWarps(values, sums); }
extern "C" __global__ void scanFloats(const float* values, float* sums) { scanByWarps(values, sums); }

extern "C" __global__ void sumDoubles(const double* values, double* sums) {
  double mine[items];
  load(values, mine);
  const double sum = cub::BlockReduce<double, threads>().Sum(mine);
  if (threadIdx.x == 0)
    sums[blockIdx.x] = sum;
}

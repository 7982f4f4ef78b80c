// f32 c[m][n] = f16 a[m][k] * f16 b[k][n] on tensor cores. A block of four warps makes 64 x 64 of c.
#include <cuda_fp16.h>
#include <cuda_pipeline.h>
#include <mma.h>

constexpr int tile = 64, depth = 32, padding = 8;

struct Stage {
  half a[tile][depth + padding];
  half b[depth][tile + padding];
};

__device__ void fetch(Stage& stage, const half* a, const half* b, int n, int k) {
  for (int at = threadIdx.x * 8; at < tile * depth; at += 128 * 8) {
    __pipeline_memcpy_async(&stage.a[at / depth][at % depth], a + at / depth * k + at % depth, 16);
    __pipeline_memcpy_async(&stage.b[at / tile][at % tile], b + at / tile * n + at % tile, 16);
  }
}

__device__ unsigned sharedAddress(const half& element) { return __cvta_generic_to_shared(&element); }

/// As libraries write it: a pipeline of cp.async, then ldmatrix and mma.
extern "C" __global__ void __launch_bounds__(128) gemmByMma(const half* a, const half* b, float* c, int n, int k) {
  __shared__ __align__(16) Stage stages[2];
  const int lane = threadIdx.x % 32, top = threadIdx.x / 32 * 16;
  a += blockIdx.y * tile * k;
  b += blockIdx.x * tile;
  float sums[tile / 8][4] = {};

  fetch(stages[0], a, b, n, k);
  __pipeline_commit();
  for (int step = 0; step < k / depth; ++step) {
    if (const int next = (step + 1) * depth; next < k)
      fetch(stages[(step + 1) % 2], a + next, b + next * n, n, k);
    __pipeline_commit();
    __pipeline_wait_prior(1);
    __syncthreads();
    const Stage& stage = stages[step % 2];
    for (int inner = 0; inner < depth; inner += 16) {
      unsigned left[4], right[2];
      asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                   : "=r"(left[0]), "=r"(left[1]), "=r"(left[2]), "=r"(left[3])
                   : "r"(sharedAddress(stage.a[top + lane % 16][inner + lane / 16 * 8])));
      for (int column = 0; column < tile / 8; ++column) {
        float* sum = sums[column];
        asm volatile("ldmatrix.sync.aligned.m8n8.x2.trans.shared.b16 {%0, %1}, [%2];"
                     : "=r"(right[0]), "=r"(right[1])
                     : "r"(sharedAddress(stage.b[inner + lane % 16][column * 8])));
        asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, "
            "{%0, %1, %2, %3};"
            : "+f"(sum[0]), "+f"(sum[1]), "+f"(sum[2]), "+f"(sum[3])
            : "r"(left[0]), "r"(left[1]), "r"(left[2]), "r"(left[3]), "r"(right[0]), "r"(right[1]));
      }
    }
    __syncthreads();
  }

  c += (blockIdx.y * tile + top + lane / 4) * n + blockIdx.x * tile + lane % 4 * 2;
  for (int column = 0; column < tile / 8; ++column)
    for (int i = 0; i < 4; ++i)
      c[i / 2 * 8 * n + column * 8 + i % 2] = sums[column][i];
}

/// As CUDA's own interface has it.
extern "C" __global__ void __launch_bounds__(128) gemmByWmma(const half* a, const half* b, float* c, int n, int k) {
  using namespace nvcuda::wmma;
  const int top = blockIdx.y * tile + threadIdx.x / 32 * 16;
  for (int column = blockIdx.x * tile; column < (blockIdx.x + 1) * tile; column += 16) {
    fragment<matrix_a, 16, 16, 16, half, row_major> left;
    fragment<matrix_b, 16, 16, 16, half, row_major> right;
    fragment<accumulator, 16, 16, 16, float> sum;
    fill_fragment(sum, 0);
#pragma unroll 1
    for (int inner = 0; inner < k; inner += 16) {
      load_matrix_sync(left, a + top * k + inner, k);
      load_matrix_sync(right, b + inner * n + column, n);
      mma_sync(sum, left, right, sum);
    }
    store_matrix_sync(c + top * n + column, sum, n, mem_row_major);
  }
}

// A half-precision matrix product on the matrix cores: MFMA on CDNA, WMMA on RDNA 3 and later.
//
// One instruction multiplies a 16 x depth slice of A by a depth x 16 slice of B, each spread over a wave's lanes.
// Lane l always serves row l % 16 of A and column l % 16 of B and C. The families differ in which inputs and which
// rows of C belong to each group of 16 lanes.
#include "example.h"

template <typename T, int Count>
using Vector = T __attribute__((ext_vector_type(Count)));

/// Each lane holds `Inputs` neighbours along the depth, and `Outputs` rows of the result.
template <int Inputs, int Outputs, int Depth = 16>
struct Shape {
  static constexpr int inputs = Inputs, outputs = Outputs, depth = Depth;
  using Input = Vector<_Float16, Inputs>;
  using Output = Vector<float, Outputs>;

  __device__ static int firstInput(int group) { return group * Inputs % Depth; }
  __device__ static int row(int group, int output) { return group * Outputs + output; }
};

#if defined(__GFX9__)
struct Core : Shape<4, 4> {
  __device__ static Output multiply(Input a, Input b, Output c) {
    return __builtin_amdgcn_mfma_f32_16x16x16f16(a, b, c, 0, 0, 0);
  }
};
#elif __has_builtin(__builtin_amdgcn_wmma_f32_16x16x32_f16)
struct Core : Shape<16, 8, 32> {
  __device__ static Output multiply(Input a, Input b, Output c) {
    return __builtin_amdgcn_wmma_f32_16x16x32_f16(false, a, false, b, 0, c, false, false);
  }
};
#elif __has_builtin(__builtin_amdgcn_wmma_f32_16x16x16_f16_w32_gfx12)
struct Core : Shape<8, 8> {
  __device__ static Output multiply(Input a, Input b, Output c) {
    return __builtin_amdgcn_wmma_f32_16x16x16_f16_w32_gfx12(a, b, c);
  }
};
#elif __has_builtin(__builtin_amdgcn_wmma_f32_16x16x16_f16_w64_gfx12)
struct Core : Shape<4, 4> {
  __device__ static int row(int group, int output) { return group % 2 * 8 + group / 2 * 4 + output; }
  __device__ static Output multiply(Input a, Input b, Output c) {
    return __builtin_amdgcn_wmma_f32_16x16x16_f16_w64_gfx12(a, b, c);
  }
};
#elif __has_builtin(__builtin_amdgcn_wmma_f32_16x16x16_f16_w32)
struct Core : Shape<16, 8> {
  __device__ static int row(int group, int output) { return output * 2 + group; }
  __device__ static Output multiply(Input a, Input b, Output c) {
    return __builtin_amdgcn_wmma_f32_16x16x16_f16_w32(a, b, c);
  }
};
#elif __has_builtin(__builtin_amdgcn_wmma_f32_16x16x16_f16_w64)
struct Core : Shape<16, 4> {
  __device__ static int row(int group, int output) { return output * 4 + group; }
  __device__ static Output multiply(Input a, Input b, Output c) {
    return __builtin_amdgcn_wmma_f32_16x16x16_f16_w64(a, b, c);
  }
};
#else
// RDNA 2 has no matrix cores, so each lane fetches the rows of A from the lanes that hold them.
struct Core : Shape<16, 16> {
  __device__ static int row(int, int output) { return output; }
  __device__ static Output multiply(Input a, Input b, Output c) {
    for (int row = 0; row < 16; ++row)
      for (int i = 0; i < 16; ++i)
        c[row] += __shfl(static_cast<float>(a[i]), row) * static_cast<float>(b[i]);
    return c;
  }
};
#endif

/// Each block computes 16 rows of C, and its waves share out the tiles.
__global__ void matmul(const _Float16* a, const _Float16* b, float* c, int n, int k) {
  const int waveSize = __builtin_amdgcn_wavefrontsize();
  const int line = threadIdx.x % 16, group = threadIdx.x % waveSize / 16;
  const int firstRow = blockIdx.x * 16;

  for (int tile = threadIdx.x / waveSize; tile < n / 16; tile += blockDim.x / waveSize) {
    const int column = tile * 16 + line;
    Core::Output sums = {};
    for (int start = 0; start < k; start += Core::depth) {
      const int first = start + Core::firstInput(group);
      Core::Input fromA, fromB;
      for (int i = 0; i < Core::inputs; ++i) {
        fromA[i] = a[(firstRow + line) * k + first + i];
        fromB[i] = b[(first + i) * n + column];
      }
      sums = Core::multiply(fromA, fromB, sums);
    }
    for (int i = 0; i < Core::outputs; ++i)
      c[(firstRow + Core::row(group, i)) * n + column] = sums[i];
  }
}

int main() {
  const int m = 64, n = 96, k = 128;
  const auto a = randomIntegers<_Float16>(m * k, -8, 8), b = randomIntegers<_Float16>(k * n, -8, 8);

  const DeviceArray<_Float16> deviceA(a), deviceB(b);
  const DeviceArray<float> c(m * n);
  matmul<<<m / 16, 128>>>(deviceA.data(), deviceB.data(), c.data(), n, k);

  expectEqual("matrix-core product", c.download(), hostProduct(a, b, m, n, k));
}

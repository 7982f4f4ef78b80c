#include "../../device/kernels.hip"

template <unsigned Bytes>
struct [[gnu::packed, gnu::aligned(4)]] Piece {
  unsigned words[Bytes / 4];
};

/// Copies 16, 8 and 4 bytes for each thread, through LDS, at any alignment.
extern "C" __global__ void copyAt(char* out, const char* in, unsigned skew) {
  __shared__ char tile[64 * 28 + 16];
  auto move = [](char* to, const char* from) {
    *(Piece<16>*)to = *(const Piece<16>*)from;
    *(Piece<8>*)(to + 16) = *(const Piece<8>*)(from + 16);
    *(Piece<4>*)(to + 24) = *(const Piece<4>*)(from + 24);
  };
  move(tile + threadIdx.x * 28 + skew, in + threadIdx.x * 32 + skew);
  __syncthreads();
  move(out + threadIdx.x * 32 + skew, tile + (63 - threadIdx.x) * 28 + skew);
}

/// Neither pointer lies in the allocation of an argument.
extern "C" __global__ void copyIndirectly(int** out, const int* base, long distance) {
  (*out)[threadIdx.x] = base[distance + threadIdx.x];
}

extern "C" __global__ void storeLowBits(unsigned char* byte, unsigned short* half, unsigned* word, int number) {
  *byte = __builtin_bit_cast(unsigned, float(number + threadIdx.x));
  *half = __builtin_bit_cast(unsigned, float(number - threadIdx.x));
  *word = __builtin_bit_cast(unsigned long, double(number + threadIdx.x));
}

extern "C" __global__ void addFloats(float* sum, float addend) { unsafeAtomicAdd(sum, addend); }

extern "C" __global__ void readLds(int* out, int index) {
  __shared__ volatile int tile[128];
  tile[threadIdx.x] = 9;
  out[threadIdx.x] = tile[index + threadIdx.x];
}

extern "C" __global__ void fillAndPrint(int* out) {
  out[threadIdx.x] += 1;
  if (out[0] < 0)
    printf("never\n");
}

CASE(oneLdsSlotUnwritten, 1, 64) {
  __shared__ int tile[64];
  if (T < (bug ? 63 : 64))
    tile[T] = in[I];
  __syncthreads();
  out[I] = tile[63 - T]; // finds init/result
}

CASE(sumOfFreshMemory, 2, 64) {
  out[I] = (bug ? fresh : in)[I] + 1; // finds init/result
}

CASE(copyOfFreshMemory, 1, 64) {
  out[I] = (bug ? fresh : in)[I]; // finds init/result
}

CASE(accumulateIntoFreshMemory, 1, 64) {
  if (!bug)
    reinterpret_cast<float*>(out)[I] = 0;
  escape(out);
  reinterpret_cast<float*>(out)[I] += 2.5F; // finds init/result
}

CASE(atomicOnFreshMemory, 2, 64) {
  atomicAdd(&(bug ? fresh : flags)[in[I] % 8], 1); // finds init/result
}

CASE(histogramNotZeroed, 1, 64) {
  __shared__ int bins[64];
  if (!bug)
    bins[T] = 0;
  __syncthreads();
  atomicAdd(&bins[in[I] % 8], 1);
  __syncthreads();
  out[I] = bins[T]; // finds init/result
}

CASE(freshIndex, 1, 64) {
  const int index = (bug ? fresh : in)[I] & 63;
  out[I] = in[index]; // finds init/address
}

CASE(freshCondition, 1, 64) {
  if ((bug ? fresh : in)[I] > 3) // finds init/branch
    out[I] = 1;
}

CASE(freshUniformCondition, 1, 64) {
  if (__builtin_amdgcn_readfirstlane((bug ? fresh : in)[1]) != 0) // finds init/branch
    out[I] = 1;
}

CASE(localArrayPartlyFilled, 1, 64) {
  int local[16];
  for (int i = 0; i < (bug ? 15 : 16); ++i)
    local[i] = i;
  escape(local);
  out[I] = local[in[I] % 16]; // finds init/result
}

CASE(registerNeverSet, 1, 64) {
  int value;
  if (bug)
    asm volatile("v_mov_b32 %0, v40" : "=v"(value) : : "v40");
  else
    asm volatile("v_mov_b32 v40, 1\n v_mov_b32 %0, v40" : "=v"(value) : : "v40");
  out[I] = value + T; // finds init/result
}

CASE(shuffledFromUnsetLane, 1, 32) {
  const int value = (bug && T == 7 ? fresh : in)[I];
  const int other = __shfl_xor(value, 1);
  if (T == 6)
    out[I] = other; // finds init/result
}

__device__ __noinline__ int tripled(int value) { return 3 * value; }

CASE(throughACall, 1, 64) {
  out[I] = tripled((bug ? fresh : in)[I]); // finds init/result
}

CASE(maskedOrNot, 1, 64) {
  const int halfSet = opaque(fresh[I] & ~0xffff) | T;
  out[I] = (halfSet & opaque(bug ? 0x1ffff : 0xffff)) * 3; // finds init/result
}

CASE(doubledByAShift, 1, 64) {
  out[I] = 2 * (bug ? fresh : in)[I]; // finds init/result
}

CASE(chosenWithoutABranch, 1, 64) {
  out[I] = (bug ? fresh : in)[I] > 3 ? 5 : 7; // finds init/result
}

CASE(byteWidened, 1, 64) {
  out[I] = reinterpret_cast<const unsigned char*>(bug ? fresh : in)[I]; // finds init/result
}

CASE(oneOfFourComputed, 1, 64) {
  if (T < 16)
    reinterpret_cast<int4*>(out)[T] = int4(T, T, (bug ? fresh : in)[T] + 1, T); // finds init/result
}

CASE(otherBitFieldRead, 1, 64) {
  struct Fields {
    unsigned low : 3, middle : 13, high : 16;
  };
  auto* fields = reinterpret_cast<Fields*>(fresh) + I;
  fields->low = T;
  escape(fields);
  out[I] = bug ? fields->high : fields->low; // finds init/result
}

struct Padded {
  char tag;
  double value;
};

// The twin copies padding as a whole struct, and then a word at a time.
CASE(paddingIsUsed, 1, 64) {
  auto *first = reinterpret_cast<Padded*>(fresh), *second = reinterpret_cast<Padded*>(out);
  if (T < 16) {
    first[T].tag = 1;
    first[T].value = T;
  }
  __syncthreads();
  if (T < 16)
    __builtin_memcpy(&second[T], opaque(&first[T]), sizeof(Padded));
  __syncthreads();
  const int word = out[T];
  fresh[T] = bug ? word * 3 : word; // finds init/result
}

CASE(guardOffByOne, 2, 50) {
  const int i = I + 1;
  if (bug ? i <= n : i < n)
    out[i] = i; // finds memory/out-of-bounds
}

CASE(readOnePast, 1, 50) {
  out[I] = in[bug ? I + 1 : I]; // finds memory/out-of-bounds
}

CASE(readOneBefore, 1, 64) {
  out[I] = in[bug ? I - 1 : I]; // finds memory/out-of-bounds
}

CASE(readOneBytePast, 1, 3) {
  out[I] = reinterpret_cast<const char*>(in)[4 * n - T - (bug ? 0 : 1)]; // finds memory/out-of-bounds
}

CASE(vectorStraddlesTheEnd, 1, 6) {
  const int4 four = reinterpret_cast<const int4*>(in)[bug ? T % 2 : opaque(0)]; // finds memory/out-of-bounds
  out[I] = four.x + four.y + four.z + four.w;
}

CASE(scalarLoadPast, 1, 5) {
  out[I] = in[bug ? n : n - 1]; // finds memory/out-of-bounds
}

// The twin's load of three dwords is widened to four.
CASE(widenedScalarLoad, 1, 3) {
  using Three [[clang::ext_vector_type(3)]] = int;
  using Four [[clang::ext_vector_type(4)]] = int;
  const auto* constant = (const __attribute__((address_space(4))) int*)in;
  if (bug) {
    const Four four = *(const __attribute__((address_space(4))) Four*)constant; // finds memory/out-of-bounds
    out[I] = four.x + four.y + four.z + four.w;
  } else {
    const Three three = *(const __attribute__((address_space(4))) Three*)constant;
    out[I] = three.x + three.y + three.z;
  }
}

CASE(atomicPast, 1, 64) {
  atomicAdd(&flags[bug ? T + 1 : T], 1); // finds memory/out-of-bounds
}

CASE(nullPointer, 1, 64) {
  (bug ? opaque(static_cast<int*>(nullptr)) : out)[I] = 1; // finds memory/out-of-bounds
}

CASE(useAfterFree, 1, 64) {
  out[I] = (bug ? freed : in)[I]; // finds memory/use-after-free
}

__device__ const int primes[4] = {2, 3, 5, 7};

CASE(writeToConstant, 1, 4) {
  (bug ? opaque(const_cast<int*>(primes)) : out)[T] = opaque(primes)[T]; // finds memory/write-to-constant
}

CASE(ldsOnePast, 1, 50) {
  __shared__ int tile[50];
  tile[bug ? T + 1 : T] = T; // finds memory/lds-out-of-bounds
  __syncthreads();
  out[I] = tile[1 + in[I] % 49];
}

CASE(noDynamicLds, 1, 64) {
  extern __shared__ int dynamic[];
  __shared__ int fixed[64];
  int* tile = bug ? dynamic : fixed;
  tile[T] = T; // finds memory/lds-out-of-bounds
  __syncthreads();
  out[I] = tile[63 - T];
}

CASE(ldsThroughFlatPointer, 1, 64) {
  __shared__ int tile[64];
  opaque(&tile[0])[bug ? T + 1 : T] = T; // finds memory/lds-out-of-bounds
}

CASE(scratchPast, 1, 64) {
  int local[32];
  escape(local);
  local[in[I] % 32 + (bug ? 16 : 0)] = 1; // finds memory/scratch-out-of-bounds
  escape(local);
}

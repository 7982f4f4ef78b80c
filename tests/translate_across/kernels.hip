// Kernels that use what is hard to carry from one family to another. They need no headers, and all take the same
// arguments: 4096 words of input, and 16 words of output for each thread followed by 256 that all threads share.
#define KERNEL extern "C" __attribute__((global, amdgpu_flat_work_group_size(1, 256))) void
#define DEVICE __attribute__((device))
#define CALLED __attribute__((device, noinline))
#define SHARED __attribute__((shared))

using Word = unsigned;
using Wide = unsigned long long;

DEVICE Word local() {
  return __builtin_amdgcn_workitem_id_x() +
         __builtin_amdgcn_workgroup_size_x() * (__builtin_amdgcn_workitem_id_y() +
                                                __builtin_amdgcn_workgroup_size_y() * __builtin_amdgcn_workitem_id_z());
}
DEVICE Word threads() {
  return __builtin_amdgcn_workgroup_size_x() * __builtin_amdgcn_workgroup_size_y() *
         __builtin_amdgcn_workgroup_size_z();
}
DEVICE Word thread() { return __builtin_amdgcn_workgroup_id_x() * threads() + local(); }
DEVICE Word* own(Word* out) { return out + 256 + 16 * thread(); }
DEVICE Word bits(float x) { return __builtin_bit_cast(Word, x); }
DEVICE float number(Word x) { return __builtin_bit_cast(float, x); }

DEVICE void synchronise() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

KERNEL lanes(Word* out, const Word* in) {
  const Word x = in[thread()];
  Word* result = own(out);
  result[0] = __builtin_amdgcn_update_dpp(7U, x, 0x111, 0xf, 0xf, false);
  result[1] = __builtin_amdgcn_update_dpp(7U, x, 0x140, 0x5, 0xb, true);
  result[2] = __builtin_amdgcn_ds_bpermute(x, x);
  result[3] = __builtin_amdgcn_ds_permute(x >> 8, x);
  result[4] = __builtin_amdgcn_ds_swizzle(x, 0x041f);
  result[5] = __builtin_amdgcn_readlane(x, in[0] & 3);
  if (x & 1) {
    const Wide voters = __builtin_amdgcn_ballot_w64(x & 2);
    result[6] = voters;
    result[7] = voters >> 32;
    result[8] = __builtin_amdgcn_readfirstlane(x);
    result[9] = __builtin_amdgcn_ds_bpermute(x >> 4, x);
  }
#ifdef __GFX9__
  result[10] = __builtin_amdgcn_update_dpp(7U, x, 0x138, 0xf, 0xf, false);
  result[11] = __builtin_amdgcn_update_dpp(7U, x, 0x143, 0xc, 0xf, false);
#endif
}

KERNEL shared(Word* out, const Word* in) {
  static SHARED Word fixed[256];
  extern SHARED unsigned short dynamic[];
  fixed[local()] = in[thread()];
  dynamic[local()] = in[thread() + 1];
  synchronise();
  own(out)[0] = fixed[threads() - 1 - local()] + dynamic[(local() + 70) % threads()];
}

CALLED Word exchange(Word* place, Word value) {
  const Word old = *place;
  *place = value;
  return old + __atomic_fetch_add(place, 3, __ATOMIC_RELAXED);
}

KERNEL flat(Word* out, const Word* in) {
  static SHARED Word common[256];
  const Word x = in[thread()];
  Word mine[8];
  for (int i = 0; i < 8; ++i)
    mine[i] = x * i;
  common[local()] = ~x;
  Word* result = own(out);
  result[0] = exchange(x % 3 == 0 ? &mine[x >> 29] : x % 3 == 1 ? &common[local()] : &result[3], x);
  result[1] = mine[x >> 29];
  result[2] = common[local()];
}

KERNEL atomics(Word* out, const Word* in) {
  static SHARED Word counts[4];
  const Word x = in[thread()];
  if (local() < 4)
    counts[local()] = 0;
  synchronise();
  __atomic_fetch_add(&counts[x & 3], x, __ATOMIC_RELAXED);
  __atomic_fetch_max(&out[x & 7], x, __ATOMIC_RELAXED);
  __atomic_fetch_min(reinterpret_cast<int*>(&out[8]), int(x), __ATOMIC_RELAXED);
  __atomic_fetch_add(reinterpret_cast<Wide*>(&out[10]), Wide{x} << 8, __ATOMIC_SEQ_CST);
  __atomic_fetch_add(reinterpret_cast<float*>(&out[12]), float(x & 15), __ATOMIC_RELAXED);
  __builtin_amdgcn_atomic_inc32(&out[13], 50, __ATOMIC_RELAXED, "agent");
  for (Word seen = 0;
       !__atomic_compare_exchange_n(&out[14], &seen, seen + x, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED);)
    ;
  synchronise();
  own(out)[0] = counts[local() & 3];
}

KERNEL buffers(Word* out, const Word* in) {
  using Quad = Word __attribute__((ext_vector_type(4)));
#ifdef __GFX9__
  constexpr int flags = 0x0002'0000;
#else
  constexpr int flags = 0x3101'4000;
#endif
  const auto source = __builtin_amdgcn_make_buffer_rsrc(const_cast<Word*>(in), 0, 1000, flags);
  const auto results = __builtin_amdgcn_make_buffer_rsrc(out + 256, 0, 64 * 150 + 8, flags);
  const Quad quad = __builtin_amdgcn_raw_buffer_load_b128(source, 12 * thread(), 0, 0);
  __builtin_amdgcn_raw_buffer_store_b128(quad + 1, results, 64 * thread(), 0, 0);
  own(out)[4] = __builtin_amdgcn_raw_buffer_load_b8(source, 7 * thread(), 0, 0);
}

DEVICE Word counter = 5;
DEVICE const Word primes[] = {2, 3, 5, 7, 11, 13, 17, 19};
DEVICE const Word* pointers[] = {&primes[6], &primes[1]};
DEVICE Word zeros[1000];

KERNEL variables(Word* out, const Word* in) {
  const Word x = in[thread()];
  zeros[thread()] += primes[x & 7] + *pointers[x >> 31];
  own(out)[0] = zeros[thread()] + counter;
}

CALLED Word mix(Word x) { return x * 0x9e37'79b9 ^ x >> 7; }
CALLED Word mixTwice(Word x) { return mix(mix(x) + 1); }
CALLED Word fibonacci(Word n) { return n < 2 ? n : fibonacci(n - 1) * 3 ^ fibonacci(n - 2); }
DEVICE Word (*functions[])(Word) = {mix, mixTwice};

KERNEL calls(Word* out, const Word* in) {
  const Word x = in[thread()];
  own(out)[0] = x & 1 ? mixTwice(x) : mix(x);
  own(out)[1] = mixTwice(x + 1);
}
KERNEL recursion(Word* out, const Word* in) { own(out)[0] = fibonacci(in[thread()] & 7); }
KERNEL indirect(Word* out, const Word* in) { own(out)[0] = functions[in[thread()] & 1](thread()); }

KERNEL arrays(Word* out, const Word* in) {
  using Row = Word __attribute__((ext_vector_type(16)));
  Row registers = *reinterpret_cast<const Row*>(in + 16 * (thread() & 63));
  registers[in[0] & 15] = 1;
  own(out)[0] = registers[in[1] & 15];
  unsigned char bytes[1000];
#pragma nounroll
  for (Word i = 0; i < 1000; ++i)
    bytes[i] = i * thread();
  own(out)[1] = bytes[in[thread()] % 1000];
}

KERNEL floats(Word* out, const Word* in) {
  const Word x = in[thread()], y = in[thread() + 1];
  const float a = number(x), b = number(y), tiny = number(x & 0x80ff'ffff), turns = int(x) * 0x1p-30F;
  const auto half = [](Word word) { return __builtin_bit_cast(_Float16, static_cast<unsigned short>(word)); };
  Word* result = own(out);
  result[0] = bits(tiny * 0.75F + number(y & 0xff'ffff));
  result[1] = bits(a / b);
  result[2] = bits(__builtin_amdgcn_rcpf(a)) ^ bits(__builtin_amdgcn_rcpf(tiny));
  result[3] = bits(__builtin_amdgcn_sqrtf(tiny)) ^ bits(__builtin_amdgcn_rsqf(a));
  result[4] = bits(__builtin_amdgcn_exp2f(turns * 70)) ^ bits(__builtin_amdgcn_logf(tiny));
  result[5] = bits(__builtin_amdgcn_sinf(turns)) ^ bits(__builtin_amdgcn_cosf(turns));
  result[6] = bits(__builtin_ldexpf(a, int(y) >> 23));
  result[7] = bits(__builtin_fminf(a, b));
  result[8] = bits(__builtin_fmaf16(half(x), half(y), half(x >> 16)) * half(y >> 16));
  result[9] = bits(float(__builtin_sqrt(double(a) / double(b))));
  result[10] = int(turns * 1000) + Word(half(a));
}

KERNEL traps(Word* out, const Word* in) {
  if (in[thread()] == 1)
    __builtin_trap();
  own(out)[0] = 1;
  if (in[thread() + 1000] == 1)
    __builtin_trap();
}

// A kernel for each formula, and two in which LLVM moves data between lanes and registers by itself.
#include "formulas.h"

namespace drywave::test {

/// One pair for each workgroup, which keeps everything uniform.
template <unsigned Index>
__attribute__((global)) void scalar(U64* __restrict results, const U64* __restrict a, const U64* __restrict b) {
  constexpr auto compute = scalarFormulas[Index].compute;
  const unsigned pair = __builtin_amdgcn_workgroup_id_x();
  results[pair] = compute(a[pair], b[pair]);
}

/// One pair for each lane, in a cell that each address space holds in turn.
template <unsigned Index>
__attribute__((global)) void memory(U64* results, Cell* cells, const U64* x) {
  constexpr auto apply = memoryFormula(Index).apply;
  __attribute__((shared)) Cell shared[64];
  const unsigned lane = __builtin_amdgcn_workitem_id_x();
  const Cell first = cells[lane];

  results[Global * 64 + lane] = apply(cells[Global * 64 + lane], x[lane]);

  Cell* unknown = &cells[Flat * 64 + lane];
  asm volatile("" : "+v"(unknown));
  results[Flat * 64 + lane] = apply(*unknown, x[lane]);

  shared[lane] = first;
  asm volatile("" ::: "memory");
  results[Lds * 64 + lane] = apply(shared[lane], x[lane]);
  asm volatile("" ::: "memory");
  cells[Lds * 64 + lane] = shared[lane];

  Cell own[40];
  Cell& chosen = own[x[lane] & 31];
  chosen = first;
  asm volatile("" : : "v"((__attribute__((address_space(5))) Cell*)own) : "memory");
  results[Scratch * 64 + lane] = apply(chosen, x[lane]);
  cells[Scratch * 64 + lane] = chosen;
}

template <typename Unsigned, Unsigned... Index>
struct Scalars {
  static constexpr void (*kernels[])(U64*, const U64*, const U64*) = {scalar<Index>...};
};
template <typename Unsigned, Unsigned... Index>
struct Memories {
  static constexpr void (*kernels[])(U64*, Cell*, const U64*) = {memory<Index>...};
};

/// Naming the kernels here is what instantiates them.
const void* allKernels(bool scalars) {
  if (scalars)
    return __make_integer_seq<Scalars, unsigned, sizeof scalarFormulas / sizeof(ScalarFormula)>::kernels;
  return __make_integer_seq<Memories, unsigned, memoryFormulaCount>::kernels;
}

/// The crowd goes to AccVGPRs, to scratch, or to gfx1250's high VGPRs.
extern "C" __attribute__((global, amdgpu_flat_work_group_size(64, 64))) void crowded(U32* results, const U32* x) {
  const unsigned lane = __builtin_amdgcn_workitem_id_x();
  results[lane] = mixCrowd(x + lane);
}

/// LLVM turns an atomic on one address into a scan across the wave and a single atomic.
extern "C" __attribute__((global)) void scan(U32* before, U32* total, const U32* x) {
  const unsigned lane = __builtin_amdgcn_workitem_id_x();
  if (x[lane] % 3 != 0)
    before[lane] = __scoped_atomic_fetch_add(total, x[lane], relaxed, device);
}

} // namespace drywave::test

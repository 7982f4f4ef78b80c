#!/usr/bin/env bash
# Makes the inputs that fuzzing starts from, out of the project's own files: seeds.sh DRYWAVE LLVM_PROGRAMS FOLDER
set -euo pipefail

drywave=$1 llvm=$2 seeds=$3
root=$(cd "$(dirname "$0")/../.." && pwd)
rm -rf "$seeds"
mkdir -p "$seeds"/{archive,code_object,container,manifest,npy,operands,ptx,recipe,work}
cd "$seeds/work"
export DRYWAVE_CACHE_DIR=$seeds/../cache

cp "$root/examples/window_attention/expected.npy" ../npy
cp "$root"/tests/ptx/kernels/{pitfalls,structure}.ptx "$root"/tests/ptx_conformance/kernels/{legacy,parameters}.ptx \
  "$root"/tests/ptx_conformance/kernels/triton_{distribution,matmul}.ptx "$root/examples/temporal_upscale/upscale.ptx" \
  "$root/share/smoke/smoke.ptx" ../ptx
for project in examples/window_attention tests/package/project tests/verify/projects/{inputs,variants}; do
  cp "$root/$project/drywave.toml" "../recipe/${project##*/}.toml"
done

# One line for each mnemonic, after a byte that chooses an encoding.
awk '/^\t[a-z]+_/ && !seen[$1]++ { file = "../operands/" $1; printf "%c%s", 65 + NR % 20, substr($0, 2) >file; close(file) }' \
  "$root"/tests/fixtures/*.s

cat >kernel.hip <<'HIP'
struct dim3 { unsigned x, y, z; };
extern "C" int hipLaunchKernel(const void*, dim3, dim3, void**, __SIZE_TYPE__, void*);
__attribute__((device)) int table[3] = {7, 8, 9}, *cursor = &table[2];
namespace filters {
__attribute__((device)) static int triple(int x) { return x * *(volatile int*)cursor; }
template <int N> __attribute__((global)) void scale(int* data, short n) { *data = triple(n) + N; }
template __attribute__((global)) void scale<2>(int*, short);
}
HIP
hip() { "$llvm/clang" -x hip kernel.hip -O2 -nogpuinc -nogpulib -c "$@"; }
hip --offload-device-only --no-gpu-bundle-output --offload-arch=gfx1100 -gline-tables-only -o ../code_object/lines.hsaco
"$llvm/clang" --target=amdgcn-amd-amdhsa -mcpu=gfx942 -c -g "$root/examples/squares.s" -o ../code_object/unlinked.o
"$llvm/ld.lld" -shared -s ../code_object/unlinked.o -o ../code_object/stripped.hsaco

cp "$root"/tests/inspect/fatbins/*.fatbin "$root/share/smoke/smoke.ptx" ../code_object/stripped.hsaco ../container
hip --offload-device-only --offload-arch=gfx942 -o ../container/plain.bundle
hip --offload-arch=gfx942 --offload-compress -o ../container/compressed.o
hip --offload-arch=gfx942 -fgpu-rdc --offload-new-driver -o ../container/unlinked.o
hip --offload-arch=gfx942 --offload-compress --target=x86_64-pc-windows-msvc -o ../container/windows.obj
"$llvm/lld-link" /dll /noentry /noimplib /force:unresolved /out:../container/windows.dll ../container/windows.obj 2>/dev/null
"$llvm/llvm-objcopy" --add-section .nv_fatbin=../container/zstd.fatbin ../container/compressed.o both_vendors_in_one.o
for format in gnu bsd; do
  "$llvm/llvm-ar" rc --format=$format ../container/$format.a both_vendors_in_one.o ../container/lz4.fatbin
done

cp "$root"/tests/package/project/* .
{
  "$drywave" build -o out --arch gfx1100
  "$drywave" verify out --engine interp
  "$drywave" pack out/gfx1100-lds-* -o package.tar.zst
  "$drywave" pack out/gfx1100-lds-* -o package.tar
} >log.txt 2>&1 || { cat log.txt >&2 && exit 1; }
cp package.tar.zst package.tar ../archive
cp out/latest-build.json out/gfx1100-lds-*/{*.json,capable.txt} ../manifest

# The same package as a list of members, with names in the place of their hashes.
mkdir unpacked
tar -xf package.tar -C unpacked
cd unpacked
hashes=(-e '')
for member in */{open.hsaco,capable.txt,validation.json,build-info.json} package.json; do
  printf -- '--- %s\n' "$member"
  LC_ALL=C sed "${hashes[@]}" "$member"
  echo
  hashes+=(-e "s|$(sha256sum <"$member" | cut -c 1-64)|<<$member>>|g")
done >../../archive/members

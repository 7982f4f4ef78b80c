# What drywave needs from the system, and how to get it. A part of ./dev, which defines `say`, `fail` and `cache`.
# shellcheck shell=bash disable=SC2034,SC2154

# Each need is "TEST WHAT DEBIAN-PACKAGE CONDA-FORGE-PACKAGE", where has_TEST looks for WHAT.
build_needs=(
  "llvm bin/clang++ clang-22 clangxx=22"
  "llvm lib/cmake/llvm/LLVMConfig.cmake llvm-22-dev llvmdev=22"
  "llvm bin/ld.lld lld-22 lld=22"
  "llvm bin/clang-offload-bundler clang-tools-22 clang-tools=22"
  "llvm lib/clang/22/include/sanitizer/asan_interface.h libclang-rt-22-dev compiler-rt=22" # For the tests.
  "program cmake cmake cmake"
  "program ninja ninja-build ninja"
  "program make make make" # The tests of the CMake package try both generators.
  "program c++ g++ cxx-compiler" # The manual's projects use the system's compiler.
  "program ccache ccache ccache"
  "program git git git"
  "program patchelf patchelf patchelf" # 'drywave toolchain pack' needs it.
  "program pkg-config pkgconf pkg-config"
  "program python3 python3 python" # The tests of the manual.
  "module numpy python3-numpy numpy" # The tests run the C API's Python example.
  "header fmt/core.h libfmt-dev fmt"
  "header CLI/App.hpp libcli11-dev cli11"
  "header nlohmann/json.hpp nlohmann-json3-dev nlohmann_json"
  "header toml++/toml.h libtomlplusplus-dev tomlplusplus"
  "header zstd.h libzstd-dev zstd"
  "header lz4.h liblz4-dev lz4-c"
  "header archive.h libarchive-dev libarchive"
  "header elfutils/libdw.h libdw-dev elfutils"
  "header zlib.h zlib1g-dev zlib"
  "header gtest/gtest.h libgtest-dev gtest"
  "header gmock/gmock.h libgmock-dev gmock"
  "header mpfr.h libmpfr-dev mpfr"
  "rocm include/hip/hip_runtime.h libamdhip64-dev -"
  "rocm amdgcn/bitcode/ocml.bc rocm-device-libs -"
)
package_needs=(
  "program dpkg-shlibdeps dpkg-dev -"
  "program file file file"
)
bench_needs=(
  "header CL/cl.h opencl-c-headers opencl-headers"
  "library libOpenCL.so ocl-icd-opencl-dev ocl-icd"
)
lint_needs=(
  "${bench_needs[@]}"
  "llvm bin/clang-format clang-format-22 clang-format=22"
  "llvm bin/clang-tidy clang-tidy-22 clang-tools=22"
  "program shellcheck shellcheck shellcheck"
)

# LLVM_DIR is CMake's name for PREFIX/lib/cmake/llvm; the prefix itself will do too.
find_llvm() {
  local folder
  [[ -n ${LLVM_DIR:-} ]] || { echo /usr/lib/llvm-22 && return; }
  folder=$(readlink -e "$LLVM_DIR") || fail "LLVM_DIR is $LLVM_DIR, which does not exist"
  until [[ -f $folder/lib/cmake/llvm/LLVMConfig.cmake ]]; do
    [[ -n $folder ]] || fail "LLVM_DIR is $LLVM_DIR, but no lib/cmake/llvm/LLVMConfig.cmake is in or above it"
    folder=${folder%/*}
  done
  echo "$folder"
}
llvm=$(find_llvm)

# A conda-forge environment holds the other libraries and tools beside LLVM.
if [[ -n ${LLVM_DIR:-} ]]; then
  export PATH=$PATH:$llvm/bin CMAKE_PREFIX_PATH=${CMAKE_PREFIX_PATH:+$CMAKE_PREFIX_PATH:}$llvm
fi

# Whether the file $1 is below one of the other arguments.
is_below() {
  local folder
  for folder in "${@:2}"; do [[ -n $folder && -e $folder/$1 ]] && return; done
  return 1
}
has_llvm() { [[ -e $llvm/$1 ]]; }
has_program() { command -v "$1" >/dev/null; }
has_module() { /usr/bin/python3 -c "import $1" &>/dev/null || python3 -c "import $1" &>/dev/null; }
has_rocm() { is_below "$1" "${ROCM_PATH:-}" /opt/rocm /usr /usr/lib /usr/lib/x86_64-linux-gnu "$llvm/lib"; }
has_library() { is_below "$1" /usr/lib/x86_64-linux-gnu /usr/lib64 /usr/lib /usr/local/lib "$llvm/lib"; }
has_header() {
  local prefixes
  IFS=: read -ra prefixes <<<"${CMAKE_PREFIX_PATH:-}"
  is_below "include/$1" /usr /usr/local "${prefixes[@]}"
}

is_debian_12() { grep -qsx 'ID=debian' /etc/os-release && grep -qsx 'VERSION_ID="12"' /etc/os-release; }
as_root() { if ((EUID == 0)); then "$@"; else sudo "$@"; fi; }
apt_get() { as_root env DEBIAN_FRONTEND=noninteractive apt-get -q "$@" >&2 </dev/null; }
is_offered() { apt-cache show "$1" &>/dev/null; }

# Debian 12 has LLVM 22 among its security updates, which a minimal installation does not list.
add_security_updates() {
  local list=/etc/apt/sources.list.d/bookworm-security.list mirror
  # shellcheck disable=SC2016
  mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Codename: bookworm' 'Origin: Debian' | sed -n 1p)
  [[ -n $mirror && ! -e $list ]] || fail "apt does not offer clang-22; it is in Debian's bookworm-security suite"
  say "adding Debian's security updates, which hold LLVM 22, in $list"
  echo "deb ${mirror%/}-security bookworm-security main" | as_root tee "$list" >/dev/null
  if ! apt_get update || ! is_offered clang-22; then
    as_root rm "$list"
    fail "$mirror has no security updates beside it; add the bookworm-security suite to apt's sources"
  fi
}

install_with_apt() {
  say "installing with apt: $*"
  apt_get update || say "some of apt's sources could not be updated"
  is_offered clang-22 || add_security_updates
  apt_get install -y --no-install-recommends "$@"
}

explain_missing() {
  local debian=$1 conda=$2
  cat >&2 <<TEXT
dev: these packages are missing: $debian

With apt, install them as root. Where the distribution lacks LLVM 22, add LLVM's own apt packages first (the
script llvm.sh on LLVM's apt site does so when given the argument 22):

    apt-get install $debian
TEXT
  [[ -z $conda ]] || cat >&2 <<TEXT

Or take them from conda-forge:

    micromamba create -p ~/drywave-tools -c conda-forge $(conda_packages)
    export LLVM_DIR=~/drywave-tools/lib/cmake/llvm
TEXT
  [[ $debian != *amdhip* && $debian != *rocm* ]] || printf '\n%s\n' \
    "A ROCm installation has HIP's headers and device libraries too; ROCM_PATH says where it is." >&2
  exit 1
}

conda_packages() {
  printf '%s\n' "${build_needs[@]##* }" "${lint_needs[@]##* }" | grep -vx -- - | sort -u | paste -sd ' '
}

# Installs the needs that are not met, or stops and says how to.
require() {
  local need test what package conda_package debian=() conda=()
  for need in "$@"; do
    read -r test what package conda_package <<<"$need"
    "has_$test" "$what" && continue
    [[ $test != llvm || -z ${LLVM_DIR:-} ]] || fail "LLVM_DIR leads to $llvm, which lacks $what"
    debian+=("$package")
    [[ $conda_package == - ]] || conda+=("$conda_package")
  done
  ((${#debian[@]} > 0)) || return 0
  if is_debian_12 && { ((EUID == 0)) || has_program sudo; }; then
    install_with_apt "${debian[@]}"
  else
    explain_missing "${debian[*]}" "${conda[*]}"
  fi
}

# Debian 12 has no ruff, and its mypy is old.
require_python_tools() {
  local tools=$cache/python-tools
  PATH=$PATH:$tools/bin
  has_program ruff && has_program mypy && return
  has_program micromamba || fail "ruff and mypy are missing: install them ('pipx install ruff', 'pipx install mypy')," \
    "or install micromamba, and this script will take them from conda-forge"
  say "installing ruff and mypy from conda-forge in $tools"
  micromamba create --quiet --yes --prefix "$tools" --channel conda-forge ruff mypy >&2
}

# The tests compile SYCL programs only when DRYWAVE_TEST_SYCL names a compiler. drywave itself looks in this folder too.
require_sycl_compiler() {
  local folder=$cache/dpcpp package=dpcpp_impl_linux-64=2025.3.2
  [[ -z ${DRYWAVE_TEST_SYCL:-} ]] || return 0
  export DRYWAVE_TEST_SYCL=$folder
  # micromamba writes this record once the package is in place, so an installation that was cut short is made again.
  compgen -G "$folder/conda-meta/${package/=/-}-*.json" >/dev/null && return
  has_program micromamba || fail "DPC++ comes from conda-forge, and micromamba is missing: get it from the mamba" \
    "project's releases or with 'conda install micromamba', or set DRYWAVE_TEST_SYCL to a oneAPI 2025.3 folder"
  say "installing $package from conda-forge in $folder; it is under Intel's licence"
  micromamba create --quiet --yes --prefix "$folder" --channel conda-forge "$package" >&2
}

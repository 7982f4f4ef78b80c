# Builds a HIP project with CMake and runs its tests on three emulated GPUs. Copy this file into .github/workflows, and
# set the repository's variable DRYWAVE_URL to the address of a tarball from 'drywave toolchain pack'.
name: GPU tests
on: [push, pull_request]

jobs:
  emulated:
    runs-on: ubuntu-24.04
    strategy:
      fail-fast: false
      matrix:
        target: [gfx90a, gfx942, gfx1201]
    env:
      DRYWAVE_URL: ${{ vars.DRYWAVE_URL }}
      DRYWAVE_ARCH: ${{ matrix.target }}
      NO_COLOR: "1"
    steps:
      - uses: actions/checkout@v4
      - name: Unpack drywave
        run: |
          mkdir "$RUNNER_TEMP/drywave"
          curl --fail --silent --show-error --location "$DRYWAVE_URL" | tar -xz -C "$RUNNER_TEMP/drywave"
      - name: Build
        run: |
          cmake -B build --toolchain "$RUNNER_TEMP/drywave/share/drywave/cmake/toolchain.cmake" \
                -DCMAKE_HIP_ARCHITECTURES="$DRYWAVE_ARCH" -DCMAKE_BUILD_TYPE=RelWithDebInfo
          cmake --build build --parallel "$(nproc)"
      - name: Test
        run: |
          "$RUNNER_TEMP/drywave/bin/drywave" run --require-launch --timeout 600 -- \
              ctest --test-dir build --output-on-failure --parallel "$(nproc)"

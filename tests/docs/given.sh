# Makes the files that the manual takes its reader to have. pages.py says which page needs which.
# shellcheck shell=bash

# A checkout that has been built. The real ./dev would start a build in the middle of the tests.
given_checkout() {
  ln -s "$TREE" build
  cat >dev <<'SCRIPT'
#!/bin/sh
test "$1" = run && exec drywave "$@"
SCRIPT
  chmod +x dev
}

# given_program NAME TARGETS
given_program() {
  drywave compile "$CHECKOUT/tests/docs/program.hip" --arch "$2" --emit exe -o "$1" -- -nogpuinc -nogpulib
}

# given_test_suite TARGETS: something for ctest to run.
given_test_suite() {
  given_program my-test "$1"
  echo 'add_test(my-test ./my-test)' >CTestTestfile.cmake
}

given_vendor_dll() {
  "$("$TREE/lib/drywave/rocm/bin/hipconfig" --real-compiler)" --target=x86_64-pc-windows-msvc -fuse-ld=lld -nostdlib \
    -shared -Wl,-noentry -I examples/temporal_upscale examples/temporal_upscale/library.s -o vendor.dll
}

# given_floats NAME.npy...: 1,000 in each.
given_floats() {
  local name
  for name in "$@"; do drywave launch examples/squares.s --grid 1 --block 64 --arg "out:$name:1000xf32"; done
}

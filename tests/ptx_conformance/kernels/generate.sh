#!/usr/bin/env bash
# Makes the PTX in this folder again. It needs nvcc 13, and Triton 3.6 in python3, but no GPU.
set -euo pipefail
cd "$(dirname "$0")"

for source in *.cu; do
  nvcc -arch=compute_89 -ptx "$source"
done
PYTHONPATH=../../fixtures/generators python3 triton_ptx.py

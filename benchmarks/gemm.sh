#!/usr/bin/env bash
# The example GEMM beside cuBLAS. Needs a Hopper GPU, and a CUDA toolkit with cuBLAS on PATH.
set -euo pipefail
here=$(dirname "$0")
program=$(mktemp)
trap 'rm -f "$program"' EXIT
nvcc -std=c++17 -O2 -I"$here/../generated/include" -gencode arch=compute_90a,code=sm_90a "$here/gemm.cu" -lcublas -o "$program"
"$program"

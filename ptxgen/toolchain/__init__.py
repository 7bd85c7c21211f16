"""Finds and runs ptxas, nvcc, NVRTC, clang and git."""

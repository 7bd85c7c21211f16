"""Finds and runs ptxas, nvcc, NVRTC and clang."""

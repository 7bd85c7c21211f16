// Error handling for the examples and benchmarks.
#pragma once

#include <cstdio>
#include <cstdlib>

/// Ends the program unless a CUDA runtime, driver or cuBLAS call succeeds; all three give 0 for success.
#define CHECK(call)                                                                          \
  do {                                                                                       \
    if (int status = static_cast<int>(call)) {                                               \
      std::fprintf(stderr, "%s:%d: %s failed with %d\n", __FILE__, __LINE__, #call, status); \
      std::exit(1);                                                                          \
    }                                                                                        \
  } while (0)

#include <cuda_runtime.h>
#define REQUIRE(ok) do { if (!(ok)) asm volatile("trap;"); } while (0)
struct Shape {
  int rows;
  __device__ int last() const { REQUIRE(rows > 0); return rows - 1; }
};
int bytes() { return sizeof(Shape); }

// Including a header is never an error.
#define min(a, b) (((a) < (b)) ? (a) : (b))  // as <windows.h> has them without NOMINMAX
#define max(a, b) (((a) > (b)) ? (a) : (b))
#include <ptxgen/all.cuh>
__global__ void nothing() {}

#include <ptxgen/setmaxnreg.cuh>
__global__ void __launch_bounds__(384, 1) split_roles(float* data) {
  if (threadIdx.x < 128) {
    ptxgen::setmaxnreg_dec<40>();
  } else {
    ptxgen::setmaxnreg_inc<232>();
    data[threadIdx.x] += 1;
  }
}

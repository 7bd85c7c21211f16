// Makes nvcc build the kernels of four of CUB's algorithms.
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_transform.cuh>

struct Twice {
  __device__ int operator()(int x) const { return 2 * x; }
};

void run(void* scratch, size_t& bytes, const int* in, int* out, int count) {
  cub::DeviceRadixSort::SortKeys(scratch, bytes, in, out, count);
  cub::DeviceScan::InclusiveSum(scratch, bytes, in, out, count);
  cub::DeviceTransform::Transform(in, out, count, Twice{});
  cub::DeviceReduce::Sum(scratch, bytes, in, out, count);
}

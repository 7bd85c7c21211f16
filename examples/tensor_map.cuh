// The tensor maps of the two GEMM examples.
#pragma once

#include <cuda.h>
#include <cuda_bf16.h>
#include <cudaTypedefs.h>

#include "check.cuh"

namespace gemm {

using bf16 = __nv_bfloat16;

/// Describes a row-major matrix that is copied in boxes of `box_rows` x 64.
inline CUtensorMap tensor_map(const bf16* matrix, int height, int width, int box_rows) {
  void* encode;
  CHECK(cudaGetDriverEntryPointByVersion("cuTensorMapEncodeTiled", &encode, 12000, cudaEnableDefault));
  const cuuint64_t size[] = {cuuint64_t(width), cuuint64_t(height)}, stride[] = {width * sizeof(bf16)};
  const cuuint32_t box[] = {64, cuuint32_t(box_rows)}, step[] = {1, 1};
  CUtensorMap map;
  CHECK(reinterpret_cast<PFN_cuTensorMapEncodeTiled_v12000>(encode)(
    &map, CU_TENSOR_MAP_DATA_TYPE_BFLOAT16, 2, const_cast<bf16*>(matrix), size, stride, box, step,
    CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_128B, CU_TENSOR_MAP_L2_PROMOTION_L2_256B,
    CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE));
  return map;
}

} // namespace gemm

// Kernels for checks.py, which runs them on an NVIDIA GPU and on the model of AMD's builtins.
namespace cub = ptxgen::cub;

// Cases are rows of (value, field, start, length); results are rows of (extracted, inserted).
template <class T>
DEVICE void fields(const u64* cases, u64* out, u32 count) {
  for (u32 i = row_major_thread_id(); i < count; i += block_shape().x) {
    const T value = static_cast<T>(cases[4 * i]), field = static_cast<T>(cases[4 * i + 1]);
    const u32 start = static_cast<u32>(cases[4 * i + 2]), length = static_cast<u32>(cases[4 * i + 3]);
    out[2 * i] = static_cast<u64>(bit_field_extract(value, start, length));
    out[2 * i + 1] = static_cast<u64>(bit_field_insert(value, field, start, length));
  }
}
#define FIELDS(name, T) KERNEL fields_##name(const u64* cases, u64* out, const u32* count) { fields<T>(cases, out, *count); }
FIELDS(uint8, unsigned char) FIELDS(uint16, unsigned short) FIELDS(uint32, unsigned) FIELDS(uint64, unsigned long)
FIELDS(int8, signed char) FIELDS(int16, short) FIELDS(int32, int) FIELDS(int64, long long)

KERNEL words(const u32* cases, u32* out, const u32* count) {
  for (u32 i = row_major_thread_id(); i < *count; i += block_shape().x) {
    const u32 a = cases[3 * i], b = cases[3 * i + 1], c = cases[3 * i + 2];
    u32* row = out + 7 * i;
    row[0] = static_cast<u32>(cub::PRMT(a, b, c));
    row[1] = cub::SHR_ADD(a, c, b);
    row[2] = cub::SHL_ADD(a, c, b);
    row[3] = cub::IADD3(a, b, c);
    row[4] = cub::BFE(static_cast<int>(a), c % 32, 5);
    row[5] = cub::BFE(u64{b} << 32 | a, c % 64, 32);
    cub::BFI(row[6], a, b, 8, 4);
  }
}

KERNEL toward_zero(const float* cases, float* out, const u32* count) {
  for (u32 i = row_major_thread_id(); i < *count; i += block_shape().x) {
    out[2 * i] = cub::FMUL_RZ(cases[3 * i], cases[3 * i + 1]);
    out[2 * i + 1] = cub::FFMA_RZ(cases[3 * i], cases[3 * i + 1], cases[3 * i + 2]);
  }
}

KERNEL places(u64* out) {
  const index3 shape = block_shape();
  u64* row = out + 8 * (row_major_block_id() * shape.x * shape.y * shape.z + row_major_thread_id());
  row[0] = cub::LaneId();
  row[1] = cub::WarpId();
  row[2] = static_cast<u64>(cub::RowMajorTid(static_cast<int>(shape.x), static_cast<int>(shape.y), static_cast<int>(shape.z)));
  row[3] = cub::LaneMaskLt();
  row[4] = cub::LaneMaskLe();
  row[5] = cub::LaneMaskGt();
  row[6] = cub::LaneMaskGe();
  row[7] = 100 * block_index().z + 10 * block_index().y + block_index().x;
}

KERNEL votes(const u32* labels, const u64* members, u64* out) {
  const u32 thread = row_major_thread_id(), label = labels[thread];
  const lane_mask mask = static_cast<lane_mask>(members[thread]);
  u64* row = out + 11 * thread;
  row[0] = static_cast<lane_mask>(cub::WARP_BALLOT(label & 2, mask));
  row[1] = static_cast<u64>(cub::WARP_ANY(label & 2, mask));
  row[2] = static_cast<u64>(cub::WARP_ALL(label & 2, mask));
  row[3] = match_any<0>(label, mask);
  row[4] = match_any<3>(label, mask);
  row[5] = match_any<12>(label, mask);
  row[6] = match_any<32>(label, mask);
  row[7] = cub::MatchAny<2>(label);
  row[8] = static_cast<u64>(cub::CTA_SYNC_AND(label & 2));
  row[9] = static_cast<u64>(cub::CTA_SYNC_OR(label & 2));
  SHARED u32 board[128];
  board[thread] = label;
  cub::WARP_SYNC(all_lanes);
  const u32 neighbour = board[thread ^ 1];
  cub::CTA_SYNC();
  row[10] = u64{neighbour} << 32 | board[127 - thread];
}

template <int Size, int Alignment>
struct alignas(Alignment) Blob {
  Blob() = delete;
  void operator&() const = delete;
  unsigned char bytes[Size];
};

// Results are indexed by width (1, 2, 4 and so on), route and thread.
template <class T, int Width = 1>
DEVICE void shuffles(const T* in, T* out, const u32* steps) {
  const u32 thread = row_major_thread_id(), threads = block_shape().x;
  out[thread] = shuffle_up<Width>(in[thread], steps[thread]);
  out[threads + thread] = shuffle_down<Width>(in[thread], steps[thread]);
  out[2 * threads + thread] = shuffle_xor<Width>(in[thread], steps[thread]);
  out[3 * threads + thread] = shuffle_index<Width>(in[thread], steps[thread]);
  if constexpr (Width < max_warp_size) shuffles<T, 2 * Width>(in, out + 4 * threads, steps);
}
#define SHUFFLES(size, ...) \
  KERNEL shuffles_##size(const __VA_ARGS__* in, __VA_ARGS__* out, const u32* steps) { shuffles(in, out, steps); }
SHUFFLES(3, Blob<3, 1>)
#ifndef FEW_SHUFFLES
SHUFFLES(1, unsigned char) SHUFFLES(8, double) SHUFFLES(16, Blob<16, 16>) SHUFFLES(20, Blob<20, 2>)
#endif

KERNEL cub_shuffles(float* out) {
  const u32 lane = lane_id();
  const float value = static_cast<float>(lane + 1);
  float* row = out + 9 * lane;
  row[0] = shuffle_up(value, 2);
  row[1] = cub::ShuffleUp<32>(value, 2, 0, all_lanes);
  row[2] = cub::ShuffleUp<8>(value, 1, 3, all_lanes);
  row[3] = cub::ShuffleDown<8>(value, 2, 5, all_lanes);
  row[4] = cub::ShuffleIndex<16>(value, 19, all_lanes);
  row[5] = static_cast<float>(cub::SHFL_UP_SYNC(lane + 1, 1, 24 << 8 | 3, all_lanes));
  row[6] = static_cast<float>(cub::SHFL_DOWN_SYNC(lane + 1, 2, 31, all_lanes));
  row[7] = static_cast<float>(cub::SHFL_IDX_SYNC(lane + 1, 19, 16 << 8 | 31, all_lanes));
  row[8] = static_cast<float>(cub::SHFL_IDX_SYNC(lane + 1, 19, all_lanes));
}

// In each round the last thread of every block publishes a number, and all threads check another block's.
// One barrier a round is enough, because even and odd rounds use different halves of the board.
KERNEL rounds(void* storage, u32* board, const u32* count, u32* wrong) {
  static_assert(grid_barrier::storage_bytes == 4);
  const grid_barrier barrier(storage);
  const index3 grid = grid_shape(), shape = block_shape();
  const u32 blocks = grid.x * grid.y * grid.z, block = row_major_block_id(), thread = row_major_thread_id();
  u32 mistakes = 0;
  for (u32 round = 1, last = *count; round <= last; ++round) {
    u32* half = board + round % 2 * blocks;
    if (thread == shape.x * shape.y * shape.z - 1) half[block] = round * blocks + block;
    barrier.sync();
    const u32 other = (block + round + thread) % blocks;
    mistakes += half[other] != round * blocks + other;
  }
  atomic_fetch_add(wrong, mistakes, order::relaxed, scope::device);
}

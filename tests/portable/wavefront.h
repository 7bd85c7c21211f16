// A model of clang's AMD builtins on CPU threads, one for each lane, so that the AMD branches of the headers can run.
// It checks their arithmetic and their use of barriers. It is no evidence about AMD hardware.
#include <array>
#include <atomic>
#include <barrier>
#include <deque>
#include <thread>
#include <vector>

#define __HIP__ 1
#define __HIP_MEMORY_SCOPE_SINGLETHREAD 1
#define __HIP_MEMORY_SCOPE_WAVEFRONT 2
#define __HIP_MEMORY_SCOPE_WORKGROUP 3
#define __HIP_MEMORY_SCOPE_AGENT 4
#define __HIP_MEMORY_SCOPE_SYSTEM 5
#define KERNEL extern "C" void
#define SHARED static // so a kernel that uses it runs as one block
#define DEVICE

namespace model {

using Shape = std::array<unsigned, 3>;

struct Wave {
  explicit Wave(unsigned count) : lanes(count), meet(count) {}
  unsigned lanes, offered[64] = {};
  std::barrier<> meet;
};

inline unsigned wave_size;
inline Shape grid, block;
inline thread_local Shape block_id, thread_id;
inline thread_local unsigned lane;
inline thread_local Wave* wave;
inline thread_local std::barrier<>* workgroup;

template <class Read>
auto exchange(unsigned value, Read read) {
  wave->offered[lane] = value;
  wave->meet.arrive_and_wait();
  const auto result = read(wave->offered);
  wave->meet.arrive_and_wait();
  return result;
}

inline Shape place(unsigned rank, Shape shape) {
  return {rank % shape[0], rank / shape[0] % shape[1], rank / shape[0] / shape[1]};
}

} // namespace model

/// Runs a kernel whose parameters are at most four pointers.
extern "C" void launch(void (*kernel)(void*, void*, void*, void*), void** arguments, const unsigned* shapes, unsigned size) {
  using namespace model;
  wave_size = size;
  grid = {shapes[0], shapes[1], shapes[2]};
  block = {shapes[3], shapes[4], shapes[5]};
  const unsigned count = block[0] * block[1] * block[2];
  std::deque<std::barrier<>> groups;
  std::deque<Wave> waves;
  std::vector<std::jthread> threads;
  for (unsigned b = 0; b < grid[0] * grid[1] * grid[2]; ++b) {
    groups.emplace_back(count);
    for (unsigned t = 0; t < count; ++t) {
      if (t % size == 0) waves.emplace_back(std::min(size, count - t));
      threads.emplace_back([=, own_group = &groups.back(), own_wave = &waves.back()] {
        block_id = place(b, grid), thread_id = place(t, block), lane = t % size, wave = own_wave, workgroup = own_group;
        kernel(arguments[0], arguments[1], arguments[2], arguments[3]);
      });
    }
  }
}

#define AXIS(name, n)                                                                             \
  inline unsigned __builtin_amdgcn_workitem_id_##name() { return model::thread_id[n]; }           \
  inline unsigned __builtin_amdgcn_workgroup_id_##name() { return model::block_id[n]; }           \
  inline unsigned short __builtin_amdgcn_workgroup_size_##name() { return model::block[n]; }      \
  inline unsigned __builtin_amdgcn_grid_size_##name() { return model::grid[n] * model::block[n]; }
AXIS(x, 0) AXIS(y, 1) AXIS(z, 2)

inline unsigned __builtin_amdgcn_wavefrontsize() { return model::wave_size; }
inline void __builtin_amdgcn_fence(int, const char*) { std::atomic_thread_fence(std::memory_order_seq_cst); }
inline void __builtin_amdgcn_s_sleep(int) { std::this_thread::yield(); }
inline void __builtin_amdgcn_s_barrier() { model::workgroup->arrive_and_wait(); }
inline void __builtin_amdgcn_wave_barrier() { model::wave->meet.arrive_and_wait(); }

inline unsigned __builtin_amdgcn_mbcnt_lo(unsigned mask, unsigned base) {
  return base + __builtin_popcount(mask & static_cast<unsigned>((1ull << model::lane) - 1));
}
inline unsigned __builtin_amdgcn_mbcnt_hi(unsigned mask, unsigned base) {
  return base + __builtin_popcount(mask & static_cast<unsigned>(((1ull << model::lane) - 1) >> 32));
}

inline unsigned long __builtin_amdgcn_ballot_w64(bool vote) {
  return model::exchange(vote, [](const unsigned* votes) {
    unsigned long mask = 0;
    for (unsigned n = 0; n < model::wave->lanes; ++n) mask |= static_cast<unsigned long>(votes[n]) << n;
    return mask;
  });
}

/// On gfx10 and gfx11 it stays in the caller's 32 lanes.
inline int __builtin_amdgcn_ds_bpermute(int address, int value) {
#if defined(__GFX10__) || defined(__GFX11__)
  const unsigned source = (model::lane & 32) | address / 4u % 32;
#else
  const unsigned source = address / 4u % model::wave_size;
#endif
  return model::exchange(value, [=](const unsigned* values) { return values[source]; });
}

inline int __builtin_amdgcn_readlane(int value, int source) {
  return model::exchange(value, [=](const unsigned* values) { return values[source]; });
}

inline unsigned __builtin_amdgcn_permlane64(unsigned value) {
  return model::exchange(value, [](const unsigned* values) { return values[model::lane ^ 32]; });
}

/// V_PERM_B32 for selector bytes up to 7. The first operand holds the high bytes.
inline unsigned __builtin_amdgcn_perm(unsigned high, unsigned low, unsigned selector) {
  unsigned result = 0;
  for (int shift = 0; shift < 32; shift += 8) {
    const unsigned pick = selector >> shift & 0xff;
    if (pick > 7) __builtin_trap();
    result |= ((pick < 4 ? low : high) >> pick % 4 * 8 & 0xff) << shift;
  }
  return result;
}

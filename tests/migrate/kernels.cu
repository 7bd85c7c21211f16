// Statements as libraries write them. Each has the qualifiers that its wrapper has, so its SASS must not change.
using u32 = unsigned;
using u64 = unsigned long long;
enum Shift { four = 4 };
struct Pair { float first, second; };

extern "C" __global__ void sign_comes_from_the_opcode(int* data, u32* other) {
  int logical;
  u32 arithmetic;
  asm("shr.u32 %0, %1, %2;" : "=r"(logical) : "r"(data[0]), "r"(four));
  asm("shr.s32 %0, %1, 32-2;" : "=r"(arithmetic) : "r"(other[0]));
  asm("min.u32 %0, %0, %1;" : "+r"(data[2]) : "r"(logical));
  other[1] = arithmetic;
}

extern "C" __global__ void bits_are_not_converted(Pair* pairs, const void* from) {
  Pair pair;
  asm volatile("ld.global.v2.b32 {%0, %1}, [%2+8];" : "=f"(pair.second), "=f"(pair.first) : "l"(from) : "memory");
  asm("xor.b32 %0, %0, 0x80000000;" : "+f"(pair.first));
  asm("mul.rz.f32 %0, %1, 0f3FB8AA3B;" : "=f"(pair.second) : "f"(pair.second));
  *pairs = pair;
}

extern "C" __global__ void narrow_loads_extend(int* out, const char* from) {
  asm volatile("ld.global.s8 %0, [%1];" : "=r"(out[0]) : "l"(from) : "memory");
  asm volatile("ld.global.u8 %0, [%1];" : "=r"(out[1]) : "l"(from + 1) : "memory");
}

extern "C" __global__ void operands_run_once(u32* out, const u32* __restrict__ in, u32 factor) {
  u32 low, high;
  asm("mul.lo.u32 %0, %2, %3; mul.hi.u32 %1, %2, %3;" : "=&r"(low), "=r"(high) : "r"(*in++), "r"(factor));
  out[0] = *in, out[1] = low, out[2] = high;
}

extern "C" __global__ void inputs_are_read_first(u32* out, u32 x, u32 y) {
  asm("mov.b32 %0, %3; mov.b32 %1, %2;" : "=&r"(x), "=r"(y) : "r"(x), "r"(y));
  *out = x - 3 * y;
}

extern "C" __global__ void fragments(float* out, u32 shared) {
  u32 a[4], b;
  float c[8] = {out[0], out[1], out[2], out[3], out[4], out[5], out[6], out[7]};
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
               : "=r"(a[0]), "=r"(a[2]), "=r"(a[1]), "=r"(a[3]) : "r"(shared) : "memory");
  asm volatile("ldmatrix.sync.aligned.m8n8.x2.shared.b16 {_, %0}, [%1+512];" : "=r"(b) : "r"(shared) : "memory");
  asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%8}, {%0,%1,%2,%3};"
               : "+f"(c[4]), "+f"(c[5]), "+f"(c[6]), "+f"(c[7]) : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b));
  for (int i = 4; i < 8; ++i) out[i] = c[i];
}

extern "C" __global__ void guards(float* out, const float* in, int count) {
  float x = out[0], y = out[1], z = -1;
  asm volatile("{ .reg .pred p; setp.gt.s32 p, %3, 2; @p ld.global.v2.f32 {%1, %0}, [%2]; }"
               : "+f"(x), "+f"(y) : "l"(in), "r"(count) : "memory");
  asm volatile("{ .reg .pred p; setp.eq.s32 p, %2, 7; @!p ld.global.f32 %0, [%1]; }"
               : "+f"(z) : "l"(in + 9), "r"(count) : "memory");
  out[0] = x - y * z;
}

#define BARRIER(id) asm volatile("bar.sync %0, 128;" :: "r"(id) : "memory")

#define FLAG_OF(to, address) asm volatile("ld.volatile.u32 %0, [%1];" : "=r"(to) : "l"(address) : "memory")

extern "C" __global__ void macro_arguments_stay_whole(u32* out, const u64* records) {
  FLAG_OF(*out, records + 3);
}

template <int Pending>
__device__ void wait() {
  asm volatile("cp.async.wait_group %0;" :: "n"(Pending) : "memory");
}

extern "C" __global__ void macros_and_templates(u32 shared, const float* from, int id) {
  if (id > 2)
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" :: "r"(shared), "l"(from) : "memory");
  else
    BARRIER(id + 1);
  wait<1>();
}

extern "C" __global__ void pointers_as_outputs(float** slot) {
  float* pointer;
  asm volatile("ld.acquire.gpu.u64 %0, [%1];" : "=l"(pointer) : "l"(slot) : "memory");
  asm volatile("red.release.gpu.add.f32 [%0], %1;" :: "l"(pointer), "f"(1.0f) : "memory");
}

// Asm statements in awkward C++, for test_awkward.py. Each namespace is migrated as a file of its own.

namespace union_pointer {
extern "C" __global__ void union_pointer_kernel(unsigned* o, const unsigned* in, int c) {
  union { unsigned* p; unsigned w[2]; } u;
  u.p = o;
  unsigned long long z;
  asm("mov.b32 %0, 7; add.u64 %1, %2, 4;" : "=&r"(u.w[0]), "=l"(z) : "l"(u.p));
  o[0] = (unsigned)z;
  o[1] = u.w[0];
}
}

namespace punned_pointer {
extern "C" __global__ void punned_pointer_kernel(unsigned* o, const unsigned* in, int c) {
  unsigned* p = o;
  unsigned long long z;
  asm("mov.b32 %0, 7; add.u64 %1, %2, 4;" : "=&r"(((unsigned*)&p)[0]), "=l"(z) : "l"(p));
  o[0] = (unsigned)z;
}
}

namespace alias_ref {
extern "C" __global__ void alias_ref_kernel(unsigned* o, const unsigned* in, int c) {
  using R = unsigned&;
  unsigned x = in[0], z;
  R r = x;
  asm("add.u32 %0, %2, 1; add.u32 %1, %2, 2;" : "=&r"(r), "=r"(z) : "r"(x));
  o[0] = z;
  o[1] = x;
}
}

namespace paren_ref {
extern "C" __global__ void paren_ref_kernel(unsigned* o, const unsigned* in, int c) {
  unsigned x = in[0], z;
  unsigned& r(x);
  asm("add.u32 %0, %2, 1; add.u32 %1, %2, 2;" : "=&r"(r), "=r"(z) : "r"(x));
  o[0] = z;
  o[1] = x;
}
}

namespace decltype_ref {
extern "C" __global__ void decltype_ref_kernel(unsigned* o, const unsigned* in, int c) {
  unsigned x = in[0], z;
  decltype(auto) r = (x);
  asm("add.u32 %0, %2, 1; add.u32 %1, %2, 2;" : "=&r"(r), "=r"(z) : "r"(x));
  o[0] = z;
  o[1] = x;
}
}

namespace decltype_ref2 {
extern "C" __global__ void decltype_ref2_kernel(unsigned* o, const unsigned* in, int c) {
  unsigned x = in[0], z;
  decltype((x)) r = x;
  asm("add.u32 %0, %2, 1; add.u32 %1, %2, 2;" : "=&r"(r), "=r"(z) : "r"(x));
  o[0] = z;
  o[1] = x;
}
}

namespace template_ref {
template <class T> __device__ unsigned f(T a, T b) { unsigned z; asm("add.u32 %0, %2, 1; add.u32 %1, %2, 2;" : "=&r"(a), "=r"(z) : "r"(b)); return z; }
extern "C" __global__ void template_ref_kernel(unsigned* o, const unsigned* in, int c) {
  unsigned x = in[0];
  o[0] = f<unsigned&>(x, x);
  o[1] = x;
}
}

namespace alias_cast {
extern "C" __global__ void alias_cast_kernel(unsigned* o, const unsigned* in, int c) {
  typedef unsigned& R;
  unsigned x = in[0], z;
  asm("add.u32 %0, %2, 1; add.u32 %1, %2, 2;" : "=&r"((R)x), "=r"(z) : "r"(x));
  o[0] = z;
  o[1] = x;
}
}

namespace alias_static_cast {
extern "C" __global__ void alias_static_cast_kernel(unsigned* o, const unsigned* in, int c) {
  typedef unsigned& R;
  unsigned x = in[0], z;
  asm("add.u32 %0, %2, 1; add.u32 %1, %2, 2;" : "=&r"(static_cast<R>(x)), "=r"(z) : "r"(x));
  o[0] = z;
  o[1] = x;
}
}

namespace wrapper_ref {
struct W { unsigned& v; __device__ W(unsigned& a) : v(a) {} };
extern "C" __global__ void wrapper_ref_kernel(unsigned* o, const unsigned* in, int c) {
  unsigned x = in[0], z;
  W w = x;
  asm("add.u32 %0, %2, 1; add.u32 %1, %2, 2;" : "=&r"(w.v), "=r"(z) : "r"(x));
  o[0] = z;
  o[1] = x;
}
}

namespace extern_shared {
extern "C" __global__ void extern_shared_kernel(unsigned* o, const unsigned* in, int c) {
  extern __shared__ unsigned sa[];
  extern __shared__ unsigned sb[];
  unsigned z;
  asm("add.u32 %0, %2, 1; add.u32 %1, %2, 2;" : "=&r"(sa[0]), "=r"(z) : "r"(sb[0]));
  o[0] = z;
}
}

namespace base_member {
struct B { unsigned v; }; struct D : B { unsigned w; __device__ void f(B& b) { asm("add.u32 %0, %2, 1; add.u32 %1, %2, 2;" : "=&r"(v), "=r"(w) : "r"(b.v)); } };
extern "C" __global__ void base_member_kernel(unsigned* o, const unsigned* in, int c) {
  D d;
  d.v = in[0];
  d.f(d);
  o[0] = d.v;
  o[1] = d.w;
}
}

namespace base_hides_global {
__device__ int v; struct B { unsigned v; }; struct D : B { __device__ unsigned f() { unsigned z; asm("max.s32 %0, %1, 3;" : "=r"(z) : "r"(v)); return z; } };
extern "C" __global__ void base_hides_global_kernel(unsigned* o, const unsigned* in, int c) {
  D d;
  d.v = -in[0];
  o[0] = d.f();
}
}

namespace lambda_capture {
extern "C" __global__ void lambda_capture_kernel(unsigned* o, const unsigned* in, int c) {
  unsigned x = in[0], z;
  auto g = [&r = x, &x, &z] { asm("add.u32 %0, %2, 1; add.u32 %1, %2, 2;" : "=&r"(r), "=r"(z) : "r"(x)); };
  g();
  o[0] = z;
  o[1] = x;
}
}

namespace lambda_generic {
extern "C" __global__ void lambda_generic_kernel(unsigned* o, const unsigned* in, int c) {
  auto g = [](auto a) { decltype(a) z; asm("max.u32 %0, %1, 3;" : "=r"(z) : "r"(a)); return z; };
  o[0] = g(-c - 1);
}
}

namespace anon_union {
extern "C" __global__ void anon_union_kernel(unsigned* o, const unsigned* in, int c) {
  union { unsigned a; int b; };
  b = in[0];
  unsigned z;
  asm("add.u32 %0, %2, 1; add.u32 %1, %2, 2;" : "=&r"(a), "=r"(z) : "r"(b));
  o[0] = z;
  o[1] = a;
}
}

namespace binding {
extern "C" __global__ void binding_kernel(unsigned* o, const unsigned* in, int c) {
  uint2 v = {in[0], in[1]};
  auto& [a, b] = v;
  unsigned z;
  asm("add.u32 %0, %2, 1; add.u32 %1, %2, 2;" : "=&r"(a), "=r"(z) : "r"(v.x));
  o[0] = z;
  o[1] = a + b;
}
}

namespace range_for {
extern "C" __global__ void range_for_kernel(unsigned* o, const unsigned* in, int c) {
  unsigned a[1] = {in[0]}, z;
  for (auto& e : a) asm("add.u32 %0, %2, 1; add.u32 %1, %2, 2;" : "=&r"(e), "=r"(z) : "r"(a[0]));
  o[0] = z;
  o[1] = a[0];
}
}

namespace macro_else {
#define TWO(d, e) asm("mov.u32 %0, 1; mov.u32 %1, 2;" : "=r"(d), "=r"(e))
#define ONE(d, a) asm("add.u32 %0, %1, 1;" : "=r"(d) : "r"(a));
extern "C" __global__ void macro_else_kernel(unsigned* o, const unsigned* in, int c) {
  unsigned x = 0, y = 0;
  if (c) TWO(x, y);
  else y = 9;
  if (c) ONE(x, y) else x = 4;
  o[0] = x;
  o[1] = y;
}
}

namespace macro_guard_else {
#define MAYBE(d, a) asm("{ .reg .pred p; setp.ne.u32 p, %1, 0; @p add.u32 %0, %0, 1; }" : "+r"(d) : "r"(a))
extern "C" __global__ void macro_guard_else_kernel(unsigned* o, const unsigned* in, int c) {
  unsigned x = 0, a = in[0];
  if (c) MAYBE(x, a);
  else x = 9;
  o[0] = x;
}
}

namespace never_read {
extern "C" __global__ void never_read_kernel(unsigned* o, const unsigned* in, int c) {
  unsigned unused;
  asm volatile("ld.volatile.global.u32 %0, [%1];" : "=r"(unused) : "l"(in) : "memory");
  o[0] = 1;
}
}

namespace never_read2 {
extern "C" __global__ void never_read2_kernel(unsigned* o, const unsigned* in, int c) {
  unsigned old;
  asm volatile("atom.global.add.u32 %0, [%1], 1;" : "=r"(old) : "l"(o) : "memory");
}
}

namespace half_unused {
extern "C" __global__ void half_unused_kernel(unsigned* o, const unsigned* in, int c) {
  unsigned lo, hi;
  asm("mov.b64 {%0, %1}, %2;" : "=r"(lo), "=r"(hi) : "l"((unsigned long long)in[0]));
  o[0] = lo;
}
}

namespace reg_never_read {
extern "C" __global__ void reg_never_read_kernel(unsigned* o, const unsigned* in, int c) {
  asm volatile("{ .reg .b32 t; atom.global.add.u32 t, [%0], 1; }" :: "l"(o) : "memory");
}
}

namespace reg_never_read2 {
extern "C" __global__ void reg_never_read2_kernel(unsigned* o, const unsigned* in, int c) {
  asm volatile("{ .reg .b32 t; .reg .pred p; add.u32 t, %1, 1; setp.ne.u32 p, %1, 0; add.u32 %0, %1, 2; }" : "=r"(o[0]) : "r"(c));
}
}

namespace unused_constant {
extern "C" __global__ void unused_constant_kernel(unsigned* o, const unsigned* in, int c) {
  constexpr int N = 4;
  asm("add.u32 %0, %1, 2;" : "=r"(o[0]) : "r"(c), "n"(N));
}
}

namespace unused_output {
extern "C" __global__ void unused_output_kernel(unsigned* o, const unsigned* in, int c) {
  unsigned x, y;
  asm("add.u32 %0, %2, 2;" : "=r"(x), "=r"(y) : "r"(c));
  o[0] = x;
}
}

namespace unused_twice {
extern "C" __global__ void unused_twice_kernel(unsigned* o, const unsigned* in, int c) {
  int u = in[0];
  asm("mov.u32 %0, 2;" : "=r"(o[0]) : "r"(u), "r"(u));
}
}

namespace volatile_out {
extern "C" __global__ void volatile_out_kernel(unsigned* o, const unsigned* in, int c) {
  volatile unsigned x = 3;
  asm("add.u32 %0, %0, 2;" : "+r"(x));
  volatile unsigned* q = o;
  asm("add.u32 %0, %1, 2;" : "=r"(q[0]) : "r"(x));
}
}

namespace volatile_vec {
extern "C" __global__ void volatile_vec_kernel(unsigned* o, const unsigned* in, int c) {
  volatile unsigned a[2];
  asm("ld.global.v2.u32 {%0, %1}, [%2];" : "=r"(a[0]), "=r"(a[1]) : "l"(in));
  o[0] = a[0];
  o[1] = a[1];
}
}

namespace volatile_float {
extern "C" __global__ void volatile_float_kernel(unsigned* o, const unsigned* in, int c) {
  volatile float f;
  asm("mov.b32 %0, %1;" : "=f"(f) : "r"(in[0]));
  asm("mov.b32 %0, %1;" : "=r"(o[0]) : "f"(f));
}
}

namespace long_mix {
extern "C" __global__ void long_mix_kernel(unsigned* o, const unsigned* in, int c) {
  unsigned long long a = in[0];
  unsigned long b = in[1];
  size_t s = in[2];
  long long d;
  asm("mad.lo.u64 %0, %1, %2, %3;" : "=l"(d) : "l"(a), "l"(b), "l"(s));
  asm("max.u64 %0, %1, %2;" : "=l"(a) : "l"(a), "l"(s));
  o[0] = d + a;
}
}

namespace long_atom {
extern "C" __global__ void long_atom_kernel(unsigned* o, const unsigned* in, int c) {
  unsigned long long* p = (unsigned long long*)o;
  size_t s = 3;
  uint64_t r;
  asm volatile("atom.global.add.u64 %0, [%1], %2;" : "=l"(r) : "l"(p), "l"(s) : "memory");
  asm volatile("atom.global.cas.b64 %0, [%1], %2, %3;" : "=l"(r) : "l"(p), "l"(r), "l"(5ull) : "memory");
  o[1] = r;
}
}

namespace long_vec {
extern "C" __global__ void long_vec_kernel(unsigned* o, const unsigned* in, int c) {
  unsigned long long a[2];
  const uint64_t* p = (const uint64_t*)in;
  asm("ld.global.v2.u64 {%0, %1}, [%2];" : "=l"(a[0]), "=l"(a[1]) : "l"(p));
  o[0] = a[0];
  o[1] = a[1];
}
}

namespace long_vec2 {
extern "C" __global__ void long_vec2_kernel(unsigned* o, const unsigned* in, int c) {
  unsigned long long a;
  uint64_t b;
  const unsigned long long* p = (const unsigned long long*)in;
  asm("ld.global.v2.b64 {%0, %1}, [%2];" : "=l"(a), "=l"(b) : "l"(p));
  if (c > 9) asm volatile("st.global.v2.b64 [%2], {%0, %1};" :: "l"(a), "l"(b), "l"((unsigned long long*)o) : "memory");
  o[0] = a + b;
}
}

namespace long_out_arg {
extern "C" __global__ void long_out_arg_kernel(unsigned* o, const unsigned* in, int c) {
  unsigned long long a, b;
  asm volatile("{ .reg .b128 t; ld.global.b128 t, [%2]; mov.b128 {%0, %1}, t; }" : "=l"(a), "=l"(b) : "l"(in) : "memory");
  o[0] = a + b;
}
}

namespace long_guarded {
extern "C" __global__ void long_guarded_kernel(unsigned* o, const unsigned* in, int c) {
  unsigned long long a = 1;
  const uint64_t* p = (const uint64_t*)in;
  asm volatile("{ .reg .pred p; setp.ne.u32 p, %2, 0; @p ld.global.u64 %0, [%1]; }" : "+l"(a) : "l"(p), "r"(c));
  o[0] = a;
}
}

namespace long_selp {
extern "C" __global__ void long_selp_kernel(unsigned* o, const unsigned* in, int c) {
  unsigned long long a = 1, d;
  uint64_t b = in[0];
  asm("{ .reg .pred p; setp.lt.u64 p, %1, %2; selp.b64 %0, %1, %2, p; }" : "=l"(d) : "l"(a), "l"(b));
  asm("and.b64 %0, %1, %2;" : "=l"(d) : "l"(d), "l"(b));
  o[0] = d;
}
}

namespace short_vec {
extern "C" __global__ void short_vec_kernel(unsigned* o, const unsigned* in, int c) {
  unsigned short h[2];
  asm("mov.b32 {%0, %1}, %2;" : "=h"(h[0]), "=h"(h[1]) : "r"(in[0]));
  asm("mov.b32 %0, {%2, %1};" : "=r"(o[0]) : "h"(h[0]), "h"(h[1]));
}
}

namespace short_vec2 {
extern "C" __global__ void short_vec2_kernel(unsigned* o, const unsigned* in, int c) {
  short h[4];
  asm("ld.global.v4.b16 {%0, %1, %2, %3}, [%4];" : "=h"(h[0]), "=h"(h[1]), "=h"(h[2]), "=h"(h[3]) : "l"(in));
  asm("mov.b32 %0, {%1, %2};" : "=r"(o[0]) : "h"(h[2]), "h"(h[3]));
  asm volatile("st.global.v2.u16 [%0], {%1, %2};" :: "l"(o + 1), "h"(h[0]), "h"((unsigned short)(h[1] + 1)) : "memory");
}
}

namespace short_vec3 {
extern "C" __global__ void short_vec3_kernel(unsigned* o, const unsigned* in, int c) {
  ushort2 h;
  asm("mov.b32 {%0, %1}, %2;" : "=h"(h.x), "=h"(h.y) : "r"(in[0]));
  asm("mov.b32 %0, {%1, %2};" : "=r"(o[0]) : "h"(h.x), "h"(h.y));
}
}

namespace byte_vec {
extern "C" __global__ void byte_vec_kernel(unsigned* o, const unsigned* in, int c) {
  unsigned short a, b;
  asm("ld.global.v2.u8 {%0, %1}, [%2];" : "=h"(a), "=h"(b) : "l"(in));
  int s, t;
  asm("ld.global.v2.s8 {%0, %1}, [%2];" : "=r"(s), "=r"(t) : "l"(in));
  o[0] = a + b + s + t;
}
}

namespace restrict_ptr {
extern "C" __global__ void restrict_ptr_kernel(unsigned* o, const unsigned* in, int c) {
  const unsigned* __restrict__ p = in;
  unsigned* __restrict__ q = o;
  asm("add.u64 %0, %0, 4;" : "+l"(p));
  unsigned x;
  asm("ld.global.u32 %0, [%1];" : "=r"(x) : "l"(p));
  asm volatile("st.global.u32 [%0+4], %1;" :: "l"(q), "r"(x) : "memory");
}
}

namespace restrict_vec {
extern "C" __global__ void restrict_vec_kernel(unsigned* o, const unsigned* in, int c) {
  const unsigned* __restrict__ p;
  const unsigned* __restrict__ q;
  if (c > 9) { asm("ld.global.v2.u64 {%0, %1}, [%2];" : "=l"(p), "=l"(q) : "l"(in)); o[0] = *p + *q; }
}
}

namespace restrict_template {
template <class T> __device__ void f(T* __restrict__ p, T* __restrict__ & q) { asm("add.u64 %0, %1, 4;" : "=l"(q) : "l"(p)); }
extern "C" __global__ void restrict_template_kernel(unsigned* o, const unsigned* in, int c) {
  unsigned* __restrict__ q;
  f(o, q);
  *q = 1;
}
}

namespace wgmma_2d {
extern "C" __global__ void wgmma_2d_kernel(unsigned* o, const unsigned* in, int c) {
  float d[2][2] = {};
  float e[3][4] = {};
  unsigned long long da = in[0], db = in[1];
  asm volatile("{ .reg .pred p; setp.ne.b32 p, %6, 0; wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {%0,%1,%2,%3}, %4, %5, p, 1, 1, 0, 0; }" : "+f"(d[0][0]), "+f"(d[0][1]), "+f"(d[1][0]), "+f"(d[1][1]) : "l"(da), "l"(db), "n"(1));
  asm volatile("wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {%0,%1,%2,%3}, %4, %5, 1, 1, 1, 0, 0;" : "+f"(e[1][0]), "+f"(e[1][1]), "+f"(e[1][2]), "+f"(e[1][3]) : "l"(da), "l"(db));
  o[0] = d[1][1] + e[1][2];
}
}

namespace parity_types {
template <class T> __device__ void w(unsigned bar, T x) { asm volatile("{ .reg .pred p; L: mbarrier.try_wait.parity.shared::cta.b64 p, [%0], %1; @!p bra L; }" :: "r"(bar), "r"(x) : "memory"); }
extern "C" __global__ void parity_types_kernel(unsigned* o, const unsigned* in, int c) {
  w(c, 1);
  w(c, 1u);
  unsigned ok;
  long ph = c;
  asm volatile("{ .reg .pred p; mbarrier.test_wait.parity.shared.b64 p, [%1], %2; selp.u32 %0, 1, 0, p; }" : "=r"(ok) : "r"(c), "n"(1ll) : "memory");
  asm volatile("{ .reg .pred p; mbarrier.test_wait.shared.b64 p, [%1], 0; selp.u32 %0, 1, 0, p; }" : "=r"(o[1]) : "r"(c) : "memory");
  asm volatile("{ .reg .pred p; mbarrier.test_wait.shared.b64 p, [%1], %2; selp.u32 %0, 1, 0, p; }" : "=r"(o[2]) : "r"(c), "l"(ph) : "memory");
  o[0] = ok;
}
}

namespace multicast {
extern "C" __global__ void multicast_kernel(unsigned* o, const unsigned* in, int c) {
  asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::cluster [%0], [%1], 16, [%2], %3;" :: "r"(c), "l"(in), "r"(c), "n"(3ull) : "memory");
  asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::cluster.L2::cache_hint [%0], [%1], 16, [%2], 3, 0;" :: "r"(c), "l"(in), "r"(c) : "memory");
}
}

namespace masks {
extern "C" __global__ void masks_kernel(unsigned* o, const unsigned* in, int c) {
  float m = in[0];
  asm volatile("{ .reg .pred p; setp.ne.u32 p, %1, 0; vote.sync.ballot.b32 %0, p, %2; }" : "=r"(o[0]) : "r"(c), "n"(true));
  asm volatile("shfl.sync.bfly.b32 %0, %1, %2, 31, -1;" : "=f"(m) : "f"(m), "r"(c));
  asm volatile("match.any.sync.b32 %0, %1, %2;" : "=r"(o[2]) : "f"(m), "r"(c));
  o[1] = m;
}
}

namespace formats {
extern "C" __global__ void formats_kernel(unsigned* o, const unsigned* in, int c) {
  float f = in[0];
  unsigned short h;
  unsigned u;
  asm("cvt.rn.f16.f32 %0, %1;" : "=h"(h) : "f"(f));
  asm("cvt.f32.f16 %0, %1;" : "=f"(f) : "h"(h));
  asm("cvt.rn.bf16x2.f32 %0, %1, %1;" : "=r"(u) : "f"(f));
  asm("fma.rn.f16x2 %0, %1, %2, %3;" : "=r"(u) : "r"(u), "r"(c), "r"(0x3c003c00));
  asm("cvt.rna.tf32.f32 %0, %1;" : "=r"(o[2]) : "f"(f));
  asm("cvt.rn.satfinite.e4m3x2.f32 %0, %1, %1;" : "=h"(h) : "f"(f));
  asm("cvt.rn.f16x2.e4m3x2 %0, %1;" : "=r"(o[1]) : "h"(h));
  o[0] = u;
}
}

namespace const_out_of_line {
struct S { static constexpr unsigned K = 0xfffffff0u; static constexpr float F = 2.f; };
constexpr float G = 3.f; constexpr unsigned long long M = 5;
extern "C" __global__ void const_out_of_line_kernel(unsigned* o, const unsigned* in, int c) {
  float f;
  asm("add.f32 %0, %1, %2;" : "=f"(f) : "f"(S::F), "f"(G));
  asm("and.b32 %0, %1, %2;" : "=r"(o[0]) : "r"(S::K), "r"(c));
  asm volatile("st.global.f32 [%0], %1;" :: "l"(o + 1), "f"(G) : "memory");
  unsigned long long z;
  asm("and.b64 %0, %1, %2;" : "=l"(z) : "l"(M), "l"((long long)c));
  o[1] += f + z;
}
}

namespace member_this {
struct S { unsigned a[2]; __device__ void f(unsigned i) { asm("mov.u32 %0, 1; mov.u32 %1, 7;" : "=r"(this->a[0]), "=r"(a[a[0] + i])); } };
extern "C" __global__ void member_this_kernel(unsigned* o, const unsigned* in, int c) {
  S s{{0, 3}};
  s.f(0);
  o[0] = s.a[0];
  o[1] = s.a[1];
}
}

namespace ternary_out {
extern "C" __global__ void ternary_out_kernel(unsigned* o, const unsigned* in, int c) {
#ifdef __clang__
  unsigned x = in[0], y = in[1], z;
  asm("add.u32 %0, %2, 1; add.u32 %1, %2, 2;" : "=&r"(c ? x : y), "=r"(z) : "r"(x));
  o[0] = z;
  o[1] = x + y;
#endif
}
}

namespace statement_expr {
extern "C" __global__ void statement_expr_kernel(unsigned* o, const unsigned* in, int c) {
  unsigned x = in[0];
#ifndef __CUDACC_RTC__
  o[0] = ({ unsigned z; asm("add.u32 %0, %1, 1;" : "=r"(z) : "r"(x)); z; });
#endif
  o[1] = x;
}
}

namespace shadow_names {
extern "C" __global__ void shadow_names_kernel(unsigned* o, const unsigned* in, int c) {
  unsigned result0 = in[0], in2 = in[1], t = 3, z;
  asm("{ .reg .b32 t; add.u32 t, %2, %3; add.u32 %0, t, 1; add.u32 %1, t, %4; }" : "=&r"(o[0]), "=r"(z) : "r"(result0++), "r"(in2), "r"(t));
  o[1] = z + result0;
}
}

namespace reg_named_type {
extern "C" __global__ void reg_named_type_kernel(unsigned* o, const unsigned* in, int c) {
  asm("{ .reg .b32 ptxgen, int, uint32_t, size_t; add.u32 ptxgen, %1, 1; add.u32 int, ptxgen, 1; add.u32 uint32_t, int, 1; add.u32 size_t, uint32_t, 1; add.u32 %0, size_t, 1; }" : "=r"(o[0]) : "r"(c));
}
}

namespace self_compare {
extern "C" __global__ void self_compare_kernel(unsigned* o, const unsigned* in, int c) {
  asm("{ .reg .pred p; setp.eq.u32 p, %1, %1; selp.u32 %0, 1, 2, p; }" : "=r"(o[0]) : "r"(in[0]));
  asm("{ .reg .pred p; setp.ge.u32 p, %1, 0; selp.u32 %0, 1, 2, p; }" : "=r"(o[1]) : "r"(in[0]));
}
}

namespace self_move {
extern "C" __global__ void self_move_kernel(unsigned* o, const unsigned* in, int c) {
  unsigned x = in[0];
  asm("mov.b32 %0, %1;" : "=r"(x) : "r"(x));
  asm("{ mov.b32 %0, %0; add.u32 %0, %0, 1; }" : "+r"(x));
  o[0] = x;
}
}

namespace negative_unsigned {
extern "C" __global__ void negative_unsigned_kernel(unsigned* o, const unsigned* in, int c) {
  asm("add.u32 %0, %1, -1;" : "=r"(o[0]) : "r"(in[0]));
  asm("{ .reg .pred p; .reg .b32 t; mov.b32 t, -1; setp.lt.u32 p, %1, -2; selp.b32 %0, t, -3, p; }" : "=r"(o[1]) : "r"(in[0]));
  unsigned short h;
  asm("mov.b16 %0, 0xffff;" : "=h"(h));
  short s;
  asm("add.s16 %0, %1, 0xffff;" : "=h"(s) : "h"(h));
  o[0] += s;
}
}

namespace const_pred {
extern "C" __global__ void const_pred_kernel(unsigned* o, const unsigned* in, int c) {
  asm("{ .reg .pred p; setp.ne.u32 p, %1, 0; selp.u32 %0, 1, 2, p; }" : "=r"(o[0]) : "n"(1));
  asm("{ .reg .pred p, q; setp.ne.u32 p, %1, 0; setp.eq.u32 q, %1, 3; or.pred p, p, q; and.pred p, p, !q; selp.u32 %0, 1, 2, p; }" : "=r"(o[1]) : "r"(c & 3));
}
}

namespace packed {
struct __attribute__((packed)) P { char c; unsigned v, w; };
extern "C" __global__ void packed_kernel(unsigned* o, const unsigned* in, int c) {
  P p;
  asm("ld.global.v2.u32 {%0, %1}, [%2];" : "=r"(p.v), "=r"(p.w) : "l"(in));
  o[0] = p.v + p.w;
}
}

namespace bitfield_template {
template <class S> __device__ void f(S& s, const unsigned* p) { asm("ld.global.v2.u32 {%0, %1}, [%2];" : "=r"(s.a), "=r"(s.b) : "l"(p)); }
struct S { unsigned a : 9, b : 9; };
extern "C" __global__ void bitfield_template_kernel(unsigned* o, const unsigned* in, int c) {
  S s;
  f(s, in);
  o[0] = s.a + s.b;
}
}

namespace array_operand {
extern "C" __global__ void array_operand_kernel(unsigned* o, const unsigned* in, int c) {
  unsigned a[2] = {1, 2};
  unsigned (*pa)[2] = &a;
  asm volatile("ld.u32 %0, [%1];" : "=r"(o[0]) : "l"(a) : "memory");
  asm volatile("ld.u32 %0, [%1];" : "=r"(o[1]) : "l"(pa) : "memory");
}
}

namespace inner_namespace {
namespace a { constexpr int N = 1; inline namespace b { typedef int W; } } typedef unsigned W; constexpr int N = 2;
namespace a { __device__ unsigned f(W x) { unsigned z; asm("max.u32 %0, %1, 3;" : "=r"(z) : "r"(x)); return z; } }
extern "C" __global__ void inner_namespace_kernel(unsigned* o, const unsigned* in, int c) {
  o[0] = a::f(-c - 1) + N + a::N;
}
}

namespace using_namespace {
typedef unsigned W; namespace a { namespace b { typedef int W; } using namespace b; __device__ unsigned f(W x) { unsigned z; asm("max.u32 %0, %1, 3;" : "=r"(z) : "r"(x)); return z; } }
extern "C" __global__ void using_namespace_kernel(unsigned* o, const unsigned* in, int c) {
  o[0] = a::f(-c - 1);
}
}

namespace if_init {
extern "C" __global__ void if_init_kernel(unsigned* o, const unsigned* in, int c) {
  unsigned x = 1;
  if (int x = -c - 1; x) asm("max.u32 %0, %1, 3;" : "=r"(o[0]) : "r"(x));
  while (int x = -c) { asm("max.u32 %0, %1, 3;" : "=r"(o[1]) : "r"(x)); break; } o[1] += x;
}
}

namespace promoted {
extern "C" __global__ void promoted_kernel(unsigned* o, const unsigned* in, int c) {
  unsigned short a = in[0], b = in[1];
  asm("max.u32 %0, %1, 3;" : "=r"(o[0]) : "r"(a - b));
  asm("max.s32 %0, %1, 3;" : "=r"(o[1]) : "r"(-in[0] >> 1));
}
}

namespace overloaded_address {
struct V { unsigned v; __device__ operator unsigned() const { return v + 1; } };
extern "C" __global__ void overloaded_address_kernel(unsigned* o, const unsigned* in, int c) {
  V v{in[0]};
  asm("add.u32 %0, %1, 3;" : "=r"(o[0]) : "r"((unsigned)v));
}
}

namespace comma_template {
template <int A, int B> struct P { static constexpr int v = A + B; };
extern "C" __global__ void comma_template_kernel(unsigned* o, const unsigned* in, int c) {
  asm("add.u32 %0, %1, %2;" : "=r"(o[0]) : "r"(P<1, 2>::v), "n"(P<3, 4>::v));
  asm("lop3.b32 %0, %1, %1, %1, %2;" : "=r"(o[1]) : "r"(c), "n"(P<3, 4>::v));
}
}

namespace char_store {
extern "C" __global__ void char_store_kernel(unsigned* o, const unsigned* in, int c) {
  unsigned* p = o;
  unsigned x;
  asm("ld.global.u32 %0, [%2]; add.u64 %1, %2, 4;" : "=&r"(x), "=l"(p) : "l"(p));
  *p = x;
}
}

namespace half_registers {
extern "C" __global__ void half_registers_kernel(unsigned* o, const unsigned* in, int c) {
  asm("{ .reg .f16 a, b; .reg .f16x2 t; cvt.rn.f16.f32 a, %1; cvt.rz.f16.f32 b, %1; mov.b32 t, {a, b}; add.f16x2 %0, t, t; }" : "=r"(o[0]) : "f"(float(in[c])));
  asm volatile("{ .reg .f16x2 shared;");
  asm volatile("neg.f16x2 shared, %0;" :: "r"(in[0]));
  asm volatile("abs.f16x2 %0, shared; }" : "=r"(o[1]));
}
}

namespace pointer_output {
extern "C" __global__ void pointer_output_kernel(unsigned* o, const unsigned* in, int c) {
  const uint64_t* second;
  asm("add.u64 %0, %1, 8;" : "=l"(second) : "l"(in));
  o[0] = *second;
}
}

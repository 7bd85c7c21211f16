struct S { float f; };
__attribute__((global)) void k(unsigned* o) {
  S s{1.5f};
  asm("and.b32 %0, %1, 0x7fffffff;" : "=r"(o[0]) : "r"(s.f));
}

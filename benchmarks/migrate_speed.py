"""How the CPU time of `ptxgen migrate`, with its patch, grows with ten times the statements.

python -m benchmarks.migrate_speed [SHAPE...]
"""

import sys

from benchmarks.lint_speed import seconds_for

PLAIN = '  asm("add.u32 %0, %2, {n}; sub.u32 %1, %2, 1;" : "=&r"(a), "=r"(b) : "r"(c));\n'
VOLATILE = '  asm volatile("add.u32 %0, %1, {n};" : "=r"(a) : "r"(b));\n  b += a;\n'
CONSTANT = '  if (c == {n}) return;\n  asm("lop3.b32 %0, %0, %1, %1, %2;" : "+r"(a) : "r"(b), "n"(N + {n}));\n'
SHARED = """  asm("{{ .reg .pred p; setp.ne.u32 p, %0, {n};" :: "r"(c));
  asm("@p add.u32 %0, %0, 1; }}" : "+r"(a));
  b += f(a);
"""
CARRY = '  asm volatile("add.cc.u32 %0, %0, {n};" : "+r"(a));\n  asm volatile("addc.u32 %0, %0, 0;" : "+r"(b));\n'
SIZE = 500


def function(number, statement, numbers):
    body = "".join(statement.format(n=n) for n in numbers)
    head = f"template <int N> __device__ void f{number}(unsigned* out, unsigned a, unsigned b, unsigned c)"
    return f"{head} {{\n{body}  *out = a + b;\n}}\n"


def in_one_function(statement):
    return lambda size: function(0, statement, range(size // statement.count("asm")))


def in_many_functions(statement, around="{}"):
    return lambda size: "".join(
        around.format(function(n, statement, [n])) for n in range(size // statement.count("asm"))
    )


# Each shape of input, as a function from the number of statements to the text of a file.
SHAPES = {
    "one function": in_one_function(PLAIN),
    "many functions": in_many_functions(PLAIN),
    "volatile": in_one_function(VOLATILE),
    "template constants": in_one_function(CONSTANT),
    "shared registers": in_one_function(SHARED),
    "carry chains": in_many_functions(CARRY),
    "namespaces and #ifs": in_many_functions(VOLATILE, "#if FAST\nnamespace lib {{\n{}}}\n#endif\n"),
}


def main():
    for shape in sys.argv[1:] or SHAPES:
        small, large = (seconds_for({"a.cu": SHAPES[shape](size)}, "migrate") for size in (SIZE, 10 * SIZE))
        print(f"{small:6.2f} s, and {large / small:4.1f} times that for ten times the input: {shape}", flush=True)


if __name__ == "__main__":
    main()

"""Puts asm statements into a small kernel: in macros, helpers and the bodies of other statements."""

import textwrap
from random import Random

from tests.migrate.fuzz.blocks import blocks
from tests.migrate.fuzz.operands import AWKWARD, Scope

HEAD = """\
extern "C" __global__ void k$(unsigned long long* out, unsigned* mem, const unsigned* in, const long long* wide,
                              const float* real, int c) {"""
RESULTS = 256  # the length of `out`
_BITS = {"f": "__float_as_uint({})", "d": "__double_as_longlong({})"}

# `@` is the statement without its semicolon. Each line that is not the statement leaves a trace in `out`.
_ALWAYS = [
    *["@;"] * 8,
    "{ @; }",
    "do\n  @;\nwhile (c > 100);",
    "for (int i = 0; i <= (c & 1); ++i)\n  @;",
    "#pragma unroll\nfor (int i = 0; i < 2; ++i) @;",
    "out[61] += 1; @; out[61] *= 3;  // on one line",
    "#if __CUDA_ARCH__ >= 700\n@;\n#else\nout[61] = 1;\n#endif",
]
_SOMETIMES = [
    "if (c & 1)\n  @;\nout[61] += 5;",
    "if (c & 1) @;\nelse out[61] += 7;",
    "if (c & 1) out[61] += 2;\nelse\n  @;\nout[61] += 5;",
    "if (c > 0)\n  if (c & 1) @;\n  else out[61] += 3;\nelse out[61] += 9;",
    "if (c & 2)  // why\n  @ /* late */ ;\nelse { out[61] += 7; }",
    "for (int i = 0; i < (c & 3); ++i) @;\nout[61] += 5;",
    "switch (c & 3) {\ncase 1:\n  @;\ncase 2:\n  out[61] += 4;\n  break;\ndefault:\n  out[61] += 1;\n}",
    "{\n  if (c & 1) goto over#;\n  @;\nover#:\n  out[61] += 4;\n}",
]


def kernel(seed, number):
    """The source of a file with the kernel `k<number>`. It depends on these two arguments alone."""
    scope, body = Scope(Random(f"{seed} {number}")), []
    for position in range(scope.pick(1, 1, 1, 2)):
        always_runs = scope.chance(0.7)
        around = scope.rng.choice(_ALWAYS if always_runs else _SOMETIMES).replace("over#", f"over{position}")
        body.append((around, blocks(scope, always_runs)))
    # Only now is it known which operands are shared, and the constraints depend on that.
    statements = [_placed(around, [_statement(scope, block) for block in group]) for around, group in body]
    results = [
        f"out[{64 + n}] = {_BITS.get(kind, '(long long){}').format(text)};"
        for n, (text, kind) in enumerate(scope.observed)
    ]
    assert 64 + len(results) <= RESULTS
    code = "\n".join([*scope.setup, *statements, *results])
    if scope.shadowed:
        code = "\n".join([*scope.shadowed, "{", _indented(code), "}"])
    start = ["#include <stdint.h>"] if scope.has_stdint else ["// No uint32_t here."] if scope.chance(0.2) else []
    return "\n".join([*start, *scope.top, HEAD, _indented(code), "}", ""]).replace("$", str(number))


def _indented(code):
    return textwrap.indent(code, "  ", lambda line: not line.startswith("#"))


def _placed(around, statements):
    if len(statements) == 1:
        return around.replace("@", statements[0])
    joined = ";\n".join(statements)
    return f"{joined};" if around == "@;" else around.replace("@", f"do {{\n{_indented(joined)};\n}} while (0)")


def _statement(scope, block):
    """The asm, or a use of something that holds it."""
    operands = [register.operand for register, _ in block.operands()]
    roll = scope.rng.random()
    if roll < 0.2:
        return _in_macro(scope, block, operands)
    if roll < 0.42:
        return _in_helper(scope, block, operands)
    asm = _asm(scope, block, [operand.text for operand in operands])
    return f"[&] {{ {asm}; }}()" if roll < 0.46 else asm


def _asm(scope, block, expressions, in_macro=False):
    bound = [
        (constraint, f'"{constraint}"({text})')
        for (_, constraint), text in zip(block.operands(), expressions, strict=True)
    ]
    if scope.chance(0.1):
        bound = [(constraint, f"{text} /* {scope.pick('a, b', 'x)', 'in: ;')} */") for constraint, text in bound]
    outputs = ", ".join(text for constraint, text in bound if constraint[0] in "=+")
    inputs = ", ".join(text for constraint, text in bound if constraint[0] not in "=+")
    lines, is_long = block.text(), scope.chance(0.4)
    newline = " \\\n    " if in_macro else scope.pick("\n    ", "\n    ", "  // a remark\n    ")
    if is_long:
        ends = scope.pick("\\n", "\\n\\t", " ", " // step\\n", " /* step */ ")
        template = newline.join(f'"{line}{ends}"' for line in lines)
    else:
        template = f'"{" ".join(lines)}"'
    lists = [outputs, inputs, '"memory"'] if block.touches_memory else [outputs, inputs] if inputs else [outputs]
    keyword = scope.pick("asm", "asm", "asm", "__asm__")
    if block.is_volatile or block.touches_memory:
        keyword += scope.pick(" volatile", " volatile", " __volatile__")
    return f"{keyword}({template}{''.join((newline if is_long else ' ') + f': {text}'.rstrip() for text in lists)})"


def _in_macro(scope, block, operands):
    names = scope.rng.sample([*AWKWARD, "x", "y", "uint32_t", "ptxgen", "unsigned_", "c"], len(operands))
    name = scope.pick(scope.outer_name("STEP"), scope.outer_name("step"))
    if scope.chance(0.15):
        scope.top.append(f"#define {name} {_asm(scope, block, [operand.text for operand in operands], in_macro=True)}")
        return name
    asm = _asm(scope, block, [f"({name})" for name in names] if scope.chance(0.3) else names, in_macro=True)
    scope.top.append(f"#define {name}({', '.join(names)}) {scope.pick(asm, asm, f'do {{ {asm}; }} while (0)')}")
    return f"{name}({', '.join(f'({operand.text})' if ', ' in operand.text else operand.text for operand in operands)})"


def _in_helper(scope, block, operands):
    """A function, a template or a member function. Its references may well be to one object."""
    generics, constants, parameters, arguments, expressions, groups = [], [], [], [], [], {}
    for (register, _), operand in zip(block.operands(), operands, strict=True):
        name = scope.name()
        if operand.is_constant:
            generics.insert(len(constants), f"{scope.pick('auto', f'decltype({operand.text})')} {name}")
            constants.append(f"({operand.text})")
        elif operand.group:
            key, parameter, argument, text = operand.group
            if key not in groups:
                groups[key] = name
                parameters.append(parameter.replace("@", name))
                arguments.append(argument)
            name = text.replace("@", groups[key])
        elif register.modifier and not operand.is_addressable:  # a bit-field
            return _asm(scope, block, [operand.text for operand in operands])
        else:
            type_ = operand.type
            if scope.chance(0.2):
                generics.append(f"class {(type_ := scope.name())}")
            if not operand.is_addressable:
                parameters.append(f"{type_} {name}")
                arguments.append(f"({operand.type})({operand.text})")
            elif scope.chance(0.2):
                parameters.append(f"{type_}* {name}" if register.modifier else f"const {type_}* {name}")
                arguments.append(f"&{operand.text}")
                name = f"*{name}"
            else:
                parameters.append(
                    f"{type_}& {name}" if register.modifier else scope.pick(f"{type_} {name}", f"const {type_}& {name}")
                )
                arguments.append(operand.text)
        expressions.append(name)
    function, head = scope.outer_name("helper"), f"template <{', '.join(generics)}>\n" if generics else ""
    body = _indented(_asm(scope, block, expressions))
    definition = f"{head}__device__ __forceinline__ void {function}({', '.join(parameters)}) {{\n{body};\n}}"
    owner = scope.outer_name("Owner")
    outer, prefix = scope.pick(
        ("@", ""),
        ("@", ""),
        (f"struct {owner} {{\n@\n}};", f"{owner}()."),
        (f"namespace {owner} {{\n@\n}}", f"{owner}::"),
    )
    scope.top.append(outer.replace("@", definition))
    explicit = f"<{', '.join(constants)}>" if constants else ""
    return f"{prefix}{function}{explicit}({', '.join(arguments)})"

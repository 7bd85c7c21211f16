"""The C++ of a kernel's operands, and the declarations that they need.

A *kind* is the letter of a constraint: `r`, `l`, `h`, `f` or `d`. A `$` in a name becomes the kernel's number.
"""

import itertools
from dataclasses import dataclass

SIZE = {"r": 4, "l": 8, "h": 2, "f": 4, "d": 8}
# The kernel's `mem` has 32 bytes for each kind, at these offsets, so that no value is read as another type.
REGION = {"r": 0, "l": 32, "f": 64, "d": 96, "h": 128}
PLAIN = {
    "r": ["unsigned", "int"],
    "l": ["unsigned long long", "long long", "unsigned long", "long"],
    "h": ["unsigned short", "short"],
    "f": ["float"],
    "d": ["double"],
}
STDINT = {"r": ["uint32_t", "int32_t"], "l": ["uint64_t", "int64_t"], "h": ["uint16_t", "int16_t"]}
# Each family of CUDA's vector types, with the type of its members.
VECTORS = {
    "r": {"uint": "unsigned", "int": "int"},
    "l": {"ulonglong": "unsigned long long", "longlong": "long long"},
    "h": {"ushort": "unsigned short", "short": "short"},
    "f": {"float": "float"},
    "d": {"double": "double"},
}
# Names that a rewrite might use too: for a variable of its own, a wrapper, a tag or a member.
AWKWARD = """in0 in1 in2 in3 in4 out0 out1 out2 t t0 t1 tmp p q r d a b value array result data add sub ld st max min
    popc shl mul_lo space_global address offset old pred first second T N ptx r0 r1 arg0 operand0""".split()  # noqa: SIM905
CONSTANTS = {
    "r": """0;1;-1;7;31;32;255;0x7fffffff;0x80000000;0xffffffffu;-2147483647 - 1;1u << 31;'a';true;sizeof(int);5ll;~0u;
        (char)-3;(unsigned char)200;(short)-2;(unsigned short)65535;3 > 2 ? 4 : 5;1 | 6;-7 / 2;010;1'000""",
    "l": """0;-1;5;0x80000000;0xffffffffu;4000000000;1ull << 40;-(1ll << 40);~0ull;0x8000000000000000;-1 * 16u;
        (unsigned char)200;-2147483647 - 1;sizeof(long)""",
    "h": "0;1;-1;255;0x7fff;0xffff;-32768;(unsigned char)200;'a'",
}
LITERALS = {
    "r": ["0", "5", "-3", "7u", "0x80000000", "0xffffffffu", "-2147483647 - 1", "(int)'a'", "(int)true"],
    "l": ["0ll", "5ull", "-3ll", "0x8000000000000000", "4000000000", "sizeof(int)", "1ul << 33"],
    "h": ["(short)-2", "(unsigned short)65535"],
    "f": ["1.5f", "-0.0f", "0.1f", "1e-40f", "16777217.f", "(float)3"],
    "d": ["1.5", "-0.0", "0.1", "1e-310", "(double)0.1f"],
}


@dataclass(eq=False)
class Operand:
    text: str
    type: str  # as it can be written outside the kernel
    is_addressable: bool = False
    is_shared: bool = False  # another operand may be the same object, or have the same value
    is_constant: bool = False  # it goes with the constraint "n"
    group: tuple = ()  # for an element: the parameter and the argument that pass its whole array, and its text there


class Scope:
    """Collects what stands before the kernel, what starts its body, and what it stores at its end."""

    def __init__(self, rng):
        self.rng, self.top, self.setup, self.observed, self.shadowed = rng, [], [], [], []
        self.has_stdint = rng.random() < 0.5
        self._places = {kind: [] for kind in SIZE}
        self._taken, self._numbers, self._counter = set(), itertools.count(), ""

    def chance(self, share):
        return self.rng.random() < share

    def pick(self, *choices):
        return self.rng.choice(choices)

    def name(self):
        name = self.rng.choice(AWKWARD)
        if name in self._taken or self.chance(0.4):
            name = f"v{next(self._numbers)}"
        self._taken.add(name)
        return name

    def outer_name(self, stem):
        return f"{stem}$_{next(self._numbers)}"

    def type(self, kind):
        plain = self.rng.choice(
            PLAIN[kind][:2] * 2 + PLAIN[kind] + (STDINT.get(kind, []) * 3 if self.has_stdint else [])
        )
        if self.chance(0.85):
            return plain
        alias, other = self.outer_name(self.pick("word", "uint", "Int")), self.rng.choice(PLAIN[kind])
        self.top.append(
            self.pick(
                f"typedef {plain} {alias};",
                f"using {alias} = {plain};",
                f"#define {alias} {plain}",
                f"#ifdef UNSET\ntypedef {other} {alias};\n#else\ntypedef {plain} {alias};\n#endif",
                f"#ifndef UNSET\nusing {alias} = {plain};\n#else\nusing {alias} = {other};\n#endif",
            )
        )
        return alias

    def data(self, kind, type_):
        """A value that the compiler does not know, and that no other variable starts with."""
        index = next(self._numbers) % 64
        if kind in "fd":
            return f"({type_})real[{index}]"
        return f"({type_})wide[{index}]" if kind == "l" else f"({type_})in[{index}]"

    def macro(self, text):
        """Something that expands to the text, without parentheses of its own."""
        name = self.pick(self.name(), self.outer_name("VALUE"))
        if self.chance(0.3):
            self.top.append(f"#define {(name := self.outer_name('GET'))}() {text}")
            return f"{name}()"
        self.top.append(f"#define {name} {text}")
        return name

    def counter(self):
        if not self._counter:
            self._counter = self.name()
            self.setup.append(f"unsigned {self._counter} = {self.pick('0', 'c & 1')};")
            self.observed.append((self._counter, "r"))
            self._places["r"].append(Operand(self._counter, "unsigned", is_addressable=True, is_shared=True))
        return self._counter

    def variable(self, kind, may_be_unset=False):
        type_, name = self.type(kind), self.name()
        value = self.data(kind, type_)
        self.observed.append((name, kind))
        if may_be_unset and self.chance(0.6):
            self.setup.append(f"{type_} {name};")
            return Operand(name, type_, is_addressable=True)
        plain = f"{type_} {name} = {value};"
        others = f"auto {name} = {value};", f"{type_} {name}{{{value}}};", f"decltype({value}) {name} = {value};"
        pair = f"{type_} *{self.name()} = nullptr, {name} = {value};"
        self.setup.append(self.pick(*others, pair) if self.chance(0.25) else plain)
        if self.chance(0.15):
            self._decoy(name, kind)
        return self._reusable(kind, Operand(name, type_, is_addressable=True))

    def _decoy(self, name, kind):
        """Declares the name with another type, where that does not count for the statement."""
        other = f"{self.rng.choice(PLAIN[self.pick(kind, kind, 'r', 'l', 'f')])} {name}"
        if self.chance(0.3):
            self.shadowed.append(f"{other} = 3;")
            return
        used = f"out[62] += (int){name};"
        decoys = f"{{ {other} = 3; {used} }}", f"for ({other} = 0; {name} < 2; ++{name}) {used}", f"// {other};"
        self.setup.append(self.pick(*decoys, f"#if 0\n{other};\n#endif", f"[&]({other}) {{ {used} }}(1);"))

    def _reusable(self, kind, place):
        self._places[kind].append(place)
        return place

    def place(self, kind, may_be_unset=False, may_have_effect=False):
        """Something that can be assigned to. nvcc evaluates a "+" operand twice, so that may not have an effect."""
        roll = self.rng.random()
        if roll < 0.15 and self._places[kind]:
            place = self._alias(self.rng.choice(self._places[kind]), is_output=True)
        elif roll < 0.27:
            place = self._in_memory(kind)
        elif roll < 0.39:
            place = self.rng.choice(self.elements(kind, self.pick(2, 4)))
            place.group = ()
        elif roll < 0.47:
            place = self._member(kind)
        elif roll < 0.51 and kind in "rlh":
            place = self._enumeration(kind)
        elif roll < 0.56 and may_have_effect:
            name, type_ = self._array(kind, 4)
            place = Operand(f"{name}[{self.pick('{}++', '++{}', '{}').format(self.counter())} & 3]", type_, True, True)
        else:
            place = self.variable(kind, may_be_unset)
        if self.chance(0.06):
            return Operand(self.macro(place.text), place.type, place.is_addressable, self._shared(place))
        return place

    def _shared(self, place):
        place.is_shared = True
        return True

    def _alias(self, place, is_output):
        self._shared(place)
        if not place.is_addressable or self.chance(0.5):
            return Operand(place.text, place.type, place.is_addressable, is_shared=True)
        name, declared = self.name(), self.pick("auto", place.type if is_output else f"const {place.type}")
        is_reference = self.chance(0.5)
        self.setup.append(
            f"{declared}& {name} = {place.text};" if is_reference else f"{declared}* {name} = &{place.text};"
        )
        text = name if is_reference else self.pick(f"*{name}", f"{name}[0]")
        return Operand(text, place.type, is_addressable=True, is_shared=True)

    def _in_memory(self, kind):
        type_, index = self.rng.choice(PLAIN[kind][:2]), REGION[kind] // SIZE[kind] + self.rng.randrange(4)
        texts = f"(({type_}*)mem)[{index}]", f"*(reinterpret_cast<{type_}*>(mem) + {index})"
        text = f"mem[{index}]" if type_ == "unsigned" else self.pick(*texts)
        return Operand(text, type_, is_addressable=True, is_shared=True)

    def _member(self, kind):
        type_, struct, name = self.rng.choice(PLAIN[kind][:2]), self.outer_name("Pair"), self.name()
        bits = self.pick(1, 4, 12, 15) if kind in "rlh" and self.chance(0.6) else 0
        self.top.append(f"struct {struct} {{ float before; {type_} field{f' : {bits}' if bits else ''}; }};")
        self.setup.append(f"{struct} {name} = {{1.0f, {self.data(kind, type_)}}};")
        self.observed.append((f"{name}.field", kind))
        return self._reusable(kind, Operand(self.pick(f"{name}.field", f"(&{name})->field"), type_, not bits))

    def _enumeration(self, kind):
        enum, name = self.outer_name("State"), self.name()
        self.top.append(f"{self.pick('enum', 'enum class')} {enum} : {self.rng.choice(PLAIN[kind])} {{ {enum}_idle }};")
        self.setup.append(f"{enum} {name} = {self.data(kind, enum)};")
        self.observed.append((name, kind))
        return self._reusable(kind, Operand(name, enum, is_addressable=True))

    def _array(self, kind, length, prefix=""):
        type_, name = self.type(kind), self.name()
        values = [self.data(kind, type_) for _ in range(length)]
        if "__shared__" in prefix:
            self.setup.append(f"{prefix}{type_} {name}[{length}];")
            self.setup.append(" ".join(f"{name}[{n}] = {value};" for n, value in enumerate(values)))
        else:
            self.setup.append(f"{prefix}{type_} {name}[{length}] = {{{', '.join(values)}}};")
        self.observed += [(f"{name}[{n}]", kind) for n in range(length)]
        return name, type_

    def elements(self, kind, count):
        """Places that lie side by side, as the operands of a vector often do."""
        shape, start = self.pick("array", "array", "longer", "row", "vector", "cast"), 0
        if shape == "vector" and count * SIZE[kind] <= 16:
            family, type_ = self.rng.choice(list(VECTORS[kind].items()))
            name, members = self.name(), "xyzw"[: self.pick(count, min(4, 16 // SIZE[kind]))]
            values = ", ".join(self.data(kind, type_) for _ in members)
            self.setup.append(f"{family}{len(members)} {name} = {{{values}}};")
            self.observed += [(f"{name}.{member}", kind) for member in members]
            parameter, argument, texts = f"{family}{len(members)}& @", name, [f"@.{member}" for member in members]
        elif shape == "row":
            type_, name, length = self.type(kind), self.name(), self.pick(count, count, count + 1)
            rows = ("{" + ", ".join(self.data(kind, type_) for _ in range(length)) + "}" for _ in range(2))
            self.setup.append(f"{type_} {name}[2][{length}] = {{{', '.join(rows)}}};")
            self.observed += [(f"{name}[{row}][{n}]", kind) for row in range(2) for n in range(length)]
            row = self.pick("0", "1", "c & 1", "{} % 2", "{} / 2 % 2")
            parameter, argument = f"{type_} (&@)[2][{length}]", name
            texts = [f"@[{row.format(n)}][{n}]" for n in range(count)] if "c" not in row else []
            if not texts:
                parameter, argument, texts = f"{type_}* @", f"{name}[{row}]", [f"@[{n}]" for n in range(count)]
        else:
            length = count if shape == "array" else count + self.pick(1, count)
            argument, type_ = self._array(kind, length)
            start = self.rng.randrange(length - count + 1)
            parameter = self.pick(f"{type_} (&@)[{length}]", f"{type_}* @", f"{type_} @[{length}]")
            texts = [f"@[{start + n}]" for n in range(count)]
            if shape == "cast" and kind != "l":
                parameter, type_ = "void* @", self.rng.choice(PLAIN[kind])
                cast = self.pick(f"(({type_}*)@)", f"static_cast<{type_}*>((void*)@)", f"reinterpret_cast<{type_}*>(@)")
                texts = [text.replace("@", cast) for text in texts]
        texts = texts[:count]
        if self.chance(0.2):
            texts = self.pick(texts[::-1], self.rng.choices(texts, k=count))
        key = object()
        return [
            self._reusable(
                kind,
                Operand(
                    text.replace("@", argument),
                    type_,
                    True,
                    texts.count(text) > 1,
                    False,
                    (key, parameter, argument, text),
                ),
            )
            for text in texts
        ]

    def value(self, kind):
        """An input."""
        roll, type_ = self.rng.random(), self.rng.choice(PLAIN[kind])
        if roll < 0.14 and self._places[kind]:
            return self._alias(self.rng.choice(self._places[kind]), is_output=False)
        if roll < 0.6:
            return self.place(kind)
        if roll < 0.68:
            text = self.rng.choice(LITERALS[kind])
        elif roll < 0.84:
            text = self._with_effect(kind, type_)
        else:
            text = self._expression(kind)
        return Operand(self.macro(text) if self.chance(0.25) and ", " not in text else text, type_, is_shared=True)

    def _with_effect(self, kind, type_):
        counter = self.counter()
        match self.rng.randrange(5):
            case 0:
                name, _ = self._array(kind, 4)
                return f"{name}[{counter}++ & 3]"
            case 1:
                step = self.outer_name("next")
                self.top.append(f"__device__ {type_} {step}(unsigned& s) {{ s = s * 3 + 1; return s % 1000; }}")
                return f"{step}({counter})"
            case 2:
                return self.pick("{}++, {}", "({}++, {})").format(counter, self.variable(kind).text)
            case 3 if kind in "rlf":
                name, (source, plain) = (
                    self.name(),
                    {"r": ("in", "unsigned"), "l": ("wide", "long long"), "f": ("real", "float")}[kind],
                )
                self.setup.append(f"const {plain}* {name} = {source};")
                self.observed.append((f"({name} - {source})", "l"))
                return f"*{name}++"
        text = self.pick(f"{counter}++", f"++{counter}", f"{counter} += 2", f"{counter} = {counter} * 5 + 1")
        return text if kind == "r" else f"({type_})({text})"

    def _expression(self, kind):
        a = self.variable(kind).text
        if kind in "fd":
            return self.pick(f"-{a}", f"c > 1 ? {a} : 2", f"({PLAIN[kind][0]})c")
        if kind == "h":
            return self.pick(f"(short)({a} + 1)", "(unsigned short)c")
        if self.chance(0.4):
            type_, name = self.pick("bool", "signed char", "unsigned char", "short", "unsigned short"), self.name()
            self.setup.append(f"{type_} {name} = {self.data('r', type_)};")
            cast = self.rng.choice(PLAIN[kind])
            promoted = [f"+{name}", f"{name} + 0", f"{name} ? 1 : 0"] if kind == "r" else []
            return self.pick(f"({cast}){name}", f"static_cast<{cast}>({name})", *promoted)
        return self.pick(f"{a} >> 3", f"{a} ^ c", f"{a} / 2 + 1", f"~{a}", f"c ? {a} : 9", f"{a} & 0xff", f"({a})")

    def constant(self, text):
        """An "n" operand with this value, perhaps under a name."""
        roll = self.rng.random()
        if roll < 0.2:
            self.top.append(f"constexpr auto {(name := self.outer_name('k'))} = {text};")
            text = name
        elif roll < 0.3 and "char" not in text:  # asm prints (unsigned char)224 as -32, which an enum would change
            self.top.append(f"enum {{ {(name := self.outer_name('Size'))} = {text} }};")
            text = f"{name} + 0"
        elif roll < 0.45:
            text = self.macro(text)
        return Operand(text, "", is_constant=True)

    def any_constant(self, kind):
        return self.constant(self.rng.choice(CONSTANTS[kind].split(";")).strip())

    def address(self, kind, count, offset):
        """The state space, the kind of the operand, and an operand that lies `offset` bytes before `count` values."""
        size = SIZE[kind] * count
        target = self.rng.randrange(max(16 // size, 1)) * size
        if abs(offset) <= 16 and self.chance(0.25):
            is_shared = self.chance(0.6)
            name, type_ = self._array(kind, 4, "__shared__ __align__(32) " if is_shared else "__align__(32) ")
            self._places[kind] += [Operand(f"{name}[{n}]", type_, True, True) for n in range(4)]
            target %= 4 * SIZE[kind]
            if is_shared:
                return (
                    ".shared",
                    "r",
                    self._held(f"(unsigned)__cvta_generic_to_shared({name}) + {target - offset}", "unsigned"),
                )
            if 0 <= target - offset <= 4 * SIZE[kind]:
                return "", "l", self._held(f"(char*){name} + {target - offset}", "char*")
        distance, space = REGION[kind] + target - offset, self.pick(".global", ".global", "")
        if abs(offset) > 64 or self.chance(0.15):
            return space, "l", self._held(f"(unsigned long long)mem + {distance}ll", "unsigned long long")
        pointee, step = self.pick(("char", 1), ("const unsigned char", 1), (self.rng.choice(PLAIN[kind]), SIZE[kind]))
        base = "mem" if pointee == "unsigned" else self._held(f"({pointee}*)mem", f"{pointee}*").text
        texts = (
            f"{base} + {distance // step}",
            f"&({base})[{distance // step}]",
            f"(void*)({base} + {distance // step})",
        )
        text = self.pick(
            *texts,
            texts[0],
            f"c ? {texts[0]} : {texts[1]}",
            f"({self.counter()}++, {texts[0]})" if self.chance(0.3) else texts[0],
        )
        return space, "l", self._held(text, "void*" if text.startswith("(void") else f"{pointee}*")

    def _held(self, text, type_):
        """The expression itself, or a variable or a macro that stands for it."""
        if self.chance(0.45):
            self.setup.append(f"{self.pick(type_, type_, 'auto')} {(name := self.name())} = {text};")
            return Operand(name, type_)
        return Operand(self.macro(text) if self.chance(0.3) else text, type_)

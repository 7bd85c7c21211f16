"""The PTX of an asm statement, with operands whose constraints are right for it."""

import re
from dataclasses import dataclass

from tests.migrate.fuzz.operands import SIZE, Operand

# Each line has the kinds of the result and the inputs, then opcodes. `#` is a count of bits, and `/` a divisor.
_TABLE = """
rrr add.u32 add.s32 sub.u32 sub.s32 mul.lo.u32 mul.lo.s32 mul.hi.u32 mul.hi.s32 add.sat.s32 and.b32 or.b32 xor.b32
rrr min.u32 min.s32 max.u32 max.s32 shl.b32 shr.u32 shr.s32
rr mov.b32 mov.u32 mov.s32 not.b32 neg.s32 abs.s32 popc.b32 clz.b32 brev.b32 cvt.s32.s8 cvt.u32.u16 cvt.sat.u32.s32
rrrr mad.lo.u32 mad.lo.s32 mad.hi.u32 mad.hi.s32 prmt.b32 shf.l.wrap.b32 shf.r.clamp.b32 sad.u32 sad.s32
rr# shl.b32 shr.u32 shr.s32
rr## bfe.u32 bfe.s32
rrr## bfi.b32
rrrr# lop3.b32
rr/ div.u32 div.s32 rem.u32 rem.s32
lll add.u64 add.s64 sub.u64 sub.s64 mul.lo.u64 mul.hi.u64 mul.hi.s64 min.s64 max.u64 and.b64 xor.b64
ll mov.b64 mov.u64 not.b64 neg.s64 brev.b64
llr shl.b64 shr.u64 shr.s64
lrr mul.wide.u32 mul.wide.s32
lrrl mad.wide.u32 mad.wide.s32
lr cvt.u64.u32 cvt.s64.s32 cvt.u64.s32
rl cvt.u32.u64 cvt.sat.s32.s64 popc.b64 clz.b64
hhh add.u16 sub.s16 mul.lo.s16 max.s16 min.u16 xor.b16
rhh mul.wide.u16 mul.wide.s16
rh cvt.u32.u16 cvt.s32.s16
hr cvt.u16.u32 cvt.sat.s16.s32
fff add.f32 add.rn.f32 add.rz.f32 sub.f32 mul.rn.f32 mul.rm.f32 min.f32 max.f32 add.sat.f32
ffff fma.rn.f32 fma.rp.f32
ff mov.f32 neg.f32 abs.f32 cvt.rni.f32.f32
ddd add.f64 sub.rn.f64 mul.rn.f64 max.f64
dddd fma.rn.f64
dd mov.f64 neg.f64
fr cvt.rn.f32.s32 cvt.rz.f32.u32
rf cvt.rzi.s32.f32 cvt.rni.u32.f32 mov.b32
df cvt.f64.f32
fd cvt.rn.f32.f64
dl cvt.rn.f64.s64
ld mov.b64 cvt.rmi.s64.f64
"""
_OPCODES = [(line.split()[0], opcode) for line in _TABLE.strip().splitlines() for opcode in line.split()[1:]]
_TYPES = {
    "r": ["u32", "s32", "b32"],
    "l": ["u64", "s64", "b64"],
    "h": ["u16", "s16", "b16"],
    "f": ["f32"],
    "d": ["f64"],
}
_IN_TEXT = {
    "r": "0 1 -1 5 31 32 0x7fffffff 0x80000000 -0x80000000 0xffffffff 4294967295 -2147483648 010 0b101 7U (1<<4) ~0",
    "l": "0 1 -5 0x80000000 -0x80000000 0xffffffff -0xffffffff 4294967296 0x8000000000000000 -2147483649 -1U (1<<40)",
    "h": "0 1 -1 255 0x7fff 0x8000 0xffff -32768",
    "f": "1.5 -0.0 0.1 2. 1e10 1e-40 16777217.0 0f3FC00000 0F80000000 0f00000001 0f7F7FFFFF 0d3FB999999999999A",
    "d": "1.5 -0.0 0.1 1e30 1e-300 0d3FF8000000000000 0d8000000000000000 0d0000000000000001 0f3FC00000",
}
# An offset in bytes, as the text has it and as C++ does.
_OFFSETS = [
    (16, "16", "16"),
    (32, "0x20", "2 * sizeof(uint4)"),
    (16, "4*4", "1 << 4"),
    (16, "020", "(char)16"),
    (-16, "-16", "-16"),
    (-16, "-0x10", "-1 * 16u"),
    (-32, "-32", "(unsigned char)224"),
    (0, "0", "false"),
    (2**31 - 32, "0x7fffffe0", "0x7fffffe0"),
    (-(2**31), "-0x80000000", "0x80000000"),
]


@dataclass(eq=False)
class Register:
    """An operand of the statement, or a `.reg` of its own, which has a name and no operand."""

    kind: str  # or `p` for a predicate
    operand: Operand | None = None
    modifier: str = ""  # `=` or `+` for an output
    name: str = ""
    first_write: int | None = None  # the number of the line
    last_read: int = -1


class Block:
    """With `always_runs`, a variable that it writes needs no value before."""

    def __init__(self, scope, always_runs):
        self.scope, self.always_runs = scope, always_runs
        self.registers, self.lines = [], []
        self.touches_memory, self.is_volatile, self.has_label = False, scope.chance(0.4), False
        self._written = []  # by the line that is being made

    def _mark(self, register):
        if register not in self.registers:
            self.registers.append(register)
        return f"<{self.registers.index(register)}>"

    def _line(self, text):
        for register in self._written:
            if register.first_write is None:
                register.first_write = len(self.lines)
        self._written = []
        self.lines.append(text)

    def _having_a_value(self, kind):
        own = (register for register in self.registers if register.kind == kind)
        return [
            register
            for register in own
            if register.first_write is not None or (register.operand and register.modifier != "=")
        ]

    def _read(self, register):
        register.last_read = len(self.lines)
        return self._mark(register)

    def source(self, kind, may_be_constant=True):
        scope, known = self.scope, self._having_a_value(kind)
        if may_be_constant and scope.chance(0.22):
            if kind in "fd" or scope.chance(0.55):
                return scope.rng.choice(_IN_TEXT[kind].split())
            return self._mark(Register("n", scope.any_constant(kind)))
        if known and scope.chance(0.6 if self.lines else 0.15):
            return self._read(scope.pick(known[-1], scope.rng.choice(known)))
        if scope.chance(0.15):
            return self._read(Register(kind, scope.place(kind), "+"))
        return self._read(Register(kind, scope.value(kind)))

    def _small(self, *values):
        value = str(self.scope.pick(*values))
        return value if self.scope.chance(0.6) else self._mark(Register("n", self.scope.constant(value)))

    def result(self, kind, is_guarded=False, may_be_temporary=False):
        """Call it after the line's inputs. A guard may skip the write, so the register then needs an earlier value."""
        scope = self.scope
        known = [r for r in self._having_a_value(kind) if r.modifier or (r.name and may_be_temporary)]
        known = [register for register in known if register not in self._written]
        if known and scope.chance(0.5):
            register = scope.rng.choice(known)
        elif is_guarded:
            register = Register(kind, scope.place(kind), "+")
        elif may_be_temporary and scope.chance(0.5):
            register = self._temporary(kind)
        else:
            register = Register(kind, scope.place(kind, self.always_runs, may_have_effect=True), "=")
        self._written.append(register)
        return self._mark(register)

    def _temporary(self, kind):
        names = ["t", "tmp", "p", "q", "a", "lo", "value", "c", "mem", "in2", "out0", "v1", "int", "this", "%t", "$x"]
        taken = {register.name for register in self.registers}
        return Register(kind, name=self.scope.rng.choice([name for name in names if name not in taken]))

    def arithmetic(self, guard="", may_be_temporary=False):
        fitting = [entry for entry in _OPCODES if self._having_a_value(entry[0][1])]
        kinds, opcode = self.scope.rng.choice(fitting if fitting and self.scope.chance(0.8) else _OPCODES)
        inputs = []
        for kind in kinds[1:]:
            if kind in "#/":
                inputs.append(self._small(0, 1, 4, 8, 31, 32, 33, 232) if kind == "#" else self._small(3, 7, -5, 16))
            else:
                may_be_constant = bool(inputs) or (opcode.startswith("mov") and kind == kinds[0])
                inputs.append(self.source(kind, may_be_constant))
        self._line(f"{guard}{opcode} {', '.join([self.result(kinds[0], bool(guard), may_be_temporary), *inputs])};")

    def predicate(self):
        scope = self.scope
        kind = scope.pick("r", "r", "r", "l", "f")
        relation = scope.pick("ne", "eq", "lt", "ge", "gt", *(["ltu", "neu"] if kind == "f" else []))
        if scope.chance(0.4):
            condition = Operand(scope.pick("c", "c & 1", "(int)(c > 1)", "c - 1"), "int", is_shared=True)
            test = (
                f"{scope.pick('ne', 'eq')}.{scope.rng.choice(_TYPES['r'])}",
                self._read(Register("r", condition)),
                "0",
            )
        else:
            test = f"{relation}.{scope.rng.choice(_TYPES[kind][:2])}", self.source(kind, False), self.source(kind)
        self._written.append(register := self._temporary("p"))
        self._line(f"setp.{test[0]} {self._mark(register)}, {test[1]}, {test[2]};")
        return self._mark(register)

    def guard(self):
        return f"@{self.scope.pick('', '', '!')}{self.predicate()} "

    def select(self):
        predicate, kind = self.predicate(), self.scope.pick("r", "r", "l", "f")
        a, b = ("1", "0") if kind == "r" and self.scope.chance(0.4) else (self.source(kind), self.source(kind))
        self._line(f"selp.{self.scope.rng.choice(_TYPES[kind])} {self.result(kind)}, {a}, {b}, {predicate};")

    def branch(self):
        """The instruction that it may skip needs the constraints of a guarded one."""
        self.has_label = True
        self._line(f"{self.guard()}bra SKIP;")
        self.arithmetic(guard=" ")
        self._line("SKIP:")

    def _vector(self, kind, count, modifier, may_be_constant=True):
        if self.scope.chance(0.35):
            one_by_one = (
                self.result(kind, modifier == "+") if modifier else self.source(kind, may_be_constant)
                for _ in range(count)
            )
            return f"{{{', '.join(one_by_one)}}}"
        registers = [Register(kind, element, modifier) for element in self.scope.elements(kind, count)]
        self._written += registers if modifier else []
        return f"{{{', '.join(map(self._mark if modifier else self._read, registers))}}}"

    def packing(self):
        whole, part = self.scope.pick(("l", "r"), ("l", "r"), ("r", "h"), ("l", "f"))
        if self.scope.chance(0.5) or part == "f":
            parts = self._vector(part, 2, "", may_be_constant=part != "f")
            self._line(f"mov.b{8 * SIZE[whole]} {self.result(whole)}, {parts};")
        else:
            packed = self.source(whole, may_be_constant=False)
            self._line(f"mov.b{8 * SIZE[whole]} {self._vector(part, 2, '=')}, {packed};")

    def _address(self, kind, count):
        scope = self.scope
        offset, in_text, in_cxx = scope.rng.choice(_OFFSETS) if scope.chance(0.45) else (0, "", "")
        space, letter, operand = scope.address(kind, count, offset)
        base = self._read(register := Register(letter, operand))
        register.kind = letter.upper()  # no instruction may take an address for a number, as it differs between runs
        if in_text and scope.chance(0.5):
            in_text = self._mark(Register("n", scope.constant(in_cxx)))
        return space, f"[{base}{scope.pick('+', ' + ')}{in_text}]" if in_text else f"[{base}]"

    def access(self, guard=""):
        scope, self.touches_memory = self.scope, True
        kind = scope.pick("r", "r", "r", "l", "f", "d", "h")
        count = scope.pick(1, 1, 2, 2 if SIZE[kind] == 8 else 4)
        space, address = self._address(kind, count)
        type_, modifier = scope.rng.choice(_TYPES[kind]), "+" if guard else "="
        if count > 1:
            type_ = f"v{count}.{type_}"
        elif kind in "rl" and scope.chance(0.2):
            type_ = scope.pick("u8", "s8", "u16", "s16")
        if count == 1 and kind in "rl" and space and scope.chance(0.3):
            self._atomic(guard, kind, space, address)
        elif scope.chance(0.6):
            order = scope.pick("", "", ".volatile", ".relaxed.gpu", ".acquire.gpu") if space else ""
            result = self._vector(kind, count, modifier) if count > 1 else self.result(kind, bool(guard))
            self._line(f"{guard}ld{order}{space}.{type_} {result}, {address};")
        else:
            order = scope.pick("", "", ".volatile", ".release.gpu") if space else ""
            value = self._vector(kind, count, "") if count > 1 else self.source(kind)
            self._line(f"{guard}st{order}{space}.{type_} {address}, {value};")

    def _atomic(self, guard, kind, space, address):
        operation = self.scope.pick("add.u", "min.s", "max.u", "and.b", "xor.b", "exch.b", "cas.b")
        values = ", ".join(self.source(kind) for _ in range(2 if operation == "cas.b" else 1))
        opcode = f"{space}.{operation}{8 * SIZE[kind]}"
        if operation in ("exch.b", "cas.b") or self.scope.chance(0.6):
            self._line(f"{guard}atom{opcode} {self.result(kind, bool(guard))}, {address}, {values};")
        else:
            self._line(f"{guard}red{opcode} {address}, {values};")

    def link(self, opcode, kind):
        """One instruction of a carry chain."""
        inputs = [self.source(kind, may_be_constant=n > 0) for n in range(3 if opcode.startswith("mad") else 2)]
        self._line(f"{opcode} {', '.join([self.result(kind), *inputs])};")

    def operands(self):
        """The outputs, then the inputs, each with its constraint."""
        inputs = [register for register in self.registers if register.operand and not register.modifier]
        last_read = max((register.last_read for register in inputs), default=-1)
        found = []
        for register in [register for register in self.registers if register.modifier] + inputs:
            is_early = register.first_write is not None and register.first_write < last_read
            # A "+" operand can share its register only with an input that has the same value.
            needs_own = is_early and (register.modifier == "=" or register.operand.is_shared)
            found.append((register, register.modifier + ("&" if needs_own else "") + register.kind.lower()))
        return found

    def text(self):
        """The lines of the template."""
        names = {register: f"%{number}" for number, (register, _) in enumerate(self.operands())}
        temporaries = [register for register in self.registers if register.name]
        names |= {register: register.name.replace("%", "%%").replace("$", "_") for register in temporaries}
        lines = [re.sub(r"<(\d+)>", lambda mark: names[self.registers[int(mark[1])]], line) for line in self.lines]
        types = {"p": ["pred"], **_TYPES, "f": ["f32", "b32"]}
        declared = [f".reg .{self.scope.rng.choice(types[r.kind])} {names[r]};" for r in temporaries]
        return ["{", *declared, *lines, "}"] if declared or self.has_label else lines


def blocks(scope, always_runs):
    """One statement, or several that belong together."""
    block, roll = Block(scope, always_runs), scope.rng.random()
    if roll < 0.1:
        return _carry_chain(scope, always_runs)
    if roll < 0.38:
        block.arithmetic()
    elif roll < 0.58:
        block.access()
    elif roll < 0.62:
        block.packing()
    elif roll < 0.72:
        scope.pick(block.access, block.arithmetic)(block.guard())
    elif roll < 0.76:
        block.select()
    else:
        for _ in range(scope.pick(1, 1, 2, 3)):
            step = scope.pick(block.access, block.access, block.packing, block.select, *[None] * 6)
            step() if step else block.arithmetic(may_be_temporary=True)
        scope.pick(*[block.arithmetic] * 6, block.access, block.access, block.branch)()
    return [block]


def _carry_chain(scope, always_runs):
    kind, middle = scope.pick("r", "r", "l"), scope.pick(0, 0, 1, 2)
    first, inner, last = scope.pick(
        ("add.cc", "addc.cc", "addc"),
        ("sub.cc", "subc.cc", "subc"),
        ("mad.lo.cc", "madc.hi.cc", scope.pick("addc", "madc.hi")),
    )
    type_, is_split = scope.rng.choice(_TYPES[kind][:2]), scope.chance(0.65)
    chain = []
    for opcode in [first, *[inner] * middle, last]:
        if is_split or not chain:
            chain.append(Block(scope, always_runs))
            chain[-1].is_volatile |= is_split
            chain[-1].touches_memory = scope.chance(0.05)
        chain[-1].link(f"{opcode}.{type_}", kind)
    return chain

"""Executes the kernels of a PTX module on one thread. PTX that it lacks is an error."""

import ast
import functools
import operator
import re
from dataclasses import dataclass, field

from tests.migrate.fuzz.arithmetic import TYPE, Unknown, compute, float_bits, number, width

MAX_STEPS = 20_000
UNSET = 0xA5A5A5A5A5A5A5A5  # what a register holds before it is written
# Where each state space lies among the generic addresses.
WINDOWS = {"global": 0, "local": 0x7100_0000_0000, "shared": 0x7200_0000_0000}

_ENTRY = re.compile(
    r"\.entry (\w+)\((.*?)\)[^{]*(\{.*?)(?=^(?:\.visible )?\.(?:entry|func)|\Z)", re.DOTALL | re.MULTILINE
)
_ITEM = re.compile(r"\s*(?:(?P<brace>[{}])|(?P<label>[\w$]+):(?!:)|(?P<statement>[^;]*);)")
_INSTRUCTION = re.compile(r"(?:@(!?[\w%$]+)\s+)?([\w.:]+)\s*(.*)", re.DOTALL)
_OPERAND = re.compile(r"(?:\{.*?\}|[^,])+", re.DOTALL)
_VARIABLE = re.compile(r"\.(local|shared)\s+\.align \d+\s+\.b8\s+([\w$]+)\[(\d+)\]")
_NAME = re.compile(r"(?<![\w.])[A-Za-z_$%][\w$]*")
# These change nothing for a single thread.
_HINTS = {"volatile", "weak", "relaxed", "acquire", "release", "acq_rel", "cta", "gpu", "sys", "nc", "ca", "cg", "cs"}
_OPERATORS = {
    **{ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul, ast.BitOr: operator.or_},
    **{ast.LShift: operator.lshift, ast.USub: operator.neg, ast.UAdd: operator.pos, ast.Invert: operator.invert},
}


class Fault(Exception):
    """What would stop a kernel on a GPU too."""


class Memory:
    def __init__(self, buffers):
        self.buffers = dict(buffers)  # a bytearray for each address

    def view(self, address, size):
        if address % size:
            raise Fault(f"a misaligned access of {size} bytes at {address:#x}")
        for start, data in self.buffers.items():
            if start <= address <= start + len(data) - size:
                return memoryview(data)[address - start : address - start + size]
        raise Fault(f"an access outside of any buffer, at {address:#x}")


@dataclass
class Kernel:
    parameters: list
    instructions: list = field(default_factory=list)  # of the guard, the opcode's words and the operands
    labels: dict = field(default_factory=dict)
    variables: dict = field(default_factory=dict)  # the state space and the size of each

    def run(self, arguments, buffers):
        """Changes the buffers."""
        _Thread(self, arguments, buffers).run()


def kernels(ptx):
    text = re.sub(r"//[^\n]*|/\*.*?\*/", " ", ptx, flags=re.DOTALL)
    return {name: _parsed(head, body) for name, head, body in _ENTRY.findall(text)}


def _parsed(head, body):
    """A register or label that is declared in braces gets the number of those braces after its name."""
    kernel = Kernel([parameter.split()[-1] for parameter in head.split(",") if parameter.strip()])
    scopes, pending = [], []
    for count, item in enumerate(_ITEM.finditer(body)):
        if item["brace"] == "{":
            scopes.append((count, set()))
        elif item["brace"]:
            scopes.pop()
            if not scopes:
                break
        elif label := item["label"]:
            scopes[-1][1].add(label)
            kernel.labels[f"{label}${scopes[-1][0]}"] = len(pending)
        elif variable := _VARIABLE.match(item["statement"]):
            kernel.variables[variable[2]] = variable[1], int(variable[3])
        elif item["statement"].startswith(".reg"):
            scopes[-1][1].update(_NAME.findall(re.sub(r"\S+<\d+>", "", item["statement"])))
        elif item["statement"] and not item["statement"].startswith(".pragma"):
            pending.append((item["statement"], scopes[::-1]))
    for statement, around in pending:
        if not (found := _INSTRUCTION.match(statement)):
            raise Unknown(statement)
        guard, operands = (_NAME.sub(functools.partial(_scoped, around), found[n] or "") for n in (1, 3))
        kernel.instructions.append((guard, found[2].split("."), _OPERAND.findall("".join(operands.split()))))
    return kernel


def _scoped(scopes, name):
    return next((f"{name[0]}${count}" for count, names in scopes if name[0] in names), name[0])


@functools.cache
def constant(text, type_):
    """The bits of a constant in an instruction of this type. Like ptxas, this never widens a `0f` constant."""
    if re.fullmatch(r"0[fF][0-9a-fA-F]{8}", text):
        return int(text[2:], 16)
    if re.fullmatch(r"0[dD][0-9a-fA-F]{16}", text):
        return float_bits(number(int(text[2:], 16), "f64"), width(type_))
    if re.fullmatch(r"-?(\d+\.\d*(e[-+]?\d+)?|\d+e[-+]?\d+)", text):
        return float_bits(float(text), width(type_))
    python = re.sub(r"\b0(?=[0-7]+\b)", "0o", text.replace("WARP_SZ", "32").replace("U", ""))
    try:
        return _evaluated(ast.parse(python, mode="eval").body) % 2**64
    except (SyntaxError, KeyError, AttributeError):
        raise Unknown(f"the constant {text}") from None


def _evaluated(node):
    if isinstance(node, ast.Constant):
        return node.value
    operands = [node.operand] if isinstance(node, ast.UnaryOp) else [node.left, node.right]
    return _OPERATORS[type(node.op)](*map(_evaluated, operands))


class _Thread:
    def __init__(self, kernel, arguments, buffers):
        self.kernel, self.memory, self.carry = kernel, Memory(buffers), 0
        self.arguments = dict(zip(kernel.parameters, arguments, strict=True))
        self.registers = {}
        for count, (name, (space, size)) in enumerate(kernel.variables.items(), 1):
            self.registers[name] = count * 0x1000  # a variable's name stands for its address in its own space
            self.memory.buffers[WINDOWS[space] + count * 0x1000] = bytearray(b"\xa5" * size)

    def run(self):
        position = 0
        for _ in range(MAX_STEPS):
            guard, words, operands = self.kernel.instructions[position]
            position += 1
            if guard and not self.read(guard, "pred"):
                continue
            if words[0] == "ret":
                return
            if words[0] == "bra":
                position = self.kernel.labels[operands[0]]
            elif words[0] in ("ld", "st", "atom", "red"):
                self.access(words, operands)
            elif words[0] == "cvta":
                window = WINDOWS[words[-2]]
                self.write(operands[0], self.read(operands[1], "u64") + (-window if "to" in words else window), "u64")
            elif words[0] == "mov":
                self.write(operands[0], self.read(operands[1], words[1]) % (1 << width(words[1])), words[1])
            elif words[0] not in ("fence", "membar"):
                inputs = [self.read(operand, words[-1]) for operand in operands[1:]]
                result, self.carry = compute(words, inputs, self.carry)
                self.write(operands[0], result, words[-1])
        raise Fault(f"it did not end within {MAX_STEPS} instructions")

    def read(self, operand, type_):
        if operand in self.registers:
            return self.registers[operand] % 2 if type_ == "pred" else self.registers[operand]
        if operand[0] == "!":
            return 1 - self.read(operand[1:], "pred")
        if operand[0] == "{":
            parts = operand[1:-1].split(",")
            size = width(type_) // len(parts)
            return sum(self.read(part, f"b{size}") % (1 << size) << n * size for n, part in enumerate(parts))
        if re.fullmatch(r"%[a-z]+\d+|.*\$\d+", operand):
            return UNSET % 2 if type_ == "pred" else UNSET
        return constant(operand, type_)

    def write(self, operand, bits, type_):
        if "|" in operand:
            raise Unknown("a second result")
        parts = operand.strip("{}").split(",")
        if len(parts) == 1:
            self.registers[parts[0]] = bits % 2**64
        else:
            size = width(type_) // len(parts)
            self.registers |= {part: (bits >> n * size) % (1 << size) for n, part in enumerate(parts)}

    def access(self, words, operands):
        name, type_ = words[0], words[-1]
        results = operands[0] if name in ("ld", "atom") else None
        address, *inputs = operands[1:] if results else operands
        base, _, offset = address.strip("[]").partition("+")
        if "param" in words:
            self.write(results, number(self.arguments[base], type_), type_)
            return
        space = next((word.removesuffix("::cta") for word in words if word.removesuffix("::cta") in WINDOWS), "")
        rest = [word for word in words[1:-1] if word.removesuffix("::cta") not in (*_HINTS, space, "v2", "v4")]
        if len(rest) != (1 if name in ("atom", "red") else 0) or not TYPE.fullmatch(type_):
            raise Unknown(".".join(words))
        start = (self.read(base, "u64") + constant(offset or "0", "s64")) % (2**32 if space == "shared" else 2**64)
        lanes, size = (results or inputs[0]).strip("{}").split(","), width(type_) // 8
        view = self.memory.view(WINDOWS.get(space, 0) + start, size * len(lanes))
        for n, lane in enumerate(lanes):
            cell = view[n * size : (n + 1) * size]
            old = int.from_bytes(cell, "little")
            if name != "ld":
                values = [self.read(value, type_) % 256**size for value in ([lane] if name == "st" else inputs)]
                cell[:] = _stored(rest[0] if rest else "exch", type_, old, values).to_bytes(size, "little")
            if results:
                self.write(lane, number(old, type_) if type_[0] == "s" else old, type_)


def _stored(operation, type_, old, values):
    if operation == "exch":
        return values[0]
    if operation == "cas":
        return values[1] if old == values[0] else old
    return compute([operation, type_], [old, *values], 0)[0]

"""Compiles calls, and says which instruction each became, with operands named after the call's arguments."""

import re
from dataclasses import dataclass

from ptxgen.verify import readback
from tests.cuda_ptx.overloads import PRELUDE

_SPACES = ("global", "shared", "shared::cluster")
_WORD = r"%?[A-Za-z_][\w.]*|(?<![\w.])-?\d\w*"


@dataclass(frozen=True)
class Refused:
    why: str

    def __str__(self):
        return f"does not compile: {self.why}"


def compile_calls(nvrtc, header, namespace, options, calls):
    """For each call, its instruction or `Refused`. Calls that errors point at are dropped until the rest compile."""
    outcome = {}
    head = f'#include <{header}>\nnamespace ptx = {namespace};\n{PRELUDE}\n#line 1 "calls"\n'
    for target in sorted({call.target for call in calls}):
        left = [call for call in calls if call.target == target]
        while left:
            done = nvrtc.compile(head + "\n".join(call.kernel(f"k{n}") for n, call in enumerate(left)), target, options)
            if done.ptx:
                bodies = readback.kernels(done.ptx)
                outcome |= {call: instruction(call.mnemonic, bodies[f"k{n}"]) for n, call in enumerate(left)}
                break
            blamed = _blamed(done.log)
            assert blamed, f"<{header}> does not compile:\n{done.log[:3000]}"
            outcome |= {left[line - 1]: Refused(why) for line, why in blamed.items()}
            # The compiler gives up after 100 errors, so a name that is missing takes all its calls with it.
            absent = {name: why for why in blamed.values() for name in re.findall(r'has no member "(\w+)"', why)}
            outcome |= {call: Refused(absent[call.function]) for call in left if call.function in absent}
            left = [call for call in left if call not in outcome]
    return outcome


def _blamed(log):
    """The first error of each line of the source."""
    found = {}
    for error in re.split(r"^(?=\S+\(\d+\): (?:error|warning))", log, flags=re.MULTILINE):
        said = re.match(r"\S+ error[^:]*: (.*)", error)
        if said and (line := re.search(r"calls\((\d+)\)|line (\d+) of calls", error)):
            found.setdefault(int(line[1] or line[2]), said[1])
    return found


def _opcode(text):
    """State spaces keep their order, since it tells source from destination. Other modifiers are sorted."""
    mnemonic, *modifiers = ("shared" if word == "shared::cta" else word for word in text.split("."))
    spaces = [word for word in modifiers if word in _SPACES]
    return ".".join([mnemonic, *spaces, *sorted(word for word in modifiers if word not in _SPACES)])


def instruction(mnemonic, statements):
    """The inline asm statements with this mnemonic.

    An input reads `arg2+8`, for the argument and the offset that it was loaded from, or `shared(arg2+0)` once it is
    converted to a shared address. An output reads `>arg3+0`, for where it is stored. Constants are decimal.
    """
    origins, stored, found, in_asm = {}, {}, [], False

    def origin(words):
        return set().union(*(origins.get(word, ()) for word in words))

    for statement in statements:
        opcode, _, operands = statement.partition(" ")
        first, rest = re.match(r"(\{.*?\}|[^,]*),?(.*)", operands).groups()
        written, read = re.findall(_WORD, first), re.findall(_WORD, rest)
        offset = int(match[1]) if (match := re.search(r"\+(\d+)\]", operands)) else 0
        width = int(match[1]) // 8 if (match := re.search(r"(\d+)$", opcode)) else 0
        if opcode in ("ASM", "END"):
            in_asm = opcode == "ASM"
        elif in_asm and opcode.split(".")[0] == mnemonic and (mnemonic != "mov" or not origin(read)):
            for word in re.findall(_WORD, operands):
                origins.setdefault(word, {("result", word, 0)})
            found.append((opcode, operands, dict(origins)))
        elif parameter := re.search(r"_param_(\d+)\]", rest):
            origins[written[0]] = {("pointer", parameter[1], 0)}
        elif opcode.startswith("ld."):
            for n, word in enumerate(written):
                origins[word] = {("arg", name, offset + n * width) for _, name, _ in origin(read[:1])}
        elif opcode.startswith("st."):
            for n, word in enumerate(read):
                for _, result, _ in origin([word]):
                    stored.setdefault(result, set()).update(
                        (to, offset + n * width) for _, to, _ in origin(written[:1])
                    )
        elif opcode.startswith("cvta.to.shared"):
            origins[written[0]] = {("shared", name, at) for _, name, at in origin(read)}
        elif opcode.startswith("mov.") and re.fullmatch(r" -?\d\w*", rest):
            origins[written[0]] = {("constant", read[0], 0)}
        elif not opcode.startswith("."):
            origins |= dict.fromkeys(written, origin(read))

    def describe(word, known):
        kind, name, at = min(known[word], key=lambda each: (each[0] == "constant", each), default=("unknown", word, 0))
        if kind == "result" and name in stored:
            return ">arg{}+{}".format(*min(stored[name]))
        if kind in ("arg", "shared"):
            return f"arg{name}+{at}" if kind == "arg" else f"shared(arg{name}+{at})"
        return str(int(name.rstrip("U"), 0)) if re.match(r"-?\d", name) else name

    def spelled(operands, known):
        return re.sub(_WORD, lambda word: describe(word[0], known), operands.replace(" ", "")).replace(",", ", ")

    return "; ".join(f"{_opcode(opcode)} {spelled(operands, known)}".strip() for opcode, operands, known in found)

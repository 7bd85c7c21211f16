"""Reads the overloads that the installed `cuda::ptx` documents, and makes calls of them."""

import itertools
import re
from dataclasses import dataclass, field

from ptxgen.toolchain import locate

PRELUDE = """
struct __half; struct __half2; struct __nv_bfloat16; struct __nv_bfloat162;
using int8_t = signed char; using int16_t = short; using int32_t = int; using int64_t = long long;
using uint8_t = unsigned char; using uint16_t = unsigned short; using uint32_t = unsigned;
using uint64_t = unsigned long long;
struct alignas(16) Bits128 { uint64_t a, b; };
struct alignas(32) Bits256 { uint64_t a, b, c, d; };
template <class, class> constexpr bool same = false;
template <class Type> constexpr bool same<Type, Type> = true;
template <> constexpr bool same<long, long long> = true;
template <> constexpr bool same<unsigned long, unsigned long long> = true;
"""
_FLOATS = {32: "float", 64: "double"}
_DECLARATION = re.compile(
    r"template <(?P<template>.*)> __device__ (?P<result>.*?) (?P<name>\w+)\((?P<parameters>.*)\);"
)
_PARAMETER = re.compile(r"(?P<type>.*?)(?: \w+| \(&\w+\)(?P<extent>\[\d+\]))?(?P<default> = .*)?")


@dataclass(frozen=True)
class Call:
    header: str
    target: str
    mnemonic: str  # the opcode up to its first dot
    function: str
    arguments: tuple[tuple[str, str], ...]  # a constant and "", or a type and its array extent or "&"
    result: str
    extra: bool = field(compare=False)  # tries another type or leaves out a default, which `cuda::ptx` may refuse

    def __str__(self):
        listed = (text.removeprefix("ptx::") + shape.strip("&") for text, shape in self.arguments)
        return f"{self.function}({', '.join(listed)})"

    def kernel(self, name):
        """One line. Argument N is read through parameter N, and the result is written through the last."""
        parameters = ", ".join(f"void* p{n}" for n in range(len(self.arguments) + 1))
        arguments = (
            f"*({text} (*){shape.strip('&')})p{n}" if shape else text for n, (text, shape) in enumerate(self.arguments)
        )
        call = f"ptx::{self.function}({', '.join(arguments)})"
        store = f"*({self.result}*)p{len(self.arguments)} = " * (self.result != "void")
        check = f'static_assert(same<decltype({call}), {self.result}>, "the result is not {self.result}");'
        return f'extern "C" __global__ void {name}({parameters}) {{ {check} {store}{call}; }}'


def include():
    """The wheel's include folder, if it has CCCL."""
    nvcc = locate.program("nvcc")
    folder = nvcc and nvcc.parent.parent / "include"
    return folder if folder and (folder / "cccl/cuda/__ptx").is_dir() else None


def headers():
    if not include():
        return {}
    folder = include() / "cccl/cuda/__ptx/instructions"
    return {path.stem: path for path in sorted([*folder.glob("generated/*.h"), folder / "shfl_sync.h"])}


def calls(header):
    text = headers()[header].read_text()
    blocks = _undocumented(text) if header == "shfl_sync" else re.findall(r"/\*\n(//.*?)\*/", text, re.DOTALL)
    found = (_calls(header, " ".join(block.split()).replace("cuda::ptx::", "ptx::")) for block in blocks)
    kept = {}
    for call in dict.fromkeys(itertools.chain.from_iterable(found)):
        # Of the extra calls that differ only in the lengths of their arrays, one is enough.
        kept.setdefault(re.sub(r"\[\d+\]", "[]", str(call)) if call.extra else call, call)
    return list(kept.values())


def _undocumented(text):
    """The shuffles have no comments, so their declarations are put into the shape of one."""
    for name, parameters in re.findall(r"inline _Tp\s+(shfl_sync_\w+)\((.*?)\)", text, re.DOTALL):
        yield f"// shfl; PTX ISA 60 template <typename B32> __device__ B32 {name}({parameters.replace('_Tp', 'B32')});"


def _calls(header, block):
    """A call for each combination of tags; then, with the first tags, one for each other type and one with defaults."""
    declared = _DECLARATION.search(block)
    listed = {slot: re.findall(r"\.([\w:]+)", values) for slot, values in re.findall(r"\.(\w+) = \{(.*?)\}", block)}
    parameters = [_PARAMETER.fullmatch(each.strip()) for each in declared["parameters"].split(",") if each.strip()]
    types = _types(declared["template"], listed)
    tags = _tags(declared["template"], listed)
    immediate = dict(re.findall(r"int (\w+) = (\d+)", declared["template"]))

    deducible = declared["result"] not in types[0] or declared["result"] in declared["parameters"]
    function = declared["name"] if deducible else f"{declared['name']}<{declared['result']}>"

    def call(bound, given, extra=True):
        def bind(text):
            return re.sub(r"\w+", lambda word: (bound | immediate).get(word[0], word[0]), text)

        arguments = tuple(_argument(bind(each["type"]), each["extent"]) for each in given)
        mnemonic = re.match(r"// (\w+)", block)[1]
        return Call(header, _target(block), mnemonic, bind(function), arguments, bind(declared["result"]), extra)

    yield from (call(types[0] | each, parameters, extra=False) for each in tags)
    yield from (call(each | tags[0], parameters) for each in types[1:])
    yield call(types[0] | tags[0], [each for each in parameters if not each["default"]])


def _argument(text, extent):
    if text.startswith("ptx::"):
        return (f"{text}{{}}", "") if "<" in text else (text.removesuffix("_t"), "")
    return text.removesuffix("&"), extent or "&"


def _target(block):
    """sm_100a or else sm_107a, which between them have every overload."""
    specific = re.findall(r"SM_(\d+)a", re.search(r"PTX ISA(.*?)(//|template)", block)[1])
    return "sm_107a" if specific and "100" not in specific else "sm_100a"


def _types(template, listed):
    """Bindings of the type parameters: to unsigned types, then to floats and signed types where any bits will do."""
    if "typename Type" in template:
        widths = [int(name[1:]) for name in listed["type"]]
        return [{"Type": each} for bits in widths for each in (f"uint{bits}_t", _FLOATS[bits], f"int{bits}_t")]
    plain, floating, signed = {}, {}, {}
    for letter, digits in re.findall(r"typename ([BSU])(\d+)", template):
        name, bits = letter + digits, int(digits)
        plain[name] = f"Bits{bits}" if bits > 64 else f"{'u' * (letter != 'S')}int{bits}_t"
        if letter == "B" and bits in _FLOATS:
            floating[name] = _FLOATS[bits]
        if letter == "B" and bits <= 64 and "is_signed" not in template:
            signed[name] = f"int{bits}_t"
    return [plain, plain | floating, plain | signed]


def _tags(template, listed):
    """Every binding of the tag parameters to the values that the comment lists."""
    choices = {
        name: [f"ptx::dot_{family}::{_enumerator(value)}" for value in listed.get(family) or listed["dst"]]
        for family, name in re.findall(r"ptx::dot_(\w+) (\w+)", template)
    }
    return [dict(zip(choices, chosen, strict=True)) for chosen in itertools.product(*choices.values())]


def _enumerator(modifier):
    irregular = {"shared::cta": "shared", "shared::cluster": "cluster", "and": "and_op", "or": "or_op", "xor": "xor_op"}
    short = re.sub(r"^(kind|layout|phase_type|mbarrier::report(::validity)?)::", "", modifier)
    return irregular.get(modifier) or short.replace("::", "_")

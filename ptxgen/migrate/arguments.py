"""The C++ call for one instruction: each operand as the argument that selects the instruction's form."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from ptxgen.cxx import calls, guarded, names
from ptxgen.cxx.demands import TypeClass
from ptxgen.cxx.lowering import Site
from ptxgen.cxx.signature import Parameter
from ptxgen.match import ptx_text
from ptxgen.migrate import values
from ptxgen.migrate.declarations import CxxType, flattened
from ptxgen.migrate.forms import DISCARDED, Bound
from ptxgen.migrate.model import Left
from ptxgen.migrate.values import Speller, Value
from ptxgen.spec.operands import Operand
from ptxgen.spec.tables import Type

VARIABLES = "variables.cuh"  # the header of `written` and `updated`


@dataclass
class Surroundings:
    """What the calls of one asm statement share."""

    speller: Speller
    value: Callable[[str], Value]  # of a register or number, by its text in the PTX
    preview: Callable[[str], Value]  # the same, for one who only asks for its type
    spare: Callable[[str], str]  # declares a variable of this C++ type for a result that nobody wants
    type_of: Callable[[str], CxxType | None]  # of a C++ expression
    headers: set[str]  # that the calls so far need


class Call:
    def __init__(self, site: Site, bound: Bound, around: Surroundings) -> None:
        self.site, self.bound, self.around = site, bound, around
        self._speller, self._style = around.speller, site.wrapper.style
        pairs = zip(site.leaf.arguments, site.wrapper.signature.parameters, strict=True)
        self._parameters: dict[str, Parameter] = {operand.name: parameter for operand, parameter in pairs}
        self._passed = [operand for operand in site.leaf.arguments if isinstance(operand, Operand)]

    @property
    def target(self) -> str:
        """The register that takes the call's result, if any does."""
        result = self.site.leaf.result
        return "" if not result or (text := self.bound.given[result.name][0]) == DISCARDED else text

    @property
    def can_be_guarded(self) -> bool:
        """Whether the guarded twin leaves all of every output as it was. Otherwise the call needs an `if`."""
        result, own = self.site.leaf.result, self.bound.form.operands
        if self.site.wrapper.signature.ties:
            return False
        if self.target and not (result and result.type and not result.space and self._result_type(result.type)):
            return False
        return all(
            self.around.preview(text).register[1:] == str(own[name].bits) or own[name].register == "pred"
            for name, texts in self.bound.given.items()
            for text in texts
            if own[name].role in ("out", "inout") and text != DISCARDED
        )

    def _call(self, condition: str) -> str:
        text, prefix = calls.call(self.site, self._argument), self._style.prefix
        if not condition:
            self.around.headers.add(self.site.header)
            return text
        self.around.headers.add(f"{prefix}/{guarded.FOLDER}{self.site.header.removeprefix(prefix)}")
        namespace, result = f"{self._style.namespace}::{guarded.FOLDER}", self.site.leaf.result
        if self.target and result and result.type and (returned := self._result_type(result.type)):
            kept = self._speller.convert(self.around.value(self.target), returned)
            condition = f"{namespace}::or_else({condition}, {kept})"
        others = text.partition("(")[2]
        return f"{namespace}::{self.site.wrapper.name}({condition}{'' if others == ')' else ', '}{others}"

    def expression(self, condition: str = "") -> Value:
        """The call, as a value of the type that it returns. With a condition, it is that of the guarded twin."""
        text, result = self._call(condition), self.site.leaf.result
        if not result or not self.target:
            return Value(text, "")
        if result.space:
            bits = f"{text}.value" if result.bits == 32 else f"{self._speller.type('uint64_t')}({text})"
            return Value(bits, f"b{result.bits}", CxxType(f"uint{result.bits}_t"))
        assert result.type
        returned = self._result_type(result.type)
        if returned is None:  # it is one of several types of the same size
            returned = names.scalar(result.type)
            text = self._speller.bit_cast(text, returned)
        if result.type.kind == "bits" and returned != "float" and self._is_sign_extended(result):
            returned = f"int{result.bits}_t"
            text = text if self._chosen(result) == returned else f"{self._speller.type(returned)}({text})"
        return Value(text, values.register_for(returned, result.bits), CxxType(returned))

    def operands_in(self, pattern: str) -> Value:
        """An expression such as `<a> != <b>` in the place of the call."""

        # An integer of either sign can be compared with 0 or 1 as it is.
        sides = [self.around.value(text) for text in self.bound.texts("in")]
        is_plain_test = pattern.split()[1:2] in (["=="], ["!="]) and sides[1].text in ("0", "1")
        is_plain_test = is_plain_test and values.is_integer(sides[0].number)

        def operand(found: re.Match[str]) -> str:
            own = self.site.leaf.operands[found[1]]
            (value,), wanted = self._values(own), self._chosen(own)
            text = value.text if is_plain_test else self._speller.convert(value, wanted)
            return text if found[0] == pattern else Value(text, "").grouped

        result = self.site.leaf.result
        assert result
        returned = self._chosen(result)
        register = values.register_for(returned, result.bits)
        return Value(re.sub(r"<(\w+)>", operand, pattern), register, CxxType(returned))

    def _values(self, operand: Operand) -> list[Value]:
        def value(text: str) -> Value:
            if text != DISCARDED:
                return self.around.value(text)
            wanted = self._chosen(operand)
            return Value(self.around.spare(wanted), values.register_for(wanted, operand.bits), CxxType(wanted))

        return list(map(value, self.bound.given[operand.name]))

    def _result_type(self, type_: Type) -> str | None:
        alike = [operand for operand in self._passed if operand.type == type_]
        declared = self.site.wrapper.signature.result
        if leaders := [operand for operand in alike if self._parameters[operand.name].type == declared]:
            return self._chosen(leaders[0])
        options = {names.scalar(type_), *(map(self._chosen, alike) if declared != "Result" else ())}
        return names.scalar(type_) if len(options) == 1 or all(map(values.is_integer, options)) else None

    def _is_sign_extended(self, operand: Operand) -> bool:
        """Whether a signed value goes into a wider register, which a form for plain bits would not show."""
        registers = [text for text in self.bound.texts("out") if text != DISCARDED]
        is_wider = any(self.around.preview(text).register[1:] != str(operand.bits) for text in registers)
        return is_wider and f"s{operand.bits}" in self.bound.statement.words

    def _chosen(self, operand: Operand) -> str:
        """The C++ type for the operand. All operands of one PTX type get the same, since wrappers ask for that."""
        type_ = operand.type
        if type_ is None:
            return "void"
        alike = [other for other in self.site.leaf.operands.values() if other.type == type_ and other.role != "local"]
        if type_.cxx and any(other.exact for other in alike):
            self.around.headers.add(_CUDA_HEADERS.get(type_.cxx, self.site.header))
            return type_.cxx
        if type_.kind not in ("bits", "integer") or any(map(self._has_typed_rival, alike)):
            return names.scalar(type_)
        if self._is_sign_extended(replace(operand, address_bits=0)):
            return f"int{type_.bits}_t"
        # Any type of the size will do, so the one that the operands have saves casts. Inputs count first.
        registers = sorted((other for other in alike if not other.space), key=lambda other: other.role != "in")
        texts = (text for other in registers for text in self.bound.given[other.name] if text != DISCARDED)
        present = [value for value in map(self.around.preview, texts) if not value.is_constant]
        if present and present[0].register[1:] == str(type_.bits) and present[0].number:
            has_constants = len(present) < sum(len(self.bound.given[other.name]) for other in registers)
            if not (present[0].is_float and has_constants):
                return present[0].number
        return names.scalar(type_)

    def _has_typed_rival(self, operand: Operand) -> bool:
        """Whether an `int` or a `float` here could select another form, as `shr.s32` in the place of `shr.b32`."""
        if operand is self.site.leaf.result:
            return False
        position = self.site.leaf.arguments.index(operand)
        column = (leaf.arguments[position] for leaf in self.site.wrapper.leaves)
        classes = (TypeClass.of(rival) for rival in column if isinstance(rival, Operand))
        return any(own and own.kind in ("signed", "float") for own in classes)

    def _argument(self, operand: Operand) -> str:
        texts = self.bound.given[operand.name]
        if operand.space:
            return self._address(operand, texts[0])
        if DISCARDED in texts and operand.role != "out":
            raise Left(f"it leaves out a part of `{operand.name}`, which the wrapper reads")
        given = self._values(operand)
        if operand.role == "imm":
            return self._immediate(given[0])
        wanted = self._chosen(operand)
        if operand.count and (whole := self._whole_array(given, wanted)):
            return whole
        if operand.role != "in":
            return self._output(operand, given, wanted)
        if operand.count:
            # `long` and `long long` are both known as int64_t here, and one list cannot mix them.
            given = [replace(value, type=None) if value.register == "b64" else value for value in given]
            return "{" + ", ".join(self._speller.convert(value, wanted) for value in given) + "}"
        parameter, (value,) = self._parameters[operand.name], given
        is_converted = parameter.concrete and not parameter.member and values.is_integer(wanted)
        if is_converted and (value.register in ("b16", "b32") or re.fullmatch(r"[0-9]\w*", value.text)):
            return value.text if not value.is_float else self._speller.convert(value, wanted)
        return self._speller.convert(value, wanted)

    def _immediate(self, value: Value) -> str:
        is_int = ptx_text.integer(value.text) is not None or (value.number == "int32_t" and ">" not in value.text)
        return value.text if is_int else f"int({value.text})"

    def _whole_array(self, given: Sequence[Value], wanted: str) -> str:
        """`a` for `a[0], a[1], a[2], a[3]`, or a slice of it, if its elements are known to have the wanted type."""
        found = [re.fullmatch(r"([A-Za-z_]\w*(?:\[\w+\])*)\[([0-9]|[1-9][0-9]+)\]", value.text) for value in given]
        if not found[0] or any(value.number != wanted for value in given):
            return ""
        name, first = found[0][1], int(found[0][2])
        if [part and part[0] for part in found] != [f"{name}[{first + index}]" for index in range(len(given))]:
            return ""
        if not (array := self.around.type_of(name)) or len(array.levels) != 1 or array.is_volatile:
            return ""
        if array.levels == (str(len(given)),):
            return name
        self.around.headers.add(f"{self._style.prefix}/{VARIABLES}")
        return f"{self._style.namespace}::slice<{len(given)}>({name}{f', {first}' if first else ''})"

    def _output(self, operand: Operand, given: Sequence[Value], wanted: str) -> str:
        if not operand.count and (given[0].number == wanted or given[0].register == "pred"):
            return given[0].text
        self.around.headers.add(f"{self._style.prefix}/{VARIABLES}")
        is_blank = operand.role == "out" and not self.bound.statement.guard
        gather = f"{self._style.namespace}::{'written' if is_blank else 'updated'}"
        listed = ", ".join(value.text for value in given)
        return f"{gather}<{self._speller.type(wanted)}>({listed}).{'array' if operand.count else 'value'}()"

    def _address(self, operand: Operand, text: str) -> str:
        base, plus, distance = (part.strip() for part in text.partition("+"))
        value, offset = self.around.value(base), self.around.value(distance) if plus else None
        if value.is_constant or (offset and not offset.is_constant):
            raise Left(f"the address [{text}] is not a register, or a register and a constant")
        pointee = self._chosen(operand)
        if operand.space in ("shared", "cluster"):
            number = self._shared_address(value) + (f" + {self._speller.convert(offset, 'uint32_t')}" if offset else "")
            return f"{self._style.namespace}::{operand.space}_address<{self._speller.type(pointee)}>{{{number}}}"
        if operand.space not in ("generic", "global"):
            raise Left(f"the wrapper takes a pointer, and this is an address in the {operand.space} space")
        const = "const " if operand.const else ""
        if offset:
            moved = f"{self._speller.pointer(value.text, f'{const}char')} + {offset.grouped}"
            return self._speller.pointer(moved, const + self._speller.type(pointee))
        own = value.type
        is_usable = own and not own.is_volatile and (operand.const or not own.is_const)
        if own and is_usable and len(own.levels) == 1 and pointee in ("void", own.name):
            return value.text
        return self._speller.pointer(value.text, const + self._speller.type(pointee))

    def _shared_address(self, value: Value) -> str:
        """Only the low 32 bits of an address in shared memory count."""
        if value.register == "b64" and not value.number and not flattened(value.text).startswith("__cvta_generic_to"):
            value = Value(self._speller.convert(value, "uint64_t"), "b64")  # it may be a pointer
        return self._speller.convert(value, "uint32_t")


_CUDA_HEADERS = {
    "__half": "cuda_fp16.h",
    "__half2": "cuda_fp16.h",
    "__nv_bfloat16": "cuda_bf16.h",
    "__nv_bfloat162": "cuda_bf16.h",
}


def assignment(target: Value, source: Value, around: Surroundings, prefix: str) -> str:
    """Stores the bits of `source` in the variable; an integer may widen."""
    speller = around.speller
    if target.register == "pred":
        return f"{target.text} = {source.text}"
    own = values.holder(target.register)
    if target.is_float != source.is_float or not (source.is_float or values.is_integer(source.number)):
        if target.register[1:] != source.register[1:]:
            raise Left("it puts a floating-point value in a wider register")
        if not (target.number == source.number == own or source.register == "b128"):
            source = Value(speller.bit_cast(source.text, own), target.register, CxxType(own))
    is_known = target.number or target.type == CxxType(own)
    if target.register in ("b64", "b128") and not is_known:  # it may be a pointer, or a struct
        around.headers.add(f"{prefix}/{VARIABLES}")
        return f"{speller.namespace}::written<{speller.type(own)}>({target.text}).value() = {source.text}"
    return f"{target.text} = {source.text}"

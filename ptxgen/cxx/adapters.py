"""Overloads that take operands as kernels hold them, and pass them on as the C arrays and `n32_t` of a wrapper.

Beside `ld(space_t<Space>, DType (&d)[DCount], Ptr addr)` stands this one, through which `d` can be a `float4`:

    template <class SpaceType, class DType, class... Others, detail::if_held<DType&&> = 0>
    PTXGEN_DEVICE auto ld(SpaceType space, DType&& d, Others... others)
      PTXGEN_CALLS(::ptxgen::ld(space, detail::output<0>(d), others...))

It exists only for a call that passes something other than C arrays and `n32_t`, and that a wrapper takes once that
is converted. `detail/holders.cuh` has the conversions.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from ptxgen.api.leaves import Leaf
from ptxgen.core.classes import TypeClass
from ptxgen.core.operands import Operand
from ptxgen.cxx import forwarders, names
from ptxgen.cxx.forwarders import Forwarder
from ptxgen.cxx.signature import Parameter, Signature, TemplateParameter, only_if

_BY_REFERENCE = ("array", "array reference", "reference")


@dataclass(frozen=True)
class Overload:
    """A wrapper, as far as it matters here."""

    signature: Signature
    leaves: Sequence[Leaf]

    @property
    def shape(self) -> tuple[bool, ...]:
        """Whether each parameter needs a reference, up to the last that does. One adapter serves each shape."""
        by_reference = [parameter.kind in _BY_REFERENCE for parameter in self.signature.parameters]
        while by_reference and not by_reference[-1]:
            by_reference.pop()
        return tuple(by_reference)

    def operands(self, position: int) -> list[Operand]:
        return [found for leaf in self.leaves if isinstance(found := leaf.arguments[position], Operand)]


def build(name: str, overloads: Sequence[Overload]) -> list[Forwarder]:
    """The adapters of one function. Shorter ones come first, so that none can pass its call on to a longer one."""
    by_shape: dict[tuple[bool, ...], list[Overload]] = {}
    for overload in overloads:
        if not overload.signature.ties:
            by_shape.setdefault(overload.shape, []).append(overload)
    found = (_adapter(name, by_shape[shape], overloads) for shape in sorted(by_shape, key=len))
    return list(filter(None, found))


@dataclass(frozen=True)
class Takes:
    """What a vector operand can be in a call that goes through the adapter."""

    vector_type: bool = False  # such as `float4`
    pointer: bool = False
    braces: bool = False  # a list of the operand's own scalar type


def takes(own: Overload, overloads: Sequence[Overload], position: int) -> Takes:
    served = [overload for overload in overloads if overload.shape == own.shape and not overload.signature.ties]
    kinds = {overload.signature.parameters[position].kind for overload in served}
    if kinds not in ({"array"}, {"array reference"}) or not (conversion := _conversion(position, served, overloads)):
        return Takes()
    braces = kinds == {"array"} and sum(own.shape) > 1 and bool(_braced(position, served))
    return Takes(vector_type=True, pointer=bool(conversion.count), braces=braces)


def _result_if_unrivalled(overloads: Sequence[Overload]) -> str:
    """The result of all overloads, if a converted argument can only be meant for them in its converted form.

    Otherwise it is `auto`: the adapter asks the call for it, which costs a compiler twice as much.
    """
    first = overloads[0].signature
    kinds = {
        tuple(parameter.kind for parameter in overload.signature.parameters[: len(overload.shape)])
        for overload in overloads
    }
    is_alike = all(overload.signature.result == first.result and not overload.signature.ties for overload in overloads)
    return first.result if is_alike and first.has_fixed_result and len(kinds) == 1 and () not in kinds else "auto"


def variable_trap(signature: Signature) -> Signature | None:
    """The declaration that refuses `min(x, i)`, where a wrapper takes `min(x, 7)`."""
    groups = {frozenset(parameter.peers): parameter.peers for parameter in signature.parameters if parameter.peers}
    if not groups:
        return None
    converts = " || ".join(f"detail::converts_variable<{', '.join(peers)}>" for peers in groups.values())
    converted = {parameter.type_among_peers for parameter in signature.parameters if parameter.peers}
    template = [entry for entry in signature.template if entry not in converted]
    by_reference = tuple(
        replace(parameter, declaration=f"{parameter.peers[1]}&&") if parameter.peers else parameter
        for parameter in signature.parameters
    )
    result = "detail::cast_the_int_variable"
    return replace(
        signature, template=(*template, only_if("true", converts)), return_type=result, parameters=by_reference
    )


def _adapter(function: str, served: Sequence[Overload], overloads: Sequence[Overload]) -> Forwarder | None:
    first, shape = served[0].signature, served[0].shape
    signatures = [overload.signature for overload in served]
    has_immediates = any(p.kind == "imm" for signature in signatures for p in signature.parameters)
    template, parameters, converted, watched = [], [], {}, []
    for position, by_reference in enumerate(shape):
        kinds = {signature.parameters[position].kind for signature in signatures}
        name = names.identifier(first.parameters[position].name)
        type_, default = names.camel(name) + "Type", ""
        if kinds in ({"array"}, {"array reference"}) and (conversion := _conversion(position, served, overloads)):
            converted[position] = f"detail::{conversion.function}({name})"
            watched.append(f"{type_}&&")
            if kinds == {"array"} and sum(shape) > 1:
                default = _braced(position, served)
        elif "imm" in kinds:
            converted[position] = f"detail::plain({name})"
            watched.append(type_)
        template.append(TemplateParameter("class", type_, default))
        parameters.append(Parameter("value", name, f"{type_}&& {name}" if by_reference else f"{type_} {name}"))
    if any(signature.hints or len(signature.parameters) > len(shape) for signature in signatures):
        template.append(TemplateParameter("class...", "Others"))
        parameters.append(Parameter("pack", "others", "Others... others"))
        if has_immediates:
            converted[len(shape)] = "detail::plain(others)..."
            watched.append("Others...")
    if not watched:
        return None
    if guard := first.guard:
        template.append(TemplateParameter("class", names.camel(guard.name)))
        guard = replace(guard, declaration=f"{names.camel(guard.name)} {guard.name}")
    template.append(only_if("held", *watched))
    explicit, result = [], _result_if_unrivalled(overloads)
    if has_immediates or first.chosen_result:
        template.insert(0, TemplateParameter("int..." if has_immediates else "class...", "Explicit"))
        explicit.append("Explicit...")
    signature = Signature(tuple(template), result, result, tuple(parameters), guard=guard)
    return Forwarder(signature, forwarders.call(function, signature, *explicit, changed=converted))


@dataclass(frozen=True)
class _Conversion:
    function: str
    count: int = 0  # of the elements that a pointer stands for; 0 if it takes no pointer


def _conversion(position: int, served: Sequence[Overload], overloads: Sequence[Overload]) -> _Conversion | None:
    """What makes an array of one argument; None where another overload takes such an argument as it is."""
    own = served[0].signature.parameters
    tags = sum(parameter.kind == "tag" for parameter in own[:position])
    rivals = [rival for overload in overloads for rival in _untagged(overload)[position - tags :][:1]]
    written = own[position].kind == "array reference"
    if scalars := [rival for rival in rivals if rival.kind in ("value", "reference") and not rival.concrete]:
        address = next((parameter for parameter in own[:position] if parameter.kind == "address"), None)
        if written or not address or any(scalar.checked for scalar in scalars):
            return None
        return _Conversion(f"stored<detail::pointee<{names.camel(address.name)}Type>>")
    vectors = [operand for overload in served for operand in overload.operands(position)]
    counts = {operand.count for operand in vectors}
    # A pointer stands for a vector only where it can be nothing else, and the length is not the caller's to choose.
    count = counts.pop() if len(counts) == 1 and all(rival.kind != "address" for rival in rivals) else 0
    classes = map(TypeClass.of, vectors)
    packed = ", true" if all(own and own.goes_by_size and own.bits == 32 for own in classes) else ""
    return _Conversion(f"{'output' if written else 'input'}<{count}{packed}>", count or 0)


def _untagged(overload: Overload) -> list[Parameter]:
    return [parameter for parameter in overload.signature.parameters if parameter.kind != "tag"]


def _braced(position: int, served: Sequence[Overload]) -> str:
    """The default that lets an input be a braced list, where only one type and length are possible."""
    vectors = {(operand.type, operand.count) for overload in served for operand in overload.operands(position)}
    (type_, count), *others = vectors
    return f"{names.scalar(type_)}[{count}]" if type_ and not others else ""

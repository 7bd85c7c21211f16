"""One C++ signature for leaves that share a name and take the same kinds of argument."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from ptxgen.core.operands import Operand
from ptxgen.core.product import Slot
from ptxgen.core.tables import Family, Tables, Type
from ptxgen.cxx import names, typed
from ptxgen.cxx.demands import TypeClass
from ptxgen.cxx.leaves import Leaf, kind
from ptxgen.errors import InputError

_NUMERIC = ("unsigned", "signed", "float", "bool")
# The template parameter for a result that has an argument's type, unless that is an integer with a format's bits.
_RETURNED = "Returned"
_VALUE_FOR = "detail::value_for"  # the type of a value that goes with a pointer; see `detail/formats.cuh`


@dataclass(frozen=True)
class Parameter:
    kind: str
    name: str
    declaration: str
    doc: str = ""
    type: str = ""  # of the value, of an array's elements, or of what an address points to
    concrete: bool = False  # the type is the register's own
    checked: bool = False  # the caller chooses the type, and it selects a branch
    count: str = ""  # the template parameter that holds an array's length
    constant: str = ""  # the template parameter of a tag, an immediate or an address
    family: Family | None = None
    default: str = ""
    peers: tuple[str, ...] = ()  # where an `int` takes the type of its peers: the arguments of `detail::beside`
    member: str = ""  # what follows its name to give its bits, where it is a class of `detail/operands/`

    @property
    def type_among_peers(self) -> str:
        """The template parameter that holds the type which it counts as, if it has `peers`."""
        return f"class {self.type} = detail::beside<{', '.join(self.peers)}>"

    @property
    def passed_on(self) -> str:
        """The argument that passes it on to another function with the same parameter."""
        if self.kind == "imm":
            return f"n32_t<{self.constant}>{{}}"
        if self.kind == "tag":
            return f"{self.declaration}{{}}"
        return f"{self.name}..." if self.kind == "tie" else self.name


@dataclass(frozen=True)
class Signature:
    template: tuple[str, ...]
    result: str
    parameters: tuple[Parameter, ...]
    hints: tuple[Family, ...]
    chosen_result: Type | None  # the result's PTX type, where the caller may name its C++ type
    returns_address: bool = False
    has_fixed_result: bool = False  # whether `result` is `void` or a number, which no template parameter decides
    guard: Parameter | None = None  # stands before `parameters` in a guarded call
    returns_format_bits: bool = False  # whether some call returns a `detail::format_bits`

    @property
    def return_type(self) -> str:
        """`result` as the function declares it."""
        return _RETURNED if any(entry.startswith(f"class {_RETURNED} = ") for entry in self.template) else self.result

    @property
    def result_parameter(self) -> str:
        """The entry of `template` with which the caller names the result's type, if it has a `chosen_result`."""
        return next(entry for entry in self.template if entry.startswith("class Result = "))

    @property
    def ties(self) -> bool:
        """Whether it ends in any number of registers, so that its immediates can only be template arguments."""
        return any(parameter.kind == "tie" for parameter in self.parameters)

    @property
    def declarations(self) -> list[str]:
        """The parameter list. Only trailing parameters keep their defaults."""
        listed, trailing = [], True
        for parameter in reversed(self.parameters):
            if parameter.kind == "imm" and self.ties:
                continue
            trailing = trailing and (bool(parameter.default) or parameter.kind == "tie")
            default = f" = {parameter.default}" if trailing and parameter.default else ""
            listed.append(parameter.declaration + default)
        if self.guard:
            listed.append(self.guard.declaration)
        return listed[::-1] + (["Hints..."] if self.hints else [])

    @property
    def explicit(self) -> list[str]:
        """The template arguments that a call has to pass on, since `arguments` do not tell them."""
        immediates = [parameter.constant for parameter in self.parameters if parameter.kind == "imm"]
        if self.chosen_result:
            return [*immediates, "Result"]
        return immediates if self.ties else []

    @property
    def arguments(self) -> list[str]:
        """What passes a call on to another function with this signature."""
        passed = [p.passed_on for p in self.parameters if not (p.kind == "imm" and self.ties)]
        if self.guard:
            passed.insert(0, self.guard.name)
        return [*passed, "Hints{}..."] if self.hints else passed

    @property
    def dependent_value(self) -> str:
        """A constant that only a call decides. An assertion that mentions it waits for that call."""
        for parameter in self.parameters:
            if parameter.kind in ("tag", "imm") and parameter.constant:
                return parameter.constant
            if parameter.count or parameter.checked:
                return parameter.count or f"sizeof({parameter.constant or parameter.type})"
        return "sizeof...(Hints)"

    @property
    def address_guards(self) -> list[str]:
        """The entries of `template` that keep address parameters from taking tags, arrays and the like.

        They let an integer through, so that the wrapper can refuse it in words.
        """
        return [f"detail::if_address<{p.constant}> = 0" for p in self.parameters if p.kind == "address"]

    @property
    def integer_guards(self) -> list[str]:
        """Further template parameters, which keep address parameters from taking integers too."""
        addresses = (p.constant for p in self.parameters if p.kind == "address" and p.constant)
        return [f"detail::if_true<!detail::is_integer<{address}>> = 0" for address in addresses]

    @property
    def fewest_arguments(self) -> int:
        return sum(not parameter.default and parameter.kind != "tie" for parameter in self.parameters)

    @property
    def supports(self) -> set[str]:
        """The headers in `detail/` that the declaration uses."""
        found = {f"tags/{family.name}" for family in (*self.hints, *(p.family for p in self.parameters)) if family}
        if self.returns_address:
            found.add("addresses")
        if self.returns_format_bits:
            found.add("format_bits")
        for parameter in self.parameters:
            if parameter.kind == "address":
                found.add("addresses")
            if parameter.kind == "imm":
                found.add("constants")
            if parameter.declaration.startswith(_VALUE_FOR):
                found.add("formats")
            if parameter.peers:
                found.add("peers")
            if parameter.kind in ("array", "array reference"):
                found.add("registers")
        return found


def build(leaves: Sequence[Leaf], fixed_tags: frozenset[int] = frozenset()) -> Signature:
    """`fixed_tags` are the positions whose one tag must be part of the signature."""
    columns = list(zip(*(leaf.arguments for leaf in leaves), strict=True))
    operands = {n: [a for a in column if isinstance(a, Operand)] for n, column in enumerate(columns)}
    results = [leaf.result for leaf in leaves]
    returns_address = any(result and result.space for result in results)
    front: list[str] = []
    template: list[str] = []
    found: dict[int, Parameter] = {}
    # Addresses come first, since a value of the type that one points to takes its type from there.
    for n in sorted(range(len(columns)), key=lambda n: kind(columns[n][0]) != "address"):
        first = columns[n][0]
        if isinstance(first, Slot):
            found[n] = _tag(first, leaves[0].form[first.name] if n in fixed_tags else "", template)
        elif first.role == "imm":
            found[n] = _immediate(operands[n], front)
        elif first.role == "tie":
            template.append("class... Tied")
            found[n] = Parameter("tie", first.name, f"Tied&... {first.name}", first.doc)
        elif first.meaning and len({operand.type for operand in operands[n]}) == 1:
            found[n] = _typed(operands[n], leaves)
        elif first.space:
            found[n] = _address(operands[n], returns_address, template)
        else:
            pointers = (p for m, p in found.items() if p.kind == "address" and _same_types(operands[m], operands[n]))
            found[n] = _register(operands[n], next((pointer.type for pointer in pointers), ""), template)
    _admit_literals(found, operands, template)
    parameters = tuple(found[n] for n in range(len(columns)))
    hints = tuple(dict.fromkeys(slot.family for leaf in leaves for slot in leaf.hints if slot.family))
    if hints and any(parameter.kind == "tie" for parameter in parameters):
        raise InputError.of("a call cannot take both hints and tied registers", leaves[0].call.where)
    if hints:
        # A last parameter of any type must not swallow a hint that is meant for a shorter overload.
        greedy = [p.peers[1] if p.peers else p.type for p in parameters[-1:] if p.kind == "value" and p.checked]
        template += [
            *(f"detail::if_no_tag<{type_}> = 0" for type_ in greedy),
            "class... Hints",
            "detail::if_tags<Hints...> = 0",
        ]
    tables = leaves[0].variant.tables
    result, chosen = _result(results, parameters, operands, tables)
    front += [f"class Result = {typed.default_result(chosen, tables)}"] if chosen else []
    result_format = typed.result_format((own.type for own in results if own and own.type and not own.space), tables)
    is_fixed = result == "void" or any(own and own.type and result == names.scalar(own.type) for own in results)
    if result_format and not chosen and result != "auto":
        template.append(f"class {_RETURNED} = detail::result_like<{result_format}, {result}>")
    return Signature(
        (*front, *template),
        result,
        parameters,
        hints,
        chosen,
        returns_address,
        is_fixed,
        returns_format_bits=bool(result_format),
    )


def _same_types(these: Sequence[Operand | None], those: Sequence[Operand | None]) -> bool:
    return len(these) == len(those) and all(
        a and b and a.type and a.type == b.type for a, b in zip(these, those, strict=True)
    )


def _admit_literals(found: dict[int, Parameter], operands: dict[int, list[Operand]], template: list[str]) -> None:
    """Lets an `int` take the type of the operands that it must agree with, so that `subc(x, 0)` is `subc(x, 0u)`."""
    typed = {n: p for n, p in found.items() if p.checked and p.kind != "address"}
    followers: dict[int, tuple[int, list[int]]] = {}
    for n in (n for n, parameter in typed.items() if parameter.kind == "value"):
        native = (TypeClass.of(operand) for operand in operands[n] if operand.type and operand.type.native)
        classes = {member.name for member in native if member}
        peers = [m for m in typed if m != n and _same_types(operands[m], operands[n])]
        if peers and classes & {"u32", "u64", "s64", "i64", "b64"}:
            # Where a form takes any four bytes, an `int` has no need to follow a peer of that size.
            followers[n] = (8 if classes & {"b32", "i32"} else 4), peers
    given = {n: names.camel(p.name) + "Given" if n in followers else p.type for n, p in typed.items()}
    for n, (size, peers) in followers.items():
        parameter = found[n]
        template[template.index(f"class {parameter.type}")] = f"class {given[n]}"
        beside = (str(size), *(given[m] for m in (n, *peers)))
        found[n] = replace(parameter, declaration=f"{given[n]} {parameter.name}", peers=beside)
        template.append(found[n].type_among_peers)


def _tag(slot: Slot, fixed: str, template: list[str]) -> Parameter:
    assert slot.family
    family = slot.family
    if fixed:
        return Parameter("tag", slot.name, f"{family.by_spelling[fixed].name}_t", family=family)
    constant = names.camel(slot.name)
    template.append(f"{family.enum} {constant}")
    return Parameter("tag", slot.name, f"{family.template}<{constant}>", constant=constant, family=family)


def _immediate(column: list[Operand], template: list[str]) -> Parameter:
    name = names.variable(column[0].name)
    default = _default([operand for operand in column if operand.default is not None] or column)
    constant = names.camel(name) + "Imm"
    template.append(f"int {constant}" + (f" = {default}" if default else ""))
    return Parameter("imm", name, f"n32_t<{constant}> /*{name}*/", column[0].doc, constant=constant, default="{}")


def _default(column: list[Operand]) -> str:
    value, *others = {operand.default for operand in column}
    return "" if others or value is None else hex(value) if value > 255 else str(value)


def _address(column: list[Operand], returns_address: bool, template: list[str]) -> Parameter:
    name, doc = names.variable(column[0].name), column[0].doc
    is_untyped = all(operand.type is None and operand.space in ("generic", "global") for operand in column)
    if is_untyped and not returns_address:
        const = "const " if all(operand.const for operand in column) else ""
        return Parameter("address", name, f"{const}void* {name}", doc, concrete=True)
    constant = names.camel(name) + "Ptr"
    template += [f"class {constant}", f"detail::if_address<{constant}> = 0"]
    return Parameter(
        "address", name, f"{constant} {name}", doc, f"detail::pointee<{constant}>", False, True, "", constant
    )


def _typed(column: list[Operand], leaves: Sequence[Leaf]) -> Parameter:
    first, name = column[0], names.identifier(column[0].name)
    assert first.type
    declaration, plain = f"{typed.parameter_type(first, leaves)} {name}", names.scalar(first.type)
    return Parameter("value", name, declaration, first.doc, plain, True, default=_default(column), member=".bits")


def _register(column: list[Operand], pointee: str, template: list[str]) -> Parameter:
    first, passed = column[0], kind(column[0])
    name = names.variable(first.name)
    assert first.type
    one_type = len({operand.type for operand in column}) == 1
    if passed == "value":
        concrete = one_type and first.type.kind in (*_NUMERIC, "integer")
    else:  # a reference to uint64_t would not bind both `long` and `long long`
        concrete = one_type and first.type.kind in _NUMERIC and (first.type.bits < 64 or first.type.kind == "float")
    checked = not concrete and not (pointee and passed == "value")
    type_ = names.scalar(first.type) if concrete else names.camel(name) + "Type" if checked else pointee
    template += [f"class {type_}"] if checked else []
    count = names.camel(name) + "Count" if len({operand.count for operand in column}) > 1 else ""
    template += [f"int {count}"] if count else []
    # A number must not be converted to the integer type that holds its bits in memory.
    follows_pointer = not concrete and not checked and all(map(typed.is_moved_as_bits, column))
    declaration = {
        "value": f"{_VALUE_FOR}<{type_}> {name}" if follows_pointer else f"{type_} {name}",
        "reference": f"{type_}& {name}",
        "array": f"const {type_} (&{name})[{count or first.count}]",
        "array reference": f"{type_} (&{name})[{count or first.count}]",
    }[passed]
    default = _default(column) if concrete and passed == "value" else ""
    return Parameter(passed, name, declaration, first.doc, type_, concrete, checked, count, default=default)


def _result(
    results: list[Operand | None], parameters: Sequence[Parameter], operands: dict[int, list[Operand]], tables: Tables
) -> tuple[str, Type | None]:
    shapes = {(result.type, result.space) if result else None for result in results}
    first = results[0]
    if len(shapes) == 1 and first is None:
        return "void", None
    if len(shapes) == 1 and first and (first.space or (first.type and first.type.kind in _NUMERIC)):
        return own_type(first, parameters, tables), None
    for n, parameter in enumerate(parameters):
        if parameter.checked and _same_types(results, operands[n]):
            return parameter.type, None
    return ("Result", first.type) if len(shapes) == 1 and first else ("auto", None)


def own_type(result: Operand, parameters: Sequence[Parameter], tables: Tables) -> str:
    """The C++ type of a result that no argument's type decides."""
    if not result.space:
        assert result.type
        return typed.default_result(result.type, tables)
    target = next((f"detail::target<{p.constant}>" for p in parameters if p.kind == "address"), "void")
    return f"{result.space}_address<{target}>" if result.address_bits == 32 else f"{target}*"

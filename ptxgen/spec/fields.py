"""Reads the descriptors and labels of a table file, and refuses bit fields that cannot be right."""

from __future__ import annotations

import itertools
import re
from collections.abc import Callable, Iterator, Mapping, Sequence

from ptxgen.core import conditions
from ptxgen.core.conditions import ALWAYS, Condition
from ptxgen.core.meanings import Case, Descriptor, Field, Label, Place, Shortcut, Value, Values
from ptxgen.errors import Invalid, Location, Problems, located, unknown
from ptxgen.spec import schema

MAX_LAYOUTS = 4096  # the ways to choose one descriptor's modifiers, each of which is searched for overlaps
WORD = 32  # builders work on 32-bit halves, so that adding to one field is a single 32-bit addition

_NUMBER = r"[0-9]{1,9}"
_RANGE = re.compile(rf"({_NUMBER})(?:\.\.({_NUMBER})(?: step ([1-9][0-9]{{0,8}}))?)?")
_CODE = re.compile(rf"([A-Za-z]\w*|{_NUMBER})=({_NUMBER})", re.ASCII)

# The place in the file of a key below the descriptor.
Locate = Callable[..., Location]


def label(name: str, spec: schema.LabelSpec, where: Location) -> Label:
    if spec.opposite and spec.holds != "pred":
        raise Invalid("only a label that holds a pred can have an opposite")
    deprecated = tuple(schema.words(spec.deprecated.types)) if spec.deprecated else ()
    for type_ in deprecated:
        if type_ not in (known := ("pred", "i16", "i32", "i64", "f32")):
            raise Invalid(unknown("type", type_, known))
    opposite = (spec.opposite.name, spec.opposite.summary) if spec.opposite else ("", "")
    warning = " ".join(spec.deprecated.say.split()) if spec.deprecated else ""
    is_error = bool(spec.deprecated and spec.deprecated.error)
    return Label(name, where, spec.summary, spec.holds, spec.exclusive, *opposite, deprecated, warning, is_error)


def descriptor(name: str, spec: schema.DescriptorSpec, tags: Mapping[str, Sequence[str]], at: Locate) -> Descriptor:
    """`tags` has the values of each tag family, such as `1` and `2` for `cta_group`."""
    problems, fields, shortcuts = Problems(), {}, []
    for field_name, field_spec in spec.fields.items():
        with problems.at(at("fields", field_name)):
            fields[field_name] = _field(field_name, field_spec, spec, tags)
    problems.raise_any()
    for field in fields.values():
        with problems.at(at("fields", field.name)):
            _check_conditions(field, fields)
    for shortcut_name, shortcut_spec in spec.shortcuts.items():
        with problems.at(at("shortcuts", shortcut_name)):
            if spec.checked:
                raise Invalid("a checked descriptor cannot have shortcuts")
            shortcuts.append(_shortcut(shortcut_name, shortcut_spec, fields))
    problems.raise_any()
    with located(at("fields")):
        if spec.checked and not any(field.modifier for field in fields.values()):
            raise Invalid("a checked descriptor needs a field with 'modifier: true'")
    _check_layouts(fields, at)
    return Descriptor(name, at(), spec.summary, spec.holds, fields, tuple(shortcuts), spec.checked, spec.converts)


def _cases(given: str | Mapping[str, str] | None) -> list[tuple[Condition, str]]:
    if isinstance(given, str):
        return [(ALWAYS, given)]
    return [(conditions.parse(when), text) for when, text in (given or {}).items()]


def _ranges(text: str) -> tuple[range, ...]:
    if not _RANGE.sub("", text).strip():
        found = [range(int(a), int(b or a) + 1, int(step or 1)) for a, b, step in _RANGE.findall(text)]
        if found and all(found):
            return tuple(found)
    raise Invalid(f"expected numbers such as '2', '0..13' or '8..256 step 8', not {text!r}")


def _places(spec: schema.FieldSpec, bits: int) -> Iterator[Case[Place]]:
    units = {when.text: text for when, text in _cases(spec.unit)}
    for when, text in _cases(spec.bits):
        spans, unit = _ranges(text), units.get(when.text, units.get(ALWAYS.text, ""))
        if not re.fullmatch(_NUMBER, unit) or int(unit).bit_count() != 1:
            raise Invalid(f"the unit must be a power of two for each case of 'bits', not {unit!r}")
        for span in spans:
            if span.step > 1 or span[-1] >= bits or span[0] // WORD != span[-1] // WORD:
                raise Invalid(f"the bits {text!r} must be in a row, below bit {bits} and within one {WORD}-bit half")
        place = Place(spans, int(unit))
        if place.unit << place.width > 1 << WORD:
            raise Invalid(f"{place.width} bits in units of {unit} hold numbers of more than {WORD} bits")
        yield Case(when, place)


def _values(text: str) -> Values:
    if "=" not in text:
        return Values({}, _ranges(text))
    codes = {match[1]: int(match[2]) for word in text.split() if (match := _CODE.fullmatch(word))}
    if len(codes) < len(text.split()):
        raise Invalid(f"expected each value once with its code, as in 'f16=0 bf16=1', not {text!r}")
    return Values(codes, ())


def _field(name: str, spec: schema.FieldSpec, owner: schema.DescriptorSpec, tags: Mapping[str, Sequence[str]]) -> Field:
    places = tuple(_places(spec, int(owner.holds[1:])))
    values = tuple(Case(when, _values(text)) for when, text in _cases(spec.values))
    coded = dict.fromkeys(value for case in values for value in case.value.codes)
    names = tuple(value for value in coded if not value.isdigit())
    marks = {
        "tag": spec.tag,
        "flag": spec.flag,
        "address": spec.address,
        "fixed": spec.fixed is not None,
        "name": names,
    }
    sort, *others = [mark for mark, present in marks.items() if present] or ["number"]
    if others or (names and (len(names) < len(coded) or any(case.value.numbers for case in values))):
        raise Invalid("a field is only one of these: a number, a flag, an address, a tag, fixed, or a list of names")
    if spec.tag and spec.tag not in tags:
        raise Invalid(unknown("tag family", spec.tag, tags))
    if not values and sort != "tag" and places:
        whole = [Values({}, (range(0, case.value.unit << case.value.width, case.value.unit),)) for case in places]
        values = tuple(Case(case.when, numbers) for case, numbers in zip(places, whole, strict=True))
    field = Field(
        name,
        spec.doc,
        sort,
        places,
        values,
        optional=spec.optional,
        changeable=spec.changeable or (spec.optional and not owner.checked),
        modifier=spec.modifier,
        family=spec.tag or "",
        choices=tuple(tags[spec.tag]) if spec.tag else names,
        enum=spec.enum or "",
        advance=spec.advance or "",
        fixed=spec.fixed or 0,
    )
    if problem := next(_misfits(field, spec, owner.checked), None):
        raise Invalid(problem)
    return field


def _misfits(field: Field, spec: schema.FieldSpec, checked: bool) -> Iterator[str]:
    """What is wrong with a field's keys for its sort of descriptor."""
    if field.sort == "flag" and any(case.value.width > 1 for case in field.places):
        yield "a flag has one bit"
    if checked:
        if field.sort == "address" or field.advance or field.enum:
            yield "'address', 'advance' and 'enum' are for descriptors that are not checked"
        if field.sort == "tag" and (field.places or field.values or not field.modifier):
            yield "a tag needs 'modifier: true', and has neither 'bits' nor 'values'"
        if field.sort != "tag" and not field.values:
            yield "a field needs 'bits' or 'values'"
        if field.modifier and field.sort not in ("tag", "flag"):
            yield "only a tag or a flag can be a modifier"
        if field.changeable and (field.modifier or not field.places or any(case.value.codes for case in field.values)):
            yield "only a plain number or flag with 'bits' can be changeable"
        return
    if field.sort == "tag" or field.modifier or isinstance(spec.bits, dict) or isinstance(spec.values, dict):
        yield "'tag', 'modifier' and conditions need a descriptor with 'checked: true'"
    if not field.places or len(field.places[0].value.spans) > 1:
        yield "a field needs 'bits', in one row"
    if bool(spec.values) != bool(field.enum) or bool(field.enum) != (field.sort == "name"):
        yield "in a descriptor that is not checked, 'values' lists names and 'enum' says what to call them"
    if field.advance and field.sort not in ("number", "address"):
        yield "only a number or an address can advance"


def _check_conditions(field: Field, fields: Mapping[str, Field]) -> None:
    modifiers = [name for name, other in fields.items() if other.modifier]
    for term in (term for case in field.places for term in case.when.terms):
        if term.name not in modifiers:
            raise Invalid(f"the bits of a field can depend only on modifiers, and {term.name!r} is none")
    conditions_ = [case.when for case in field.places] + [case.when for case in field.values]
    for term in (term for when in conditions_ for term in when.terms):
        if term.name not in fields or fields[term.name].sort == "fixed":
            raise Invalid(unknown("field", term.name, fields))
        other = fields[term.name]
        if not isinstance(term.values, frozenset) or (other.sort == "flag") != ("" in term.values):
            raise Invalid(f"test a flag as 'name' or 'not name', and any other field as 'name=a|b'; not so {term.name}")
        for value in term.values - {""}:
            if value not in other.choices and not (other.sort == "number" and re.fullmatch(_NUMBER, value)):
                raise Invalid(unknown(f"value of {term.name}", value, other.choices))


def _shortcut(name: str, spec: schema.ShortcutSpec, fields: Mapping[str, Field]) -> Shortcut:
    required = {field.name: field for field in fields.values() if not field.optional}
    if spec.by not in (named := [field.name for field in required.values() if field.sort == "name"]):
        raise Invalid(unknown("field with names", spec.by, named))
    numbers = [field.name for field in required.values() if field.sort == "number"]
    for choice, assigned in spec.sets.items():
        if choice not in fields[spec.by].choices:
            raise Invalid(unknown(f"value of {spec.by}", choice, fields[spec.by].choices))
        for field_name, number in assigned.items():
            if field_name not in numbers:
                raise Invalid(unknown("number field", field_name, numbers))
            if number not in fields[field_name].values[0].value.numbers[0]:
                raise Invalid(f"{field_name} cannot hold {number}")
    if len({frozenset(assigned) for assigned in spec.sets.values()}) != 1:
        raise Invalid("every case of a shortcut must set the same fields")
    return Shortcut(name, spec.summary, fields[spec.by], spec.sets)


def _possible(cases: Sequence[Case[Value]], modifiers: Mapping[str, str]) -> Iterator[Value]:
    """The cases that may apply with these modifiers, whatever the other fields are."""
    for case in cases:
        holding = [
            terms
            for terms in case.when.alternatives
            if all((modifiers[term.name] in term.values) == term.member for term in terms if term.name in modifiers)
        ]
        if holding:
            yield case.value
        if any(all(term.name in modifiers for term in terms) for terms in holding):
            return


def _check_layouts(fields: Mapping[str, Field], at: Locate) -> None:
    """For every choice of modifiers, no two fields share a bit, and every value fits its field."""
    options = {name: field.choices or ("", "1") for name, field in fields.items() if field.modifier}
    layouts = list(itertools.islice(itertools.product(*options.values()), MAX_LAYOUTS + 1))
    with located(at("fields")):
        if len(layouts) > MAX_LAYOUTS:
            raise Invalid(f"the modifiers have more than {MAX_LAYOUTS} combinations")
    for layout in layouts:
        modifiers, owners = dict(zip(options, layout, strict=True)), dict[int, str]()
        set_flags = (fields[name] for name, value in modifiers.items() if value and fields[name].sort == "flag")
        if not all(any(_possible(flag.values, modifiers)) for flag in set_flags):
            continue  # these modifiers do not go together
        for field in fields.values():
            if (place := next(_possible(field.places, modifiers), None)) and (
                problem := next(_clashes(field, place, modifiers, owners), None)
            ):
                with located(at("fields", field.name)):
                    raise Invalid(problem)
            owners.update(dict.fromkeys(itertools.chain(*place.spans) if place else (), field.name))


def _clashes(field: Field, place: Place, modifiers: Mapping[str, str], owners: Mapping[int, str]) -> Iterator[str]:
    for bit in itertools.chain(*place.spans):
        if bit in owners:
            yield f"bit {bit} belongs to {owners[bit]} already"
    if field.fixed >> place.width:
        yield f"{field.fixed} does not fit in {place.width} bits"
    for values in _possible(field.values, modifiers):
        for code in values.codes.values():
            if code >> place.width:
                yield f"the code {code} does not fit in {place.width} bits"
        for number in (number for span in values.numbers for number in (*span[:2], span[-1])):
            if number % place.unit or number // place.unit >> place.width:
                yield f"{number} does not fit in {place.width} bits that count in units of {place.unit}"

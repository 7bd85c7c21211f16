"""The variables of one instruction's headers. Each method gives those of all the files of one template."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any

from ptxgen.cxx import availability, call_tests, fallbacks, generic, guarded, hazards, layout, values
from ptxgen.cxx.lowering import Lowered
from ptxgen.cxx.sharing import Shared
from ptxgen.cxx.wrappers import Function, Wrapper
from ptxgen.errors import InputError
from ptxgen.outputs.cuda.support import include_guard
from ptxgen.outputs.entries import included_as
from ptxgen.outputs.holdings import Workshop
from ptxgen.spelling.cxx import GUARDED

# Names in the output folder that no instruction may take.
RESERVED = ("ptx", "all", "index", "detail", "matrix_descriptor", "portable", "compat")

Variables = dict[str, Any]  # its `header` is the file's name as `#include <...>` has it


class Headers:
    def __init__(self, workshop: Workshop, lowered: Lowered) -> None:
        self._lowered, self.spec = lowered, lowered.instruction
        self._style, self._tables = workshop.style, workshop.catalog.tables
        self._prefix, self._macro = workshop.style.prefix, workshop.style.macro
        if self.spec.stem.lower() in RESERVED:
            raise InputError.of(f"the name {self.spec.name!r} is taken by ptxgen's own files", self.spec.where)

    def guard(self, path: str) -> str:
        return include_guard(path, self._style)

    def hazards(self) -> Iterator[Variables]:
        if self.spec.hazards:
            header = f"{self._prefix}/detail/{hazards.support(self.spec.stem)}.cuh"
            yield {"header": header, "instruction": self.spec, "macros": hazards.macros(self.spec, self._macro)}

    def checkers(self) -> Iterator[Variables]:
        if self._has_checkers:
            yield self._checker_file("checks", (check.at_run_time for check in self._value_checks))

    def expects(self) -> Iterator[Variables]:
        if calls := [check.for_constants for check in self._value_checks if check.for_constants]:
            yield self._checker_file("expects", calls)

    def _checker_file(self, folder: str, calls: Iterable[values.CheckerCall]) -> Variables:
        checkers = list(dict.fromkeys(call.checker for call in calls))
        return {"header": f"{self._prefix}/detail/{folder}/{self.spec.stem}.cuh", "checkers": checkers}

    @cached_property
    def _value_checks(self) -> list[values.ValueCheck]:
        return [check for own in self._lowered.wrappers if not own.core for check in own.body.all_value_checks]

    @cached_property
    def _has_checkers(self) -> bool:
        return any(wrapper.body.checks_values for wrapper in self._lowered.wrappers if not wrapper.core)

    @cached_property
    def wrappers(self) -> list[Variables]:
        return self._headers(self._lowered)

    @cached_property
    def guarded_wrappers(self) -> list[Variables]:
        found = self._headers(self._guarded)
        return [one | {"plain": one["header"].removeprefix(f"{self._prefix}/{GUARDED}/")} for one in found]

    @cached_property
    def _guarded(self) -> Lowered:
        return guarded.twin(self._lowered, self._style)

    def _headers(self, lowered: Lowered) -> list[Variables]:
        conditions = {shared: self._read_if(members) for shared, members in _sharers(lowered).items()}
        found = []
        for header, functions in _by_header(lowered).items():
            wrappers = (wrapper for function in functions for wrapper in function.wrappers)
            bodies = {wrapper.shared.support: conditions[wrapper.shared] for wrapper in wrappers if wrapper.shared}
            found.append(self._laid_out(header, functions) | {"shared_bodies": bodies})
        return found

    def _read_if(self, wrappers: Sequence[Wrapper]) -> str:
        """The `#if` condition of the builds that read the body of any of the wrappers; empty if all builds do."""
        if None in (gates := [wrapper.read_where for wrapper in wrappers]):
            return ""
        condition = availability.condition(self._tables.targets.join(filter(None, gates)), self._tables, self._macro)
        has_fallbacks = any(variant.fallbacks for variant in self.spec.variants)
        return f"({condition}) || {self._macro}_FALLS_BACK" if has_fallbacks else condition

    def _laid_out(self, header: str, functions: Sequence[Function]) -> Variables:
        relative = header.removeprefix(f"{self._prefix}/")
        up = "../" * relative.count("/")
        found = layout.layout(functions, self._tables, self._macro)
        wrappers = (wrapper for function in functions for wrapper in function.wrappers if not wrapper.core)
        expecting = [own for own in wrappers if any(check.for_constants for check in own.body.all_value_checks)]
        checked = {"has_checkers": self._has_checkers, "expects_if": self._read_if(expecting) if expecting else None}
        twin = f"detail/literal/{relative}" if found.written_out else ""
        return {"header": header, "functions": functions, "up": up, "twin": twin, **checked, **vars(found)}

    def _late_parts(self, variables: Variables) -> dict[str, str]:
        stem = variables["header"].removeprefix(f"{self._prefix}/").removesuffix(".cuh")
        return layout.kept_apart(variables["blocks"], stem)

    def plain_wrappers(self) -> list[Variables]:
        return [one | {"parts": self._late_parts(one), "fallbacks": self._fallbacks(one)} for one in self.wrappers]

    def _fallbacks(self, variables: Variables) -> str:
        """The file with the fallbacks of a header's wrappers; empty if they have none."""
        if not any(function.has_fallbacks for function in variables["functions"]):
            return ""
        return fallbacks.header(variables["header"].removeprefix(f"{self._prefix}/"))

    def fallbacks(self) -> Iterator[Variables]:
        for one in filter(self._fallbacks, self.wrappers):
            found = layout.fallback_layout(one["functions"], self._macro)
            yield {"header": f"{self._prefix}/{self._fallbacks(one)}", **vars(found)}

    def late_parts(self) -> Iterator[Variables]:
        for one in self.wrappers:
            parts = self._late_parts(one)
            for check, members in one["blocks"]:
                if check and check.label in parts:
                    header = f"{self._prefix}/{parts[check.label]}"
                    yield {"header": header, "check": check, "members": members, "owner": f"<{one['header']}>"}

    def late(self) -> Iterator[Variables]:
        if (entry := included_as(self.spec)) != f"{self.spec.stem}.cuh":
            (one,) = self.wrappers
            yield (
                one
                | {
                    "header": f"{self._prefix}/{entry}",
                    "supports": [name for name in one["supports"] if not name.startswith("hazards/")],
                    "available": availability.condition(self.spec.gate, self._tables, self._macro),
                    "header_guard": self.guard(f"include/{one['header']}"),
                }
            )

    def gates(self) -> list[availability.Check]:
        return list({check.label: check for one in self.wrappers for check in one["checks"]}.values())

    def umbrella(self, is_guarded: bool = False) -> Variables:
        """For an instruction that has a header for each function."""
        lowered, spec = self._guarded if is_guarded else self._lowered, self.spec
        alone = "Each header below also works alone, and compiles much faster."
        about = (
            [f"The guarded calls of {spec.name}. {alone}"] if is_guarded else [f"{spec.name}: {spec.summary}", alone]
        )
        folder = lowered.header.rpartition("/")[0]
        headers = [function.header.removeprefix(f"{folder}/") for function in lowered.functions]
        return {"header": lowered.header, "about": about, "headers": headers}

    def shared_bodies(self, is_guarded: bool = False) -> Iterator[Variables]:
        for shared, members in _sharers(self._guarded if is_guarded else self._lowered).items():
            yield {
                "header": f"{self._prefix}/detail/{shared.support}.cuh",
                "shared": shared,
                "supports": layout.in_order(members[0].own_supports - {"refusal"} | {"splicing"}),
                "helper": members[0].helper(shared.name, shared.chain, shared.parameter),
            }

    def generic(self) -> Iterator[Variables]:
        if self.spec.generic:
            yield {"choices": generic.choices(self._lowered)}

    def call_tests(self) -> Variables:
        functions = self._lowered.functions
        return {
            "supports": layout.in_order({"has"}.union(*map(call_tests.supports, functions))),
            "tests": list(map(call_tests.of, functions)),
        }


def _sharers(lowered: Lowered) -> dict[Shared, list[Wrapper]]:
    found: dict[Shared, list[Wrapper]] = {}
    for wrapper in lowered.wrappers:
        if wrapper.shared:
            found.setdefault(wrapper.shared, []).append(wrapper)
    return found


def _by_header(lowered: Lowered) -> dict[str, list[Function]]:
    found: dict[str, list[Function]] = {}
    for function in lowered.functions:
        found.setdefault(function.header, []).append(function)
    return found

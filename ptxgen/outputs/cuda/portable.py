"""The portable layer for CUDA and HIP: its headers, and the schema of its mapping table."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import Literal, get_args

from pydantic import Field

from ptxgen.errors import InputError, Location, Problems, unknown
from ptxgen.spec import document, schema
from ptxgen.spec.catalog import Catalog
from ptxgen.spec.schema import Closed, Name, Text

# Each header under the include prefix, with the instructions whose wrappers it calls on NVIDIA.
HEADERS = {
    "portable": "",
    "portable/vendor": "",
    "portable/scope": "",
    "portable/wide_mask": "",
    "portable/atomic": "atom fence ld st",
    "portable/thread": "exit get_sreg trap",
    "portable/warp": "bar bar_warp_sync match_sync shfl_sync vote_sync",
    "portable/bits": "bfe bfi fma mul prmt shl shr",
    "portable/grid_barrier": "",
    "portable/grid_barrier_owner": "",
    "compat/cub": "",
}
INSTRUCTIONS = frozenset(stem for stems in HEADERS.values() for stem in stems.split())

Scope = Literal["thread", "warp", "block", "cluster", "device", "system"]
Order = Literal["relaxed", "acquire", "release", "acq_rel", "seq_cst"]
Access = Literal["load", "store", "update", "fence"]
PtxScope = Literal["cta", "cluster", "gpu", "sys"]
AmdScope = Literal["singlethread", "wavefront", "workgroup", "agent", "system"]
Semantics = Literal["relaxed", "acquire", "release", "acq_rel", "sc"]


class ScopeSpec(Closed):
    summary: Text
    nvidia: PtxScope
    before_sm_90: PtxScope | None = Field(None, description="For targets without clusters.")
    amd: AmdScope


class OrderSpec(Closed):
    summary: Text
    nvidia: dict[Access, Semantics | Literal["nothing"]] = Field(
        description="The semantics of each kind of access. One that is left out is a compile error on both vendors."
    )
    leading_fence: Semantics | None = Field(None, description="A PTX fence before each load, store and update.")
    amd: Literal["monotonic", "acquire", "release", "acq_rel", "seq_cst"] = Field(description="LLVM's ordering.")


class OperationSpec(Closed):
    summary: Text
    nvidia: Literal["add", "and", "or", "xor", "min", "max", "exch"] = Field(description="The operation of `atom`.")
    negate: bool = Field(False, description="Whether `atom` takes the operand's negative.")
    amd: Name = Field(description="The builtin, after `__hip_atomic_`.")
    floats: Literal["none", "native", "loop"] = Field(
        description="How NVIDIA does it for float and double: not at all, with `atom`, or in a compare-exchange loop."
    )


class MappingSpec(Closed):
    """How the portable layer's scopes, orders and atomic operations map to each vendor."""

    format: int = Field(ge=1, le=schema.FORMAT)
    scopes: dict[Name, ScopeSpec]
    orders: dict[Name, OrderSpec]
    operations: dict[Name, OperationSpec] = Field(description="Each becomes the function `atomic_<name>`.")


def load(path: Path) -> MappingSpec:
    source = document.read(path)
    table = schema.validate(MappingSpec, source)
    problems = Problems()
    _check_names(problems, source, "scopes", table.scopes, get_args(Scope))
    _check_names(problems, source, "orders", table.orders, get_args(Order))
    problems.raise_any()
    for vendor, widths in (("nvidia", get_args(PtxScope)), ("amd", get_args(AmdScope))):
        widest = 0
        for name in get_args(Scope):
            width = widths.index(getattr(table.scopes[name], vendor))
            if width < widest:
                message = f"{name!r} needs {widths[widest]} or wider, which a narrower scope already has"
                problems.add(source.at("scopes", name, vendor), message)
            widest = max(widest, width)
    for name, order in table.orders.items():
        for access, semantics in order.nvidia.items():
            if semantics not in _PTX_SEMANTICS[access]:
                message = f"PTX has no {semantics} {access}; choose from {', '.join(_PTX_SEMANTICS[access])}"
                problems.add(source.at("orders", name, "nvidia", access), message)
    for name, operation in table.operations.items():
        if operation.floats not in ("none", _PTX_FLOATS.get(operation.nvidia)):
            message = f"'floats' cannot be {operation.floats} for atom.{operation.nvidia}"
            problems.add(source.at("operations", name, "floats"), message)
    problems.raise_any()
    return table


_PTX_SEMANTICS = {
    "load": ("relaxed", "acquire"),
    "store": ("relaxed", "release"),
    "update": ("relaxed", "acquire", "release", "acq_rel"),
    "fence": ("nothing", "acq_rel", "sc"),
}
_PTX_FLOATS = {"add": "native", "exch": "native", "min": "loop", "max": "loop"}


def _check_names(
    problems: Problems, source: document.Document, key: str, given: Mapping[str, object], wanted: tuple[str, ...]
) -> None:
    if strangers := [name for name in given if name not in wanted]:
        for name in strangers:
            problems.add(source.at(key, name, key=True), unknown(key.removesuffix("s"), name, wanted))
    elif absent := [name for name in wanted if name not in given]:
        problems.add(source.at(key, key=True), f"{key!r} lacks {', '.join(absent)}")


def table(catalog: Catalog) -> list[dict[str, object]]:
    """The table and its `source` as variables of a template, if the project has one."""
    if not catalog.portable_files:
        return []
    path, *others = catalog.portable_files
    if others:
        raise InputError.of(f"the portable layer has one table, and {path} is another", Location(str(others[0])))
    return [{"table": load(path), "source": f"portable/{path.name}"}]

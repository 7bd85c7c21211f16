"""A name that a project could use with 0.1.0 stays the project's, although ptxgen now has something of that name."""

import json
from dataclasses import replace

import pytest

from ptxgen import Project, Settings, bundled
from tests import toolchains
from tests.specs import spec

COUNT = """
effect: pure
operands:
  d: out u32 -- The count.
  a: {type} -- The bits.
variants:
  - syntax: popc.b32 d, a
    call: {function}(...)
"""
# Between them, these take every operand type.
BUNDLED = ("ld", "cp.async", "cp.async.bulk", "mbarrier.try_wait", "shfl.sync", "tcgen05.mma.ws", "wgmma.fence")
NAMES = [
    "variables",
    "written",
    "cache_policy",
    "copy_if",
    "copy_bytes",
    "member_mask",
    "tmem_address",
    "tcgen05_swizzle",
    "tcgen05_instruction_descriptor",
]


def project_with(folder, specs, table="", only=()):
    (folder / "specs" / "tables").mkdir(parents=True, exist_ok=True)
    for stem, text in specs.items():
        (folder / "specs" / f"{stem}.yaml").write_text(text)
    if table:
        (folder / "specs" / "tables" / "own.yaml").write_text(f"format: 1\n{table}\n")
    folders = (bundled.SPECS, folder / "specs")
    return Project(Settings(specs=folders, out=folder / "out", instructions=(*specs, *BUNDLED), only=only))


def counts_in(folder, calls):
    """How many `popc` a kernel has that makes these calls, and one that takes a cache policy."""
    source = f"""
    #include <ptxgen/all.cuh>
    using namespace ptxgen;
    __global__ void k(unsigned* p, uint64_t policy) {{
      {"".join(f"p[{n}] = {call}(p[{n}]);" for n, call in enumerate(calls))}
      p[100] = ld_L2_cache_hint(space_global, p + 100, policy);
    }}"""
    done = toolchains.compiler("nvrtc").compile(source, "sm_100a", [f"-I{folder / 'out' / 'include'}"])
    assert done.ptx and not done.log, done.log
    assert "ld.global.L2::cache_hint" in done.ptx
    return done.ptx.count("popc.b32")


@pytest.mark.parametrize("file_name", ["{}", "own_{}"])
def test_an_instruction_or_a_function_keeps_its_name(tmp_path, file_name):
    stems = {name: file_name.format(name) for name in NAMES}
    project = project_with(
        tmp_path, {stem: spec(stem, COUNT.format(type="b32", function=name)) for name, stem in stems.items()}
    )
    project.render()
    assert counts_in(tmp_path, NAMES) == len(NAMES)
    assert "The count." in project.show(stems["cache_policy"])


def test_rendering_another_instruction_leaves_it_alone(tmp_path):
    specs = {name: spec(name, COUNT.format(type="b32", function=name)) for name in NAMES}
    project_with(tmp_path, specs).render()
    project_with(tmp_path, specs, only=("ld", "tcgen05.mma.ws")).render()
    assert counts_in(tmp_path, ["variables", "cache_policy", "tmem_address"]) == 3


@pytest.mark.parametrize(("name", "kind"), [("tmem_address", "bits"), ("copy_if", "integer, cxx: Count")])
def test_a_type_keeps_its_name(tmp_path, name, kind):
    table = f"types: {{{name}: {{bits: 32, kind: {kind}}}}}"
    project_with(tmp_path, {"count": spec("count", COUNT.format(type=name, function="count"))}, table).render()
    assert counts_in(tmp_path, ["count"]) == 1


def test_a_tag_keeps_its_name(tmp_path):
    table = "tags: {cache: {values: {policy: first, other: second}}}"
    count = spec("count", "modifiers: {cache: first second}" + COUNT.format(type="b32", function="count"))
    count += "  - syntax: own.<cache> d, a\n"
    project_with(tmp_path, {"count": count}, table).render()
    assert counts_in(tmp_path, ["count"]) == 1


@pytest.mark.parametrize("family", ["kind", "cta_group"])
@pytest.mark.parametrize("extends", [False, True])
def test_a_tag_family_that_a_descriptor_is_built_on_can_be_replaced(tmp_path, family, extends):
    bundled_tags = Project().catalog.tables.families[family].tags if extends else ()
    values = {tag.name.removeprefix(f"{family}_"): tag.text for tag in bundled_tags} | {"own": f"{family}::own"}
    table = f"tags: {json.dumps({family: {'values': values}})}"
    project = project_with(tmp_path, {"count": spec("count", COUNT.format(type="b32", function="count"))}, table)
    instructions = ("count", "ld", *(["tcgen05.mma"] if extends else []))
    Project(replace(project.settings, instructions=instructions)).render()
    assert counts_in(tmp_path, ["count"]) == 1


def test_a_function_keeps_its_name_when_only_another_instruction_is_rendered(tmp_path):
    own = {"tally": spec("tally", COUNT.format(type="u32", function="matrix_descriptor"))}
    settings = replace(project_with(tmp_path, own).settings, instructions=("tally", "popc"), emit=("cuda",))
    Project(settings).render()
    assert Project(replace(settings, only=("popc",))).render().stale == ()

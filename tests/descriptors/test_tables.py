"""A project's own descriptors and labels: what is rendered and shown, and which mistakes are refused."""

import re
import textwrap

import pytest

from ptxgen import InputError
from tests import specs, toolchains

SHUFFLE = """
effect: collective
operands: {d: out b32, value: b32, lane: u32, segment: segment, members: u32}
variants:
  - syntax: shfl.sync.idx.b32 d, value, lane, segment, members
    call: read_lane(value, lane, segment, members)
"""


def own_project(folder, table):
    (folder / "specs" / "tables").mkdir(parents=True)
    (folder / "specs" / "tables" / "own.yaml").write_text("format: 1\n" + textwrap.dedent(table).lstrip("\n"))
    return specs.project(folder, read_lane=specs.spec("read_lane", SHUFFLE))


def test_the_example_of_the_spec_reference(tmp_path):
    page = (toolchains.ROOT / "docs" / "spec-reference.rst").read_text()
    project = own_project(tmp_path, re.search(r"^   descriptors:\n(?:    .*\n)+", page, re.MULTILINE)[0])
    project.render()
    source = """
    #include <ptxgen/ptx.cuh>
    static_assert(unsigned(ptxgen::segment(31).with_mask(24)) == 0x181f);
    __global__ void kernel(int* p) { *p = ptxgen::read_lane(*p, 1, ptxgen::segment(31), ~0u); }
    """
    done = toolchains.compiler("nvrtc").compile(source, "sm_80", [f"-I{tmp_path / 'out' / 'include'}"])
    assert "shfl.sync.idx.b32" in done.ptx, done.log
    assert "bits   8 to 12" in project.show("segment")
    assert "segment: " in project.show("read_lane").partition("Operand types")[2]
    assert "8 to 12" in (tmp_path / "out" / "docs" / "index" / "operand-types.rst").read_text()
    assert not list((tmp_path / "out").rglob("tcgen05*"))


def test_show_has_the_bundled_fields(project):
    assert re.search(r"version: .*\n +bits +46 to 48\n +values always 1\n", project.show("tcgen05_matrix_descriptor"))
    assert "with kind i8: u8 (0) or s8 (1)" in project.show("tcgen05_instruction_descriptor")
    assert project.show("copy_if") == project.show("zero_if")
    with pytest.raises(InputError, match="did you mean 'tmem_address'"):
        project.show("tmem_adress")


MISTAKES = {
    "{bits: 4..8, doc: x}": "bit 4 belongs to first already",
    "{bits: 30..32, doc: x}": "below bit 32",
    "{bits: 9..8, doc: x}": "expected numbers such as",
    "{bits: 8..9, unit: 3, doc: x}": "the unit must be a power of two",
    "{bits: 8..9, fixed: 4, doc: x}": "4 does not fit in 2 bits",
    "{bits: 8..9, enum: e, values: a=0 b=4, doc: x}": "the code 4 does not fit in 2 bits",
    "{bits: 8..9, enum: e, values: a=0 a=1, doc: x}": "expected each value once",
    "{bits: 8..9, flag: true, doc: x}": "a flag has one bit",
    "{bits: 8, flag: true, address: true, doc: x}": "a field is only one of these",
    "{bits: {first=1: 8}, doc: x}": "need a descriptor with 'checked: true'",
    "{doc: x}": "a field needs 'bits'",
}


@pytest.mark.parametrize("field", MISTAKES)
def test_a_mistake_is_reported_at_its_field(tmp_path, field):
    table = f"""
    descriptors:
      segment:
        summary: A test.
        holds: u32
        fields:
          first: {{bits: 0..4, doc: x}}
          second: {field}
    """
    with pytest.raises(InputError, match=rf"own\.yaml:8:\d+: .*{re.escape(MISTAKES[field])}"):
        own_project(tmp_path, table).render()


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("labels: {u32: {summary: x, holds: u32}}", "'u32' is already the name of a type"),
        ("labels: {class: {summary: x, holds: u32}, segment: {summary: x, holds: u32}}", "'class' cannot be the name"),
        (
            "labels: {segment: {summary: x, holds: u32, opposite: {name: y, summary: x}}}",
            "only a label that holds a pred",
        ),
        ("types: {e: {kind: opaque, bits: 8, held_by: 'a<b>'}}", "'a<b>' is not the name of a C++ struct"),
    ],
)
def test_other_mistakes(tmp_path, table, message):
    with pytest.raises(InputError, match=rf"own\.yaml:2:\d+: .*{re.escape(message)}"):
        own_project(tmp_path, table).render()


def test_prose_stays_text(tmp_path):
    text = r'"*/ #error out {{ 7*7 }} \"quoted\" \\"'
    table = f"""
    descriptors:
      segment: {{summary: {text}, holds: u32, fields: {{first: {{bits: 0..4, doc: {text}}}}}}}
    labels:
      members: {{summary: {text}, holds: u32, deprecated: {{types: i64, say: {text}}}}}
    """
    project = own_project(tmp_path, table)
    path = tmp_path / "specs" / "read_lane.yaml"
    path.write_text(path.read_text().replace("members: u32", "members: members"))
    project.render()
    source = """#include <ptxgen/ptx.cuh>
    __global__ void kernel(int* p) { *p = ptxgen::read_lane(*p, 1, ptxgen::segment(31), 1ull); }"""
    done = toolchains.compiler("nvrtc").compile(source, "sm_80", [f"-I{tmp_path / 'out' / 'include'}"])
    assert done.ptx and '{{ 7*7 }} "quoted"' in done.log, done.log


def test_a_snippet_takes_the_modifiers_of_a_descriptor_from_the_statement_that_uses_it(tmp_path):
    body = """
    effect: memory
    requires: tcgen05
    operands: {d: tmem_address, tile: tcgen05_matrix_descriptor, shape: tcgen05_instruction_descriptor, one: local pred}
    variants:
      - syntax: |
          elect.sync _|one, 0xffffffff;
          @one tcgen05.mma.ws.cta_group::1.kind::tf32 [d], tile, tile, shape, one;
        call: square(d, tile, shape)
    """
    specs.project(tmp_path, square=specs.spec("square", body)).render()
    source = """#include <ptxgen/ptx.cuh>
    using namespace ptxgen;
    using D = tcgen05_instruction_descriptor;
    __global__ void kernel() {
      square(0, 0, D::make<D::ws{WS}, D::m{64}, D::n{64}, D::d::f32, D::a::tf32, D::b::tf32>(kind_tf32, cta_group_1));
    }"""
    right, wrong = (
        toolchains.compiler("nvrtc").compile(source, "sm_100a", [f"-I{tmp_path / 'out' / 'include'}", f"-DWS={ws}"])
        for ws in ("true", "false")
    )
    assert "tcgen05.mma.ws" in right.ptx, right.log
    assert not wrong.ptx and "made for this call's kind" in wrong.log

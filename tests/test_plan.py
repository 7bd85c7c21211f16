"""The register plan, as templates get it in `form.asm`."""

import pytest

from ptxgen import Project
from ptxgen.core.plan import AsmPlan
from tests import specs


@pytest.fixture(scope="module")
def catalog():
    return Project().catalog


def form_of(catalog, stem, id_):
    return next(form for form in catalog.instruction(stem).forms if form.id == id_)


def bound(bindings):
    return [f"{binding.name} {binding.constraint}" for binding in bindings]


def test_a_pure_instruction_binds_its_operands_in_order(catalog):
    asm = form_of(catalog, "bfe", "bfe.s64").asm
    assert asm.text == "bfe.s64 %0, %1, %2, %3;"
    assert (bound(asm.outputs), bound(asm.inputs)) == (["d =l"], ["a l", "pos r", "len r"])
    assert (asm.is_volatile, asm.clobbers) == (False, [])


def test_a_vector_has_a_binding_for_each_register(catalog):
    asm = form_of(catalog, "ldu", "ldu.global.v2.b32").asm
    assert asm.text == "ldu.global.v2.b32 {%0, %1}, [%2];"
    assert [binding.constraint for binding in (*asm.outputs, *asm.inputs)] == ["=r", "=r", "l"]
    assert [binding.name[-3:] for binding in asm.outputs] == ["[0]", "[1]"]


def test_a_predicate_needs_a_temporary_only_in_cxx(catalog):
    form = form_of(catalog, "testp", "testp.finite.f32")
    assert form.asm.text == "{ .reg .pred p_; testp.finite.f32 p_, %1; selp.b32 %0, 1, 0, p_; }"
    direct = AsmPlan(form.statement(), binds_predicates=True)
    assert ["".join(line) for line in direct.spelled("$", direct.numbers())] == ["testp.finite.f32 $0, $1;"]
    assert bound(direct.outputs) == ["p =b"]


def test_a_form_says_what_it_needs_and_what_it_clobbers(catalog):
    form = form_of(catalog, "wgmma_fence", "wgmma.fence.sync.aligned")
    assert form.needs == "sm_90a with PTX 8.0 (CUDA 12.0 or later)"
    assert (form.asm.is_volatile, form.asm.clobbers) == (True, ["memory"])


@pytest.mark.parametrize(
    ("lines", "constraint"),
    [
        ("@p mov.u32 d, a; @!p mov.u32 d, 2;", "=r"),
        ("@p mov.u32 d, 1; @!p mov.u32 d, 2; add.u32 d, d, a;", "=&r"),
        ("@p mov.u32 d, a; @p mov.u32 d, 2;", "+r"),
        ("@p mov.u32 d, a; setp.eq.u32 p, d, 0; @!p mov.u32 d, 2;", "+r"),
    ],
)
def test_an_output_under_both_sides_of_a_guard_is_certain_to_be_written(tmp_path, lines, constraint):
    body = f"""
        effect: pure
        operands: {{d: out u32, a: u32, p: local pred}}
        variants:
          - syntax: "setp.ne.u32 p, a, 0; {lines}"
    """
    (form,) = specs.project(tmp_path, pick=specs.spec("pick", body)).catalog.instruction("pick").forms
    assert bound(form.asm.outputs) == [f"d {constraint}"]

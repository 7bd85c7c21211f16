"""`verify` with a C++ output of the user's own, and the gates that such an output tests."""

import json
from pathlib import Path

import pytest

from ptxgen.outputs import conditions
from tests import toolchains
from tests.commands import edit, ptxgen
from tests.test_outputs import write

HOUSE = Path("templates/house")
FILES = 'files:\n  - {template: header.j2, for: group, path: "acme/{{ group.stem }}.h"}\n'
VERIFY = 'verify: {include: "acme/{{ group.stem }}.h", call: call.j2}\n'
HEADER = """\
#pragma once
#include <acme_config.h>
{% macro bound(bindings) %}
{% for one in bindings %}
{% set element = "[%d]" % one.element if one.length else "" %}
"{{ one.constraint }}"({{ one.operand.name | c_name }}{{ element }}){{ "," if not loop.last }}
{% endfor %}
{% endmacro %}
{% for form in group.forms %}
template <{% for one in form.asm.bindings if one.is_constant %}int {{ one.name | c_name }}, {% endfor %}class = void>
ACME void {{ form.name }}(
{% for one in form.asm.bindings if not one.is_constant %}
  {{ one.c_type }} (&{{ one.name | c_name }}){{ "[%d]" % one.length if one.length }}{{ "," if not loop.last }}
{% endfor %}) {
#if {{ form.gate.condition }}
  asm volatile({{ form.asm.text | c_string }} : {{ bound(form.asm.outputs) }} : {{ bound(form.asm.inputs) }});
#endif
}
{% endfor %}
"""
CALL = """\
{% set names = form.asm.bindings | selectattr("is_constant") | map(attribute="name") | map("c_name") %}
{% set arguments = form.asm.bindings | rejectattr("is_constant") | map(attribute="name") | map("c_name") %}
{{ form.name }}<{{ names | join(", ") }}>({{ arguments | join(", ") }});
"""
CONFIG = """\
#pragma once
#define ACME __device__ __forceinline__
using uint16_t = unsigned short; using uint32_t = unsigned; using uint64_t = unsigned long;
using int16_t = short; using int32_t = int; using int64_t = long;
"""


@pytest.fixture(autouse=True)
def house(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write("ptxgen.toml", 'emit = ["house"]\ninclude-dirs = ["mine"]\n')
    write("mine/acme_config.h", CONFIG)
    write(HOUSE / "output.yaml", FILES + VERIFY)
    write(HOUSE / "header.j2", HEADER)
    write(HOUSE / "call.j2", CALL)


def verify(*arguments):
    tools = ["--ptxas", toolchains.tool("ptxas"), "--nvrtc", toolchains.tool("nvrtc")]
    result = ptxgen("verify", *arguments, "--stage", "wrappers", "--json", *tools)
    report = json.loads(result.stdout)
    assert result.exit_code == bool(report["failures"])
    return report


def test_every_kind_of_operand_is_read_back():
    """Signed values, constants, predicates, vectors, bytes, 128 bits, and addresses that go in and come out."""
    report = verify("bfe", "lop3", "ldmatrix", "mapa", "ldu", "elect.sync", "--sample", "8")
    assert not report["failures"] and report["calls"] > 40
    assert report["calls"] + report["calls_unchecked"] == report["forms"]


@pytest.mark.parametrize(
    ("old", "new", "kind"),
    [
        ("bound(form.asm.inputs)", "bound(form.asm.inputs[:1] + form.asm.inputs[:0:-1])", "wrong PTX"),
        ("#if {{", "#if 0 && {{", "wrong PTX"),
        ("form.asm.text |", "form.asm.text | replace('bfe', 'bfx') |", "does not assemble"),
        ("ACME void", "ACNE void", "does not compile"),
    ],
)
def test_a_fault_of_the_template_is_found(old, new, kind):
    edit(HOUSE / "header.j2", old, new)
    failure = verify("bfe")["failures"][0]
    assert (failure["kind"], failure["form"]) == (kind, "bfe.u32")
    assert failure["where"].startswith("templates/house/output.yaml:3:")


def test_a_header_of_the_host_takes_nvcc():
    write("mine/acme_config.h", "#include <cstdint>\n#define ACME __device__ __forceinline__\n")
    report = verify("bfe")
    assert (report["calls"], report["failures"]) == (4, [])


def test_without_calls_the_headers_are_compiled():
    write(HOUSE / "output.yaml", FILES)
    report = verify("bfe", "lop3")
    assert (report["headers"], report["calls"], report["outputs_without_calls"]) == (2, 0, ["house"])
    edit(HOUSE / "header.j2", "ACME void", "ACNE void")
    assert [failure["message"].split()[0] for failure in verify("bfe")["failures"]] == ["acme/bfe.h"]


def test_a_replaced_template_may_include_a_header_of_the_project():
    write("templates/cuda/banner.j2", "#include <acme_config.h>\n")
    write("ptxgen.toml", 'templates = ["templates"]\n')
    assert "acme_config.h" in verify("fns")["failures"][0]["said"]
    assert not verify("fns", "-I", "mine")["failures"]


@pytest.mark.parametrize(
    ("compiler", "targets"),
    [
        ("nvrtc", "sm_75 sm_90 sm_90a sm_100 sm_100f sm_100a sm_103f sm_103a sm_110a sm_120f sm_121a"),
        ("nvrtc-12.0", "sm_60 sm_70 sm_90 sm_90a"),
    ],
)
def test_the_condition_of_every_gate_holds_exactly_where_the_gate_is_open(project, compiler, targets):
    compiler, tables = toolchains.compiler(compiler), project.catalog.tables
    gates = {gate for instruction in project.instructions() for gate in instruction.gates}
    for target in targets.split():
        source = ""
        for gate in gates:
            is_open = int(gate.allows(target, tables.toolkits[compiler.release]))
            source += (
                f"#if ({conditions.of(gate, tables)}) != {is_open}\n#error {tables.targets.describe(gate)}\n#endif\n"
            )
        done = compiler.compile(source, target)
        assert done.ptx, (target, done.log)

"""Each project of examples/outputs, copied, rendered and built with the tools that it is for."""

import json
import re
import shutil
import sys
from collections import Counter
from pathlib import Path

import pytest

from ptxgen import Project, Settings
from tests import toolchains
from tests.commands import ptxgen, run


def rendered(name, folder, callers=""):
    """`callers` is a template, which gives the file `callers`: code that calls every function of the example."""
    shutil.copytree(toolchains.ROOT / "examples/outputs" / name, folder, dirs_exist_ok=True)
    outputs = list(Settings.find(folder).emit)
    if callers:
        (folder / "templates/test").mkdir()
        (folder / "templates/test/output.yaml").write_text("files: [{template: t.j2, for: project, path: callers}]")
        (folder / "templates/test/t.j2").write_text(callers)
        outputs.append("test")
    result = ptxgen("-C", folder, "render", *(f"--emit={output}" for output in outputs))
    assert result.exit_code == 0, result.output
    return folder


def forms(folder, target=None):
    return list(Project(Settings.find(folder)).forms(target=target))


def assemble(ptx):
    run(toolchains.tool("ptxas"), "-arch=sm_90", ptx, "-o", ptx.with_suffix(".cubin"))


def opcodes_in_asm(ptx):
    return set(re.findall(r"[a-z][\w.:]+", " ".join(re.findall(r"begin inline asm(.*?)// end", ptx, re.DOTALL))))


def constants_passed_to(opcode, ptx):
    """The operands of an instruction, with the number that was moved into each register, or else None."""
    operands = re.search(rf"{re.escape(opcode)} (.*?);", ptx)[1].split(", ")
    moved = dict(re.findall(r"mov\.[bu]32\s+(%\w+), (-?\d+);", ptx))
    return [moved.get(operand) if operand.startswith("%") else operand for operand in operands]


@pytest.fixture(scope="module")
def house(tmp_path_factory):
    return rendered("house", tmp_path_factory.mktemp("house"))


def nvcc(house, source, target, status=0):
    flags = ("-std=c++14", "-Werror=all-warnings", f"-arch={target}", "-Iinclude", "--keep", "-cubin")
    return run(toolchains.tool("nvcc"), *flags, source, cwd=house, status=status)


@pytest.mark.xdist_group("house")
class TestHouseStyle:
    def test_the_headers_are_the_library_s_own(self, house):
        headers = list((house / "include").rglob("*.h"))
        assert house / "include/acme/ptx/generated/mbarrier_arrive_expect_tx.h" in headers
        for text in map(Path.read_text, headers):
            assert text.startswith("// Copyright (c) Acme Corporation\n")
            assert "PTXGEN" not in text and "ptxgen::" not in text
        assert not list(house.rglob("*.cuh")) and list(house.rglob("*.py")) == [house / "docs/conf.py"]

    def test_every_function_gives_the_ptx_of_its_form(self, house):
        tools = ("--ptxas", toolchains.tool("ptxas"), "--nvrtc", toolchains.tool("nvrtc"))
        result = ptxgen("-C", house, "verify", "--stage", "wrappers", "--json", *tools)
        report = json.loads(result.stdout)
        assert result.exit_code == 0 and report["calls"] >= len(forms(house, "sm_90"))

    def test_the_kernel_builds_only_for_a_target_that_has_its_instructions(self, house):
        nvcc(house, "kernel.cu", "sm_90")
        assert constants_passed_to("lop3.b32", (house / "kernel.ptx").read_text())[-1] == str(0x96)
        assert "mbarrier.try_wait.shared::cta.b64 needs sm_90" in nvcc(house, "kernel.cu", "sm_80", status=255)

    def test_a_constant_out_of_range_is_refused(self, house):
        (house / "bad.cu").write_text((house / "kernel.cu").read_text().replace("<0x96>", "<256>"))
        assert "table is out of range" in nvcc(house, "bad.cu", "sm_90", status=1)

    def test_the_page_shows_each_function_once(self, house):
        run(sys.executable, "-m", "sphinx", "-W", "-q", "-b", "text", "docs", "build", cwd=house)
        page = (house / "build/index.txt").read_text()
        shown = Counter(re.findall(r"ACME_DEVICE void (\w+)", page))
        assert set(shown.values()) == {1} and len(shown) == len(forms(house, "sm_90"))
        fragment = (house / "docs/generated/mbarrier_arrive_expect_tx.rst").read_text()
        lines = re.findall(r"// (mbarrier\S+)", fragment)
        assert lines and all(line.startswith("mbarrier.arrive.expect_tx.") for line in lines)


def test_mkdocs_builds_the_reference(tmp_path):
    folder = rendered("mkdocs", tmp_path)
    run(sys.executable, "-m", "mkdocs", "build", "--strict", "--quiet", cwd=folder)
    pages = {page.parent.name: page.read_text() for page in (folder / "site/reference").rglob("index.html")}
    assert pages.keys() == {"reference", "bfe", "lop3", "shfl_sync", "mbarrier_arrive"}
    assert "<td>Extracts a bit field, with sign extension for signed types.</td>" in pages["reference"]
    for form in forms(folder):
        assert f"<td><code>{form.opcode} " in pages[form.instruction.replace(".", "_")]
    # The bar of `d|p` would end the table's cell.
    assert re.search(r"<td><code>lop3.or.b32 d(\||&#124;)p, a, b, c, table, q;?</code></td>\n<td>sm_70", pages["lop3"])


RUST_CALLERS = """\
#![no_std]
#![feature(abi_ptx, asm_experimental_arch)]
pub mod ptx;
{% for instruction in instructions %}{% for form in instruction.forms %}
#[unsafe(no_mangle)]
pub unsafe extern "ptx-kernel" fn call_{{ form.name }}(p: *mut u64) {
    unsafe {
        let result = ptx::{{ form.name }}{{ "::<1>" if form.asm.bindings | selectattr("is_constant") | list }}(
{% for one in form.asm.bindings | selectattr("is_read") %}
            *p.add({{ loop.index * 8 }}).cast(),
{% endfor %}
        );
        *p.cast() = result;
    }
}
{% endfor %}{% endfor %}
"""


def test_rustc_compiles_the_module_and_ptxas_assembles_it(tmp_path):
    folder = rendered("rust", tmp_path, RUST_CALLERS)

    def rustc(source, status=0):
        flags = ("-Ctarget-cpu=sm_90", "-Ctarget-feature=+ptx82", "--edition=2024", "--crate-type=rlib", "-O")
        command = (toolchains.tool("rustc-nvptx"), *flags, "-Dwarnings", "--emit=asm=out.ptx", source)
        return run(*command, cwd=folder, status=status) or (folder / "out.ptx").read_text()

    ptx = rustc("src/lib.rs")
    assemble(folder / "out.ptx")
    assert constants_passed_to("bfe.u32", ptx) == [None, None, "4", "8"]
    assert constants_passed_to("shfl.sync.bfly.b32", ptx) == [None, None, "16", "31", "-1"]

    assert opcodes_in_asm(rustc("src/callers")) >= {form.opcode for form in forms(folder, "sm_90")}
    assemble(folder / "out.ptx")

    (folder / "src/bad.rs").write_text((folder / "src/lib.rs").read_text().replace("<0x96>", "<256>"))
    assert "table is out of range" in rustc("src/bad.rs", status=1)

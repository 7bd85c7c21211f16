"""Using ptxgen in a project of one's own: `init`, the settings, subsets and vendored copies."""

import re
import sys
import textwrap
from pathlib import Path

import pytest

import ptxgen as package
from ptxgen import Project, Settings, bundled
from tests import toolchains
from tests.commands import edit, ptxgen, run


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    (tmp_path / "My Kernels").mkdir()
    monkeypatch.chdir(tmp_path / "My Kernels")


def render(*arguments):
    result = ptxgen("render", *arguments)
    assert result.exit_code == 0, result.output


def headers(folder="generated/include/my_kernels_ptx"):
    return {path.stem for path in Path(folder).glob("*.cuh")} - {"all", "ptx", "matrix_descriptor", "variables"}


def nvrtc(source, *folders, target="sm_90"):
    compiled = toolchains.compiler("nvrtc").compile(source, target, [f"-I{Path(each).resolve()}" for each in folders])
    assert compiled.ptx and not compiled.log.strip(), compiled.log
    return compiled.ptx


def test_a_new_project_renders_verifies_and_compiles():
    project = Project.init(".")
    assert project.render().written and not project.render(check=True).stale
    report = project.verify(ptxas=[toolchains.tool("ptxas")], nvrtc=[toolchains.tool("nvrtc")], targets=["sm_90"])
    assert (report.forms, report.failures) == (5, []) and report.calls
    examples = "".join(each.example for each in project.instructions())
    kernel = "__global__ void k(unsigned* p) { wait_for_go(p); wait_for_go(p + 1); *p = slot(*p); }"
    ptx = nvrtc(f"#include <my_kernels_ptx/ptx.cuh>\n{examples}{kernel}", "generated/include")
    assert ptx.count("ld.acquire.gpu.global.u32") == 2 and "%lanemask_lt" in ptx


def test_the_specs_of_the_tutorial_verify():
    page = (toolchains.ROOT / "docs" / "writing-a-spec.rst").read_text()
    project = Project.init(".", "kernels_ptx")
    for name, text in re.findall(r"^   :caption: (specs/\w+\.yaml).*\n\n((?:   .*\n)+)", page, re.MULTILINE):
        with Path(name).open("a") as spec:
            spec.write(textwrap.dedent(text))
    tools = {"ptxas": [toolchains.tool("ptxas")], "nvrtc": [toolchains.tool("nvrtc")]}
    report = Project(project.settings).verify(["min", "mbarrier_wait"], targets=["sm_75", "sm_90"], **tools)
    assert (report.forms, report.failures) == (5, [])


def test_init_replaces_nothing():
    Path("ptxgen.toml").write_text("# mine\n")
    result = ptxgen("init", ".")
    assert result.exit_code == 2 and "ptxgen.toml:1:1: error: this file exists" in result.stderr
    assert [path.name for path in Path().iterdir()] == ["ptxgen.toml"]
    assert ptxgen("init", "ptxgen.toml").exit_code == ptxgen("init", "x", "--namespace", "class").exit_code == 2


def test_own_specs_with_some_of_the_bundled_ones():
    ptxgen("init", ".")
    render()
    assert headers() == {"lane_rank", "wait_until"}
    render("--bundled", "--instruction", "lane_rank", "--instruction", "vote*")
    assert headers() == {"lane_rank", "vote", "vote_sync"}
    assert "vote" not in ptxgen("list").stdout


def test_flags_come_before_settings_and_settings_are_found_from_below(monkeypatch):
    Path("pyproject.toml").write_text(
        '[tool.ptxgen]\ninstructions = ["bfe", "elect.sync"]\ntargets = [80]\nout = "gen"'
    )
    Path("src").mkdir()
    monkeypatch.chdir("src")
    render()
    assert headers("../gen/include/ptxgen") == {"bfe"}
    stale = ptxgen("render", "--target", "SM_90", "--no-bundled", "--check")
    assert stale.exit_code == 1 and stale.stdout.endswith("run: ptxgen render --no-bundled --target SM_90\n")


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ('out = "x"\nnamspace = "a"', "ptxgen.toml:2:1: error: unknown setting 'namspace'; did you mean 'namespace'?"),
        ('bundled = "yes"', "bundled should be true or false"),
        ("specs = [", "cannot read the settings"),
        ('targets = ["sm_91"]', "unknown target 'sm_91'"),
        ('instructions = ["nothing*"]', "unknown instruction 'nothing*'"),
        ('instructions = ["elect.sync"]\ntargets = ["sm_80"]', "none of the instructions has a form on sm_80"),
        ('include-prefix = "../up"', "must be a relative path"),
        ('only = ["bfe"]\nsingle-header = "my header.cuh"', "without spaces"),
    ],
)
def test_bad_settings_are_explained(settings, message):
    Path("ptxgen.toml").write_text(settings)
    result = ptxgen("render")
    assert result.exit_code == 2 and message in result.stderr
    assert [path.name for path in Path().iterdir()] == ["ptxgen.toml"]


def test_a_target_keeps_only_its_forms():
    render("--instruction", "mbarrier.arrive", "--target", "sm_80")
    text = Path("generated/include/ptxgen/mbarrier_arrive.cuh").read_text()
    assert '"mbarrier.arrive.shared.b64' in text and '"mbarrier.arrive.expect_tx' not in text
    source = "#include <ptxgen/ptx.cuh>\n__global__ void k(unsigned long long* b) { ptxgen::mbarrier_arrive(b); }"
    assert "mbarrier.arrive.shared.b64" in nvrtc(source, "generated/include", target="sm_80")


def test_a_copy_of_the_templates_changes_the_shape_of_a_wrapper():
    Path("mine/cuda").mkdir(parents=True)
    for name in ("wrapper.j2", "branches.j2"):
        Path("mine/cuda", name).write_text((bundled.TEMPLATES / "cuda" / name).read_text())
    edit(Path("mine/cuda/wrapper.j2"), "{{ P }}_DEVICE ", "ACME_API ")
    edit(Path("mine/cuda/branches.j2"), "\nasm{%", "\n__asm__{%")
    render("--only", "bfe", "--emit", "cuda", "--templates", "mine")
    text = Path("generated/include/ptxgen/bfe.cuh").read_text()
    assert "\nACME_API AType bfe(AType a, uint32_t pos, uint32_t len) {\n" in text
    assert '    __asm__("bfe.u32 %0, %1, %2, %3;" : "=r"(d) : ' in text


def test_one_template_can_be_replaced():
    Path("mine/cuda").mkdir(parents=True)
    Path("mine/cuda/umbrella.cuh.j2").write_text("// {{ style.namespace }} has {{ headers | last }}\n")
    render("--only", "bfe", "--templates", "mine")
    assert Path("generated/include/ptxgen/ptx.cuh").read_text().endswith("// ptxgen has bfe.cuh\n")
    assert '"bfe.u32 ' in Path("generated/include/ptxgen/bfe.cuh").read_text()
    edit(Path("mine/cuda/umbrella.cuh.j2"), "style.namespace", "nothing")
    assert (
        "umbrella.cuh.j2:1:1: error: 'nothing' is undefined"
        in ptxgen("render", "--only", "bfe", "--templates", "mine").stderr
    )


@pytest.mark.parametrize("compiler", ["nvrtc", "nvrtc-12.0"])
def test_a_single_header_needs_no_include_path(compiler):
    options = ["--only", "bfe", "--only", "mbarrier.arrive", "--only", "ldmatrix", "--single-header", "one.cuh"]
    render(*options)
    assert [path.name for path in Path().iterdir()] == ["one.cuh"]
    text = Path("one.cuh").read_text()
    assert not re.search(r"^\s*#\s*include", text, re.MULTILINE)
    kernel = """__global__ void k(unsigned long long* b, unsigned* x) {
      *x = ptxgen::bfe(*x, 4, 8);
      ptxgen::mbarrier_arrive(ptxgen::sem_release, ptxgen::scope_cluster, ptxgen::space_shared, b);
    }"""
    compiled = toolchains.compiler(compiler).compile(text + kernel, "sm_90")
    assert "bfe.u32" in compiled.ptx and "mbarrier.arrive.release.cluster" in compiled.ptx, compiled.log
    assert ptxgen("render", *options, "--check").exit_code == 0
    assert ptxgen("render", *options[2:], "--check").exit_code == 1


def test_a_single_header_replaces_no_foreign_file():
    Path("one.cuh").write_text("// mine\n")
    assert ptxgen("render", "--only", "bfe", "--single-header", "one.cuh").exit_code == 2
    assert Path("one.cuh").read_text() == "// mine\n"


def test_two_vendored_copies_and_the_ready_headers_share_a_file():
    source = "#include <ptxgen/mbarrier_arrive.cuh>\n"
    for name, namespace in (("a", "liba::ptx"), ("b", "libb")):
        settings = Settings(
            out=Path(name), only=("mbarrier.arrive",), namespace=namespace, include_prefix=f"lib{name}/ptx"
        )
        Project(settings).render()
        source += f"#include <lib{name}/ptx/ptx.cuh>\n"
    source += "static_assert(LIBA_PTX_HAS_MBARRIER_ARRIVE && LIBB_HAS_MBARRIER_ARRIVE && PTXGEN_HAS_MBARRIER_ARRIVE);\n"
    calls = (
        f"{ns}::mbarrier_arrive({ns}::sem_release, {ns}::scope_cta, {ns}::space_shared, b);"
        for ns in ("liba::ptx", "libb", "ptxgen")
    )
    source += f"__global__ void k(unsigned long long* b) {{ {' '.join(calls)} }}"
    assert nvrtc(source, "a/include", "b/include", toolchains.INCLUDE).count("mbarrier.arrive.release.cta") == 3


def test_asking_for_the_include_folder_imports_no_generator():
    script = (
        "import sys, ptxgen; print(ptxgen.get_include(), *{'jinja2', 'pydantic', 'yaml', 'click'} & set(sys.modules))"
    )
    assert run(sys.executable, "-c", script, cwd=toolchains.ROOT).strip() == str(toolchains.INCLUDE)
    assert all(getattr(package, name).__name__ == name for name in package.__all__)


@pytest.mark.parametrize(
    ("name", "text", "place", "cause"),
    [
        ("ptxgen.toml", 'bundled = true\nout =\xa0"x"\n', "2:6", "at '\\xa0"),
        ("ptxgen.toml", 'bundled = true\rout = "x"\r', "1:15", "at '\\rout"),
        ("ptxgen.toml", "```toml\nbundled = true\n```\n", "1:1", "at '```toml'"),
        ("pyproject.toml", "[tool]\nptxgen = 1\n", "1:1", "should be a table"),
        ("specs/popc.yaml", "```yaml\nformat: 1\n```\n", "1:1", "Markdown fence"),
    ],
)
def test_a_file_that_was_pasted_or_saved_oddly_is_refused_with_the_cause(tmp_path, name, text, place, cause):
    (tmp_path / "specs").mkdir()
    (tmp_path / name).write_bytes(text.encode())
    result = ptxgen("-C", tmp_path, "render", "--specs", "specs")
    assert result.exit_code == 2 and result.stderr.startswith(f"{name}:{place}: error: ") and cause in result.stderr


def test_a_comment_in_latin_1_does_not_hide_the_settings(tmp_path):
    (tmp_path / "pyproject.toml").write_bytes(b'# caf\xe9\n[tool.ptxgen]\nnamespace = "mine"\n')
    assert Settings.find(tmp_path).namespace == "mine"

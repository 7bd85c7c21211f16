"""Outputs of a user's own: their manifests, their files, and the commands that work with them."""

import json
from pathlib import Path

import pytest

from tests import commands
from tests.commands import edit, ptxgen
from tests.specs import POPC
from tests.test_render import CLZ, snapshot

MANIFEST = """\
files:
  - {template: header.j2, for: instruction, path: "acme/{{ instruction.stem }}.h"}
  - {template: list.j2, for: project, path: site/index.md}
"""
HEADER = """\
// Copyright Acme
{% for form in instruction.forms %}
{{ form.opcode }}: {{ form.asm.text }}{% for one in form.asm.outputs + form.asm.inputs %} {{ one.constraint }}({{ one.name }}){% endfor %}

{% endfor %}
"""  # noqa: E501
LIST = "{% for one in instructions %}\n* {{ one.name }}: {{ one.summary }} {{ one.forms | length }}\n{% endfor %}\n"
OUT, HOUSE = Path("generated"), Path("templates/house")


@pytest.fixture(autouse=True)
def house(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PTXGEN_CACHE_DIR", str(tmp_path / ".cache"))
    monkeypatch.delenv("PTXGEN_NO_CACHE", raising=False)
    write("ptxgen.toml", 'specs = ["specs"]\nemit = ["house"]\n')
    write("specs/popc.yaml", POPC)
    write("specs/clz.yaml", CLZ)
    write(HOUSE / "output.yaml", MANIFEST)
    write(HOUSE / "header.j2", HEADER)
    write(HOUSE / "list.j2", LIST)


def write(path, text):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(text)


def render(*flags):
    result = ptxgen("render", *flags)
    assert result.exit_code == 0, result.output
    return {path: content.decode() for path, content in snapshot(OUT).items() if path != ".ptxgen-record"}


def refusal(*flags):
    before, result = snapshot(OUT), ptxgen("render", *flags)
    assert result.exit_code == 2 and snapshot(OUT) == before
    return result.stderr


def only_rule(rule, template="x"):
    write(HOUSE / "output.yaml", f"files:\n  - {{template: list.j2, {rule}}}\n")
    write(HOUSE / "list.j2", template)


def test_the_files_are_what_the_templates_write():
    files = render()
    assert sorted(files) == ["acme/clz.h", "acme/popc.h", "site/index.md"]
    assert files["acme/popc.h"] == (
        "// Copyright Acme\npopc.b32: popc.b32 %0, %1; =r(d) r(a)\npopc.b64: popc.b64 %0, %1; =r(d) l(a)\n"
    )
    assert files["site/index.md"] == "* clz: Counts set bits. 2\n* popc: Counts set bits. 2\n"
    assert ptxgen("render", "--check").exit_code == 0


def test_an_output_that_is_left_out_is_removed():
    def folders(*outputs):
        return {path.partition("/")[0] for path in render(*(f"--emit={name}" for name in outputs))}

    assert folders("cuda", "python", "rst", "house") == {"include", "schema", "python", "docs", "acme", "site"}
    assert folders("rst", "house") == {"docs", "acme", "site"}
    assert folders("cuda") == {"include", "schema"} and not (OUT / ".ptxgen-record").exists()


def test_groups_part_the_forms_and_functions_have_typed_parameters():
    write("ptxgen.toml", 'emit = ["house"]\ninstructions = ["mbarrier.arrive", "bfe"]\n')
    only_rule('for: group, path: "{{ group.stem }}.txt"', "{{ group.forms | map(attribute='id') | lines }}")
    groups = {path: text.split() for path, text in render().items()}
    assert sorted(groups) == [f"{stem}.txt" for stem in ("bfe", "mbarrier_arrive")] + [
        f"mbarrier_arrive_{group}.txt" for group in ("expect_tx", "no_complete")
    ]
    listed = json.loads(ptxgen("list", "--json").stdout)
    assert sorted(form for forms in groups.values() for form in forms) == sorted(form["id"] for form in listed)

    text = "{% for one in function.overloads[0].parameters %}{{ one.name }}:{{ one.types | join('|') }} {% endfor %}"
    only_rule('for: function, if: instruction.name == "bfe", path: "{{ function.name }}"', text)
    assert render() == {"bfe": "a:u32|s32|u64|s64 pos:u32 len:u32 \n"}


def test_each_with_and_banner():
    write(HOUSE / "licence.txt", "// Acme, {{ path }}\n")
    rule = 'for: instruction, each: instruction.forms, path: "{{ item.name }}.h", with: {op: item.opcode | upper}'
    only_rule(f"{rule}, banner: licence.txt", '{{ op }} {% include "header.j2" %}')
    write(HOUSE / "header.j2", "beside")
    files = render()
    assert len(files) == 4 and files["clz_b64.h"] == "// Acme, clz_b64.h\nCLZ.B64 beside\n"


def test_a_bundled_output_takes_a_licence_on_its_first_line():
    write("templates/cuda/banner.j2", "// Copyright Acme\n")
    flags = ["--emit", "cuda", "--templates", "templates"]
    assert {text.partition("\n")[0] for path, text in render(*flags).items() if "include" in path} == {
        "// Copyright Acme"
    }
    Path("specs/clz.yaml").unlink()
    assert not [path for path in render(*flags) if "clz" in path]


def test_pruning_spares_what_someone_wrote():
    write("specs/brev.yaml", POPC.replace("popc", "brev"))
    before = render()
    mine = {"acme/mine.h": "// mine", "acme/copy.h": before["acme/clz.h"], "acme/brev.h": before["acme/brev.h"] + "//"}
    for path, text in mine.items():
        write(OUT / path, text)
    Path("specs/clz.yaml").unlink()
    Path("specs/brev.yaml").unlink()
    assert "left over: generated/acme/clz.h" in ptxgen("render", "--check").stdout
    after = render()
    assert after.items() >= mine.items() and "acme/clz.h" not in after


@pytest.mark.parametrize("was_rendered", [False, True])
def test_a_file_that_someone_wrote_is_not_replaced(was_rendered):
    if was_rendered:
        render()
    write(OUT / "acme/clz.h", "// Copyright Acme\nint mine();\nint yours();\n")
    assert "acme/clz.h:1:1: error: ptxgen did not write this file" in refusal()


def test_an_edit_of_a_rendered_file_is_kept_beside_it():
    before = render()
    write(OUT / "acme/clz.h", edited := before["acme/clz.h"] + "// an edit\n")
    assert ptxgen("render", "--check").stdout.startswith("stale: generated/acme/clz.h\n")
    assert "clz.h.edited:1:1: warning" in ptxgen("render").stderr
    assert render() == before | {"acme/clz.h.edited": edited}
    write(OUT / "acme/clz.h", edited + "// another\n")
    assert "clz.h.edited:1:1: error" in refusal()


def test_a_record_cannot_have_a_file_outside_its_folder_removed():
    write("kept.h", render()["acme/clz.h"])
    edit(OUT / ".ptxgen-record", "acme/clz.h", "../kept.h")
    render()
    assert Path("kept.h").exists()


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ("for: project, path: ../x.h", "2:45: error: the path '../x.h' leaves the output folder"),
        ("for: project, path: a/../../x.h", "leaves the output folder"),
        ("for: project, path: /x.h", "leaves the output folder"),
        ("for: project, path: a/", "names no file"),
        ("for: project, path: '..\\x.h'", "which not every system allows"),
        ("for: project, path: .git/config", "belongs to git"),
        ("for: project, path: .ptxgen-record", "belongs to git or to ptxgen"),
        ("for: instruction, path: x.h", "2:5: error: two files have the path 'x.h'"),
        ("for: project, each: '\"xX\"', path: '{{ item }}.h'", "'X.h', which differs only in case from 'x.h'"),
        ("for: project, each: '[\"a\", \"a/b\"]', path: '{{ item }}'", "'a' is the path of a file, and also"),
        ("for: projet, path: x", "2:30: error: unknown for 'projet'; did you mean 'project'?"),
        ("for: project, pth: x", "unknown key 'pth'; did you mean 'path'?"),
        ("for: project, path: '{{ instruction.stem }}'", "2:45: error: 'instruction' is undefined"),
        ("for: project, path: '{{ x'", "2:45: error: unexpected end of template"),
        ("for: project, path: x, if: project.nme", "2:52: error: the project has no attribute 'nme'"),
        ("for: project, path: x, each: '1'", "2:54: error: 'int' object is not iterable"),
        ("for: project, path: x, banner: lst.j2", "unknown template 'house/lst.j2'; did you mean 'house/list.j2'?"),
        ("for: project, path: x, banner: ../../x.j2", "is outside the templates folder"),
    ],
)
def test_a_mistake_in_a_manifest(rule, message):
    only_rule(rule)
    said = refusal()
    assert said.startswith("templates/house/output.yaml:2:") and message in said and not OUT.exists()


def test_a_link_does_not_lead_out_of_the_folder():
    OUT.mkdir()
    Path("elsewhere").mkdir()
    (OUT / "site").symlink_to("../elsewhere")
    assert "output.yaml:3:5: error: the path 'site/index.md' leaves the output folder through a link" in refusal()
    assert not any(Path("elsewhere").iterdir())


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("{{ instruction.nme }}", "the instruction has no attribute 'nme'"),
        ("{{ instruction.name | rts }}", "No filter named 'rts'"),
        ("{% for %}", "Expected an expression"),
        ("{{ instruction.forms | comment }}", "list"),
        ("{{ instruction.gate }}", "the gate is no text; write one of its attributes: "),
        ('{% include "gone.j2" %}', "no templates folder has 'gone.j2'"),
        ("{{ instruction.__class__.__name__ }}", "is unsafe"),
        ("{{ instruction._workshop.catalog }}", "is unsafe"),
    ],
)
def test_a_mistake_in_a_template(line, message):
    write(HOUSE / "header.j2", f"fine\n{line}\n")
    (said,) = refusal().splitlines()
    assert said.startswith("templates/house/header.j2:2:1: error: ") and message in said


def test_an_unknown_output():
    edit(Path("ptxgen.toml"), "house", "hose")
    assert refusal().startswith("ptxgen.toml:2:1: error: unknown output 'hose'; did you mean 'house'?")


def test_a_manifest_under_another_name():
    (HOUSE / "output.yaml").rename(HOUSE / "output.yml")
    assert "an output of your own needs house/output.yaml" in refusal()


def test_the_cache_follows_every_input():
    """Also the other specs, for a file of one instruction that looks at them."""
    write(HOUSE / "header.j2", LIST)
    render()
    edit(Path("specs/clz.yaml"), "b32 b64", "b32")
    assert set(render().values()) == {"* clz: Counts set bits. 1\n* popc: Counts set bits. 2\n"}
    assert set(render("--instruction", "popc").values()) == {"* popc: Counts set bits. 2\n"}
    edit(HOUSE / "list.j2", "* ", "- ")
    edit(HOUSE / "output.yaml", "site/", "www/")
    assert render()["www/index.md"].startswith("- clz")


@pytest.mark.parametrize("has_headers", [True, False])
def test_only_adds_to_the_lists(has_headers):
    if not has_headers:
        only_rule("for: project, path: index.md", LIST)
    render("--only", "popc")
    render("--only", "clz")
    edit(Path("specs/popc.yaml"), "Counts", "Tallies")
    render("--only", "popc")
    assert ptxgen("render", "--check").exit_code == 0


def test_used_by_reads_no_rendered_file():
    render()
    write("k.cu", "auto n = popc(x);")
    assert sorted(render("--used-by", ".")) == ["acme/popc.h", "site/index.md"]


def test_a_build_learns_of_the_inputs_and_the_headers():
    render("--depfile", "out.d")
    assert f"{(HOUSE / 'output.yaml').resolve()}:" in Path("out.d").read_text().split()
    write(OUT / "acme/mine.h", "")
    assert ptxgen("render", "--list-headers").stdout.split() == ["generated/acme/clz.h", "generated/acme/popc.h"]


def test_lint_passes_over_a_rendered_file():
    only_rule("for: project, path: k.cu", '__device__ void f() { asm("popc.b33 %0, %1;"); }')
    write("mine.cu", render()["k.cu"])
    assert ptxgen("lint", "generated").exit_code == 0 and ptxgen("lint", "mine.cu").exit_code == 1


def test_diff_shows_what_an_edit_of_a_template_does():
    commands.commit_all(Path())
    edit(HOUSE / "header.j2", "{{ form.opcode }}:", "asm {{ form.opcode }}:")
    said = ptxgen("diff", "HEAD").stdout
    assert "It changes acme/clz.h" in said and "+asm clz.b32" in said


def test_diff_across_the_commit_that_adds_an_output():
    commands.commit_all(Path())
    commands.git(Path(), "rm", "-r", "--cached", "templates")
    edit(Path("ptxgen.toml"), '"house"', '"cuda"')
    commands.git(Path(), "commit", "-am", "Without the output")
    edit(Path("ptxgen.toml"), '"cuda"', '"cuda", "house"')
    added = ptxgen("diff", "HEAD")
    assert added.exit_code == 0 and "acme/clz.h" in added.stdout
    edit(Path("ptxgen.toml"), '"cuda", ', "")
    assert ptxgen("diff", "HEAD").exit_code == 1  # the headers of `cuda` are gone


def test_diff_takes_an_edited_summary_for_prose():
    write(HOUSE / "header.j2", "{{ instruction.summary | comment }}\n")
    commands.commit_all(Path())
    for stem in ("popc", "clz"):
        edit(Path(f"specs/{stem}.yaml"), "Counts", "Tallies")
    changes = json.loads(ptxgen("diff", "HEAD", "--format", "json").stdout)["changes"]
    assert [change["kind"] for change in changes] == ["prose", "prose"]


def test_context_prints_what_a_template_gets():
    instruction = json.loads(ptxgen("context", "popc").stdout)["instruction"]
    form = instruction["forms"][1]
    assert (instruction["stem"], form["opcode"], form["asm"]["text"]) == ("popc", "popc.b64", "popc.b64 %0, %1;")
    assert [(one["name"], one["role"], one["type"], one["doc"]) for one in form["operands"]] == [
        ("d", "out", "u32", "The count."),
        ("a", "in", "b64", "The bits."),
    ]
    assert ptxgen("context", "ppc").exit_code == 2

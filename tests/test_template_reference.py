"""The pages on outputs, held against the code, and the filters that keep users' prose text."""

import ast
import html
import inspect
import json
import keyword
import re
import shlex
import textwrap
from pathlib import Path

import markdown
import pytest

from ptxgen.cxx import values
from ptxgen.outputs import context, filters, manifest
from ptxgen.outputs.context import forms, instructions, layouts
from tests import toolchains
from tests.commands import ptxgen, run
from tests.test_outputs import write
from tests.test_verify_outputs import verify

DOCS = toolchains.ROOT / "docs"


def documented():
    """The names in the first column of each table, by the heading above it."""
    _, *parts = re.split(r"^(.+)\n(?:-{4,}|~{4,})\n", (DOCS / "template-reference.rst").read_text(), flags=re.MULTILINE)
    columns = (" ".join(re.findall(r"^(``.*?``)  ", text, re.MULTILINE)) for text in parts[1::2])
    return {title: set(re.findall(r"``(\w+)``", names)) for title, names in zip(parts[::2], columns, strict=True)}


def test_the_reference_has_every_name_of_the_context_and_no_other():
    classes = {
        one
        for module in (context, forms, instructions, layouts)
        for _, one in inspect.getmembers(module, inspect.isclass)
    }
    views = {one for one in classes if one.__module__.startswith(context.__name__)}
    views = {one for one in views if not one.__name__.startswith("_")}
    views -= {forms.View, instructions.Forms, instructions.Instructions}  # two bases, and a list
    views |= {values.Test, values.Watch, values.Shown}
    public = {f"``{view.__name__.lower()}``": set(forms.attributes(view)) for view in views}
    assert {title: names for title, names in documented().items() if title.startswith("``")} == public


def test_the_reference_has_every_key_and_filter():
    def keys(model):
        return {field.alias or name for name, field in model.model_fields.items()}

    assert documented()["Top-level keys"] == keys(manifest.ManifestSpec)
    assert documented()["Keys of an entry"] == keys(manifest.RuleSpec)
    assert documented()["Filters"] == filters.DOCUMENTED.keys()


def test_the_documented_variables_are_defined(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = documented()["Variables"]
    scopes = ("project", "instruction", "group", "function")
    write("templates/x/all.j2", "".join(f"{{{{ '{name} ' if {name} is defined }}}}" for name in names))
    write(
        "templates/x/output.yaml", json.dumps({"files": [{"template": "all.j2", "for": s, "path": s} for s in scopes]})
    )
    assert ptxgen("render", "--emit", "x", "--instruction", "popc").exit_code == 0
    assert [names - set(Path("generated", scope).read_text().split()) for scope in scopes] == [
        {"instruction", "group", "function"},
        {"group", "function"},
        {"function"},
        {"group"},
    ]


def test_no_two_forms_or_groups_of_the_bundled_specs_have_one_name(project):
    every = [context.of_form(project, one, one.instruction.forms[0])["instruction"] for one in project.interfaces()]
    for names in (
        [form.name for instruction in every for form in instruction.forms],
        [group.stem for instruction in every for group in instruction.groups],
    ):
        assert len(set(names)) == len(names)


def test_the_how_to_does_what_it_says(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    page = (DOCS / "own-output.rst").read_text()
    block = r"\n\n((?:   .*\n|\n(?=   ))+)"
    for name, text in re.findall(rf":caption: (ptxgen.toml|templates/house/[\w.]+).*{block}", page):
        write(name, (Path(name).read_text() if Path(name).exists() else "") + textwrap.dedent(text))
    session = textwrap.dedent(re.search(rf"code-block:: console{block}", page)[1])
    steps = re.findall(r"^\$ (.*)\n([^$]*)", session, re.MULTILINE)
    assert len(steps) == 2
    for command, shown in steps:
        program, *arguments = shlex.split(command)
        assert (ptxgen(*arguments).stdout if program == "ptxgen" else run(program, *arguments)) == shown
    report = verify()
    assert (report["calls"], report["failures"]) == (4, [])


PROSE = [
    'a "quote", a \\ and a backslash at the end \\',
    '""" */ ??/',
    "???/",
    "é€😀 \x01 7 {0} %1 $x$",
    "# <b>x</b> &amp; *y* _z_ [a](b) ~~c~~ | d",
    "1. one",
    "- two",
    "!!! note",
    "an odd ` backquote",
]


@pytest.mark.parametrize("text", PROSE)
def test_prose_stays_text_in_python_and_markdown(text):
    assert ast.literal_eval(filters.python_string(text)) == ast.literal_eval(filters.python_docstring(text)) == text
    assert not ast.parse(filters.comment(f"{text}\nraise", "#")).body
    line = filters.markdown(text)
    page = markdown.markdown(f"{line}\n\n| a |\n|---|\n| {line} |", extensions=["extra", "admonition"])
    found = [re.search(rf"<{tag}>([^<]*)</{tag}>", page)[1] for tag in ("p", "td")]
    assert list(map(html.unescape, found)) == [text, text]


def test_code_stays_code_in_a_markdown_table():
    page = markdown.markdown(f"| a |\n|---|\n| {filters.markdown('`a|*b*` or `<c>`')} |", extensions=["extra"])
    assert list(map(html.unescape, re.findall("<code>([^<]*)</code>", page))) == ["a|*b*", "<c>"]


def test_prose_stays_text_in_cxx_and_rust(tmp_path):
    def program(statement, literal):
        return "\n".join(f"{filters.comment(text)}\n{statement % literal(text)}" for text in PROSE)

    source = "#include <cstdio>\nint main() {\n" + program("std::puts(%s);", filters.c_string) + "\n}"
    write(tmp_path / "a.cpp", source)
    run("g++", "-std=c++14", "-Wall", "-Werror", "a.cpp", "-o", "cxx", cwd=tmp_path)  # C++14 has trigraphs
    write(tmp_path / "a.rs", "fn main() {\n" + program('println!("{}", %s);', filters.rust_string) + "\n}")
    run(toolchains.tool("rustc"), "a.rs", "-o", "rust", cwd=tmp_path)
    assert run(tmp_path / "cxx").splitlines() == run(tmp_path / "rust").splitlines() == PROSE


def test_names_are_identifiers_and_no_keywords():
    assert [filters.rust_name(name) for name in ("type", "L1::evict_first", "2d")] == ["type_", "L1_evict_first", "n2d"]
    assert filters.DOCUMENTED["c_name"]("and") == "and_" and not keyword.iskeyword(filters.python_name("from"))

"""Writes docs/rules/ from the docstrings of the rules: python -m tests.lint.pages"""

from ptxgen.lint import rules
from tests.toolchains import ROOT

FOLDER = ROOT / "docs" / "rules"
NOTE = ".. Written from ptxgen/lint/rules/{} by `python -m tests.lint.pages`.\n\n"


def pages():
    found = {
        f"{name}.rst": NOTE.format(f"{name.replace('-', '_')}.py")
        + f"{name}\n{'=' * len(name)}\n\n{rule.explanation}\n"
        for name, rule in rules.ALL.items()
    }
    rows = "".join(
        f"   * - :doc:`{name}`\n     - {rule.explanation.splitlines()[0]}\n" for name, rule in rules.ALL.items()
    )
    found["index.rst"] = (
        f"{NOTE.format('')}Lint rules\n==========\n\n.. list-table::\n   :widths: 30 70\n\n{rows}\n"
        ".. toctree::\n   :hidden:\n   :glob:\n\n   *\n"
    )
    return found


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    for name, text in pages().items():
        (FOLDER / name).write_text(text)

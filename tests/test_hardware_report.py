"""The record of what ran on hardware, its summary, and what the reference pages make of it."""

import json

import pytest
from click.testing import CliRunner

from ptxgen import InputError, Project, Settings
from ptxgen.outputs.rst import hardware
from tests import specs
from tests.gpu import report


def record(instruction, *opcodes, passed=True):
    found = {"test": "t", "passed": passed, "instructions": [instruction], "opcodes": list(opcodes)}
    return found | {"device": "Made-up GPU", "toolkit": "12.0"}


NAMES = (
    "bfe",
    "bfi",
    "bmsk",
    "brev",
    "clz",
    "popc",
    "vote",
    "tcgen05.dealloc",
    "multimem.st",
    "tensormap.cp_fenceproxy",
)
RESULTS = [
    record("bfe", "bfe.u32", "bfe.s64", "popc.b32", "ld.param.u64"),
    record("bfe", "bfe.u32"),
    record("brev", "brev.b32", "brev.b64"),
    record("clz", "clz.b32"),
    record("clz", "clz.b64", passed=False),
]
STAGE = {
    "device": "Made-up GPU",
    "toolkit": "12.0",
    "compared": {"brev": ["brev.b32"], "bfi": ["bfi.b32"], "bmsk": ["bmsk.wrap.b32"]},
    "left_out": {"bfi": {"bfi.b64": "goes wrong as the hazard slip says"}, "bmsk": {"bmsk.clamp.b32": "failed"}},
}


@pytest.fixture(scope="module")
def run():
    return report.recorded(Project(Settings(only=NAMES)), STAGE, RESULTS)[0]


def command(folder, stage, results):
    for name, content in {"run.json": stage, "tests.json": results}.items():
        (folder / name).write_text(content if isinstance(content, str) else json.dumps(content))
    return CliRunner().invoke(
        report.main, [str(folder / "run.json"), str(folder / "tests.json")], catch_exceptions=False
    )


def test_each_instruction_gets_its_status_and_the_reason(run):
    rows = {name: (found.status, found.ran, found.opcodes, found.not_run) for name, found in run.instructions.items()}
    assert rows["bfe"] == ("executed", 2, 4, {"no test": 2})
    assert rows["brev"] == ("executed", 2, 2, {})
    assert rows["bfi"] == ("executed", 1, 2, {"hazard": 1})
    assert rows["bmsk"][:2] == ("failed", 1)
    assert rows["clz"] == ("failed", 1, 2, {"no test": 1})
    assert rows["popc"] == ("assembled only", 0, 2, {"no test": 2})  # it ran, and nothing checked it
    assert rows["vote"] == ("assembled only", 0, 4, {"older GPU": 4})
    assert list(rows["tcgen05.dealloc"][3]) == ["newer GPU"]
    assert next(iter(rows["multimem.st"][3])) == "several GPUs"
    assert list(rows["tensormap.cp_fenceproxy"][3]) == ["newer toolkit"]


def test_the_summary(run):
    page = report.page(run)
    assert "Made-up GPU, as ``sm_90a``. Toolkit: CUDA 12.0. 4 tests passed and 1 failed.\n3 of 10 instructions" in page
    assert "Of the 14 opcodes that one such GPU can run, 7 ran (50.0%)." in page
    assert 'that their specs state,"3"' in page and 'a reference of its own,"4"' in page
    assert 'Need an older GPU,"4"' in page
    failed, assembled = page.split("**Failed** (2):")[1].split("**Assembled only** (5):")
    assert "reference/clz" in failed and "reference/popc" in assembled and "reference/bfe" not in page


def test_the_command_writes_the_record_and_the_summary(run, tmp_path, monkeypatch):
    monkeypatch.setattr(report, "ROOT", tmp_path)
    monkeypatch.setattr(report, "Project", lambda: Project(Settings(only=NAMES)))
    for folder in ("specs", "docs"):
        (tmp_path / folder).mkdir()
    assert command(tmp_path, {"run": STAGE}, RESULTS).exit_code == 0
    assert hardware.Run.model_validate_json((tmp_path / "specs/gpu-run.json").read_text()) == run
    assert "3 of 10 instructions" in (tmp_path / "docs/hardware.rst").read_text()
    listed = (tmp_path / report.LEFT_OUT).read_text().splitlines()
    assert len(listed) == 1 + 7 and "bfi,bfi.b64,it goes wrong as the hazard slip says" in listed


def test_the_summary_and_the_readme_agree_with_the_record():
    run = hardware.Run.model_validate_json((report.ROOT / report.RECORD).read_text())
    assert (report.ROOT / report.SUMMARY).read_text() == report.page(run)
    left_out = [found.not_run.get(reason, 0) for found in run.instructions.values() for reason in ("hazard", "no test")]
    assert len((report.ROOT / report.LEFT_OUT).read_text().splitlines()) == 1 + sum(left_out)
    executed = sum(found.status == "executed" for found in run.instructions.values())
    assert f"{executed} of the {len(run.instructions)} instructions" in (report.ROOT / "README.md").read_text()


def pages(tmp_path, names, record=None):
    """The reference pages of a project with specs of these names, and with this record beside them."""
    body = """
        effect: pure
        operands: {d: out u32, a: u32}
        variants:
          - syntax: NAME.b32 d, a
    """
    project = specs.project(tmp_path, **{name: specs.spec(name, body.replace("NAME", name)) for name in names})
    if record:
        (project.settings.specs[0] / "gpu-run.json").write_text(record)
    project.render()
    return {name: " ".join((tmp_path / "out/docs" / f"{name}.rst").read_text().split()) for name in names}


def test_a_page_has_the_evidence_for_its_instruction(run, tmp_path):
    found = pages(tmp_path, ["bfe", "brev", "clz", "vote", "mine"], report.as_json(run))
    assert "Executed: 2 of its 4 opcodes ran" in found["bfe"] and "No test has them: 2" in found["bfe"]
    assert "Made-up GPU, as ``sm_90a``, with CUDA 12.0" in found["bfe"]
    assert "2 of its 2 opcodes ran" in found["brev"] and "The other opcodes" not in found["brev"]
    assert "For 1 of those, the expected values are the ones that the spec states" in found["brev"]
    assert "A test of this instruction failed" in found["clz"]
    assert "Assembled only" in found["vote"] and "They need an older GPU: 4" in found["vote"]
    assert "On hardware" not in found["mine"]


def test_a_spec_of_your_own_does_not_inherit_the_bundled_evidence(tmp_path):
    assert "On hardware" in (report.ROOT / "generated/docs/brev.rst").read_text()
    assert "On hardware" not in pages(tmp_path, ["brev"])["brev"]


@pytest.mark.parametrize(("content", "cause"), [("{", "Invalid JSON"), ("{}", "device: Field required")])
def test_a_broken_record_is_bad_input(tmp_path, content, cause):
    with pytest.raises(InputError, match=rf"gpu-run\.json.*not a record of a GPU run: {cause}"):
        pages(tmp_path, ["brev"], content)


@pytest.mark.parametrize(
    ("stage", "results", "message"),
    [
        (STAGE, "{", "is not what --gpu-results writes"),
        (STAGE, [{"passed": True}], "records no test that ran on a GPU"),
        (None, RESULTS, "is not the JSON of verify's run on a GPU"),
        (STAGE | {"device": ""}, RESULTS, "its kernels were only built"),
    ],
)
def test_results_of_no_gpu_make_no_page(tmp_path, stage, results, message):
    done = command(tmp_path, {"run": stage}, results)
    assert (done.exit_code, done.stdout) == (2, "")
    assert message in done.stderr

"""The page that says what ran on hardware."""

import json
import re

import pytest
from click.testing import CliRunner

from ptxgen import Project, Settings
from tests.gpu import report


def record(instruction, *opcodes, passed=True):
    found = {"test": "t", "passed": passed, "instructions": [instruction], "opcodes": list(opcodes)}
    return found | {"device": "Made-up GPU", "toolkit": "12.0"}


def test_each_instruction_gets_its_status_and_the_reason():
    names = ("bfe", "brev", "clz", "popc", "vote", "tcgen05.dealloc", "multimem.st", "tensormap.cp_fenceproxy")
    records = [
        record("bfe", "bfe.u32", "bfe.s64", "popc.b32", "ld.param.u64"),
        record("bfe", "bfe.u32"),
        record("brev", "brev.b32", "brev.b64"),
        record("clz", "clz.b32"),
        record("clz", "clz.b64", passed=False),
    ]
    page = report.page(Project(Settings(only=names)), records)
    rows = {name: cells for name, *cells in re.findall(r"reference/(\w+)`\n +- (.*)\n +- (.*)\n +- ?(.*)", page)}
    assert rows["bfe"] == ["executed", "2 of 4", "no test: 2"]
    assert rows["brev"] == ["executed", "2 of 2", ""]
    assert rows["clz"] == ["**failed**", "1 of 2", "no test: 1"]
    assert rows["popc"] == ["assembled only", "0 of 2", "no test: 2"]  # it ran, and nothing checked it
    assert rows["vote"] == ["assembled only", "0 of 4", "older GPU: 4"]
    assert rows["tcgen05_dealloc"][2].startswith("newer GPU")
    assert rows["multimem_st"][2].startswith("several GPUs")
    assert rows["tensormap_cp_fenceproxy"][2].startswith("newer toolkit")
    assert "Made-up GPU, as ``sm_90a``. Toolkit: CUDA 12.0. 4 tests passed and 1 failed.\n2 of 8 instructions" in page
    assert "Of the 10 opcodes that one such GPU can run, 5 ran." in page


@pytest.mark.parametrize(
    ("content", "message"),
    [("{", "is not what --gpu-results writes"), (json.dumps([{"passed": True}]), "records no test that ran on a GPU")],
)
def test_results_of_no_gpu_make_no_page(content, message):
    done = CliRunner().invoke(report.main, ["-"], input=content, catch_exceptions=False)
    assert (done.exit_code, done.stdout) == (2, "")
    assert message in done.stderr

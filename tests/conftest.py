import json
from pathlib import Path

import pytest

from ptxgen import Project

_executed = []


def pytest_addoption(parser):
    parser.addoption("--thorough", action="store_true", help="compile every call on every compiler, not samples")
    parser.addoption("--rehearse", action="store_true", help="without a GPU, take GPU tests up to their first launch")
    parser.addoption("--checked", action="store_true", help="build the C++ of GPU tests with -DPTXGEN_CHECKED")
    parser.addoption("--cubins", type=Path, metavar="DIR", help="keep and reuse cubins that need other compilers here")
    parser.addoption("--gpu-results", type=Path, metavar="FILE", help="write what the GPU tests executed, as JSON")


@pytest.fixture(scope="session", autouse=True)
def _cache_of_this_run(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PTXGEN_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def project():
    """The bundled specs."""
    return Project()


def pytest_runtest_logreport(report):
    if report.when == "call" and (executed := dict(report.user_properties).get("executed")) and not report.skipped:
        _executed.append({"test": report.nodeid, "passed": report.passed, **executed})


def pytest_sessionfinish(session):
    if (path := session.config.getoption("--gpu-results")) and not hasattr(session.config, "workerinput"):
        path.write_text(json.dumps(sorted(_executed, key=lambda each: each["test"])))

"""The mapping table: its errors, and when and how it is rendered."""

import pytest

from ptxgen import Project, bundled
from ptxgen.errors import InputError
from ptxgen.outputs import tree
from ptxgen.outputs.cuda import portable
from ptxgen.outputs.holdings import Holdings, Needs
from ptxgen.outputs.jobs import RenderProject, Request
from ptxgen.settings import Settings
from tests.portable import builds

TABLE = (bundled.SPECS / "portable/mapping.yaml").read_text()


def edited(folder, old, new):
    assert old in TABLE
    (path := folder / "portable/mapping.yaml").parent.mkdir()
    path.write_text(TABLE.replace(old, new, 1))
    return path


def rendered(project, with_portable=True):
    """The files for the whole project, of an output that holds no instruction."""
    holdings, needs = Holdings(project, (), ()), Needs((), with_portable, ())
    rules = [number for number, rule in enumerate(project.manifest("cuda").rules) if rule.scope == "project"]
    jobs = (RenderProject("cuda", number, Request(("cuda",)), needs) for number in rules)
    return {file.path: file for job in jobs for file in job.run(project, holdings).files}


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("amd: wavefront", "amd: wavefont", "did you mean 'wavefront'?"),
        ("before_sm_90:", "before_sm90:", "unknown key 'before_sm90'; did you mean 'before_sm_90'?"),
        ("  device:", "  devise:", "unknown scope 'devise'; did you mean 'device'?"),
        ("nvidia: gpu,", "nvidia: cta,", "'device' needs cluster or wider"),
        ("{store: release,", "{store: acquire,", "PTX has no acquire store"),
        ("{store: release,", "{stor: release,", "did you mean 'store'?"),
        ("{store: release,", "{store: releese,", "did you mean 'release'?"),
        ("fetch_min, floats: loop", "fetch_min, floats: native", "'floats' cannot be native for atom.min"),
        ("amd: fetch_or, ", "", "the key 'amd' is missing"),
    ],
)
def test_errors_have_their_line(tmp_path, old, new, message):
    with pytest.raises(InputError) as caught:
        portable.load(path := edited(tmp_path, old, new))
    (problem,) = caught.value.problems
    assert message in problem.message
    assert (problem.where.path, problem.where.line) == (str(path), TABLE[: TABLE.index(old)].count("\n") + 1)


def test_a_missing_scope(tmp_path):
    with pytest.raises(InputError, match="'scopes' lacks warp"):
        portable.load(edited(tmp_path, "  warp:", "  # warp:"))


def test_a_second_table(tmp_path):
    edited(tmp_path, "", "")
    with pytest.raises(InputError, match="has one table"):
        rendered(Project(Settings(specs=(bundled.SPECS, tmp_path))))


def test_needs_the_table_and_every_instruction(project, tmp_path):
    assert "mapping" not in project.catalog.stems and set(project.catalog.stems) >= portable.INSTRUCTIONS
    assert {"include/ptxgen/portable.cuh", "include/ptxgen/compat/cub.cuh"} <= set(rendered(project))
    without_atom = Project(Settings(instructions=tuple(portable.INSTRUCTIONS - {"atom", "ld", "st"}), emit=("cuda",)))
    assert not [file.path for file in without_atom.files() if "portable" in file.path]
    assert not [path for path in rendered(Project(Settings(specs=(tmp_path,)))) if "portable" in path]


def test_a_renamed_copy_follows_its_table_and_lives_beside_the_bundled_one(tmp_path):
    edited(tmp_path, "amd: wavefront", "amd: workgroup")
    project = Project(Settings(specs=(tmp_path,), namespace="acme::gpu", include_prefix="acme/gpu"))
    files = rendered(project)
    assert not any(b"PTXGEN" in file.content or b"ptxgen::" in file.content for file in files.values())
    tree.synchronise(out := tmp_path / "out", list(files.values()), [], check=False)
    body = """#include <acme/gpu/compat/cub.cuh>
    namespace own = acme::gpu::portable;
    KERNEL k() { fence(order::acquire, scope::warp); own::fence(own::order::release, own::scope::warp); }"""
    ir = builds.llvm_ir(builds.source(body), "clang++-22", "gfx90a", f"-I{out}/include")
    assert 'syncscope("wavefront") acquire' in ir and 'syncscope("workgroup") release' in ir

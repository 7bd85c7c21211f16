"""A project that overrides templates with its copies from 0.1.0 still renders headers that work."""

import re
import shutil

import pytest

from ptxgen import Project, Settings, bundled
from ptxgen.emit import portable
from tests import toolchains

RELEASED = toolchains.ROOT / "tests" / "released" / "templates"
NAMES = sorted(path.relative_to(RELEASED).as_posix() for path in RELEASED.rglob("*.j2"))
CHANGED = [name for name in NAMES if (RELEASED / name).read_bytes() != (bundled.TEMPLATES / name).read_bytes()]

# Tags, a literal beside a wider value, vectors, a body that functions share, and stand-ins inside and behind ptx.cuh.
INSTRUCTIONS = ("fence", "rem", "ldmatrix", "cp.async.bulk.prefetch.tensor", "tcgen05.wait")
CALLS = """
#include <ptxgen/ptx.cuh>
using namespace ptxgen;
__global__ void k(uint64_t* wide, unsigned* out, const void* map) {
  __shared__ unsigned short tile[256];
  unsigned fragment[2];
  fence(sem_acq_rel, scope_gpu);
  wide[0] = rem(wide[1], 7);
  ldmatrix_m8n8(space_shared, fragment, tile);
  out[0] = fragment[0] ^ fragment[1];
  cp_async_bulk_prefetch_tensor_L2(space_global, map, {1, 2});
}
"""
OPCODES = [
    "fence.acq_rel.gpu",
    "rem.u64",
    "ldmatrix.sync.aligned.m8n8.x2.shared.b16",
    "cp.async.bulk.prefetch.tensor.2d.L2.global.tile",
]
LACKING = "#include <ptxgen/ptx.cuh>\n__global__ void k() { ptxgen::tcgen05_wait_ld(); }"


def overriding(folder, names, instructions=()):
    """A project with these templates of 0.1.0."""
    for name in names:
        (folder / "templates" / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(RELEASED / name, folder / "templates" / name)
    return Project(Settings(out=folder / "out", instructions=instructions, templates=(folder / "templates",)))


def render(folder, names, instructions=INSTRUCTIONS):
    """Returns the compiler's option for the result."""
    overriding(folder, names, instructions).render()
    return f"-I{folder / 'out' / 'include'}"


def compiled(source, *options, compiler="nvrtc"):
    done = toolchains.compiler(compiler).compile(source, "sm_90a", list(options))
    assert done.ptx and not done.log, done.log
    return done.ptx


def check_calls(include, compiler="nvrtc"):
    ptx = compiled(CALLS, include, compiler=compiler)
    assert [opcode for opcode in OPCODES if opcode not in ptx] == []
    assert re.search(r"mov\.u64\s+%rd\d+, 7;", ptx)


def test_every_released_path_is_still_a_template():
    assert len(NAMES) == 37
    assert [name for name in NAMES if not (bundled.TEMPLATES / name).is_file()] == []


@pytest.mark.parametrize("name", [name for name in CHANGED if name.startswith("cuda/")])
def test_one_old_template_beside_the_new_ones(tmp_path, name):
    include = render(tmp_path, [name])
    check_calls(include)
    refused = toolchains.compiler("nvrtc").compile(LACKING, "sm_90a", [include, "-DPTXGEN_EAGER_GATES"])
    assert not refused.ptx and "tcgen05.wait needs sm_100" in refused.log


def test_all_old_templates_together(tmp_path):
    include = render(tmp_path, NAMES)
    check_calls(include)
    check_calls(include, "nvrtc-12.0")
    assert "tcgen05.wait needs sm_100" in compiled(LACKING, include)


def test_the_old_matrix_descriptor_is_an_operand_of_wgmma(tmp_path):
    include = render(tmp_path, ["cuda/matrix_descriptor.cuh.j2"], ("wgmma.mma_async",))
    source = """
    #include <ptxgen/matrix_descriptor.cuh>
    #include <ptxgen/wgmma_mma_async/wgmma_mma_async_f32_f16_f16.cuh>
    using namespace ptxgen;
    __global__ void k(float (*d)[4]) {
      __shared__ short tile[512];
      auto descriptor = matrix_descriptor::k_major<swizzle::bytes128>(to_shared(tile));
      wgmma_mma_async_f32_f16_f16(*d, descriptor, descriptor.advanced(32), true);
    }"""
    assert "wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16" in compiled(source, include)


@pytest.mark.parametrize("name", [name for name in CHANGED if name.startswith("portable/")])
def test_one_old_template_of_the_portable_layer(tmp_path, name):
    """Only that layer is rendered, over a copy of the other headers."""
    large = shutil.ignore_patterns("guarded", "generic", "literal", "wgmma_*")
    shutil.copytree(toolchains.INCLUDE, tmp_path / "include", ignore=large)
    project = overriding(tmp_path, [name])
    for file in portable.files(project.catalog, portable.INSTRUCTIONS, project.renderer):
        if file.path.startswith("include/"):
            (tmp_path / file.path).write_bytes(file.content)
    source = """
    #include <ptxgen/portable.cuh>
    using namespace ptxgen::portable;
    __global__ void k(unsigned* p, grid_barrier barrier) {
      barrier.sync();
      p[1] = atomic_fetch_add(p, lane_id(), order::relaxed, scope::device);
    }"""
    assert re.search(r"atom\S*\.add\.u32", compiled(source, f"-I{tmp_path / 'include'}"))

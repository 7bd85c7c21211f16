"""Special registers, against the shape of the launch and the driver's description of the GPU."""

import numpy as np
import pytest
from cuda.bindings import driver

from tests.gpu import device

pytestmark = pytest.mark.executes("get_sreg")


def read(gpu, names, attribute="", body="", **launch):
    """Each register's values, with a row for each block and a column for each thread."""
    reads = "\n".join(f"mine[{n}] = ptxgen::get_sreg_{name}();" for n, name in enumerate(names))
    module = gpu.compile(f"""
        #include <ptxgen/get_sreg.cuh>
        extern "C" __global__ void {attribute} run(unsigned long long (*out)[{len(names)}]) {{
          const int block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
          auto* mine = out[((block * blockDim.z + threadIdx.z) * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x];
          {body}
          {reads}
        }}""")
    out = np.zeros((np.prod(launch["grid"]), np.prod(launch["block"]), len(names)), np.uint64)
    module.launch("run", out, **launch)
    return dict(zip(names, np.moveaxis(out, 2, 0), strict=True))


def places(shape):
    """The x, y and z of each point, with x running fastest."""
    return np.indices(shape[::-1]).reshape(3, -1)[::-1]


def expect(got, expected):
    assert [name for name, values in expected.items() if not (got[name] == values).all()] == []


@pytest.mark.parametrize("cluster", [None, (2, 1, 3)])
def test_geometry(gpu, cluster):
    grid, block, size = (4, 5, 6), (7, 3, 2), cluster or (1, 1, 1)
    expected = {"is_explicit_cluster": bool(cluster), "cluster_nctarank": np.prod(size)}
    for n, axis in enumerate("xyz"):
        own = places(grid)[n, :, None]
        expected |= {f"tid_{axis}": places(block)[n], f"ntid_{axis}": block[n]}
        expected |= {f"ctaid_{axis}": own, f"nctaid_{axis}": grid[n]}
        expected |= {f"clusterid_{axis}": own // size[n], f"nclusterid_{axis}": grid[n] // size[n]}
        expected |= {f"cluster_ctaid_{axis}": own % size[n], f"cluster_nctaid_{axis}": size[n]}
    expected["cluster_ctarank"] = np.ravel_multi_index(places(grid)[::-1], size[::-1], "wrap")[:, None]
    lane = np.arange(np.prod(block)) % 32
    comparisons = {"eq": np.equal, "le": np.less_equal, "lt": np.less, "ge": np.greater_equal, "gt": np.greater}
    expected["laneid"] = lane
    for name, compare in comparisons.items():
        expected[f"lanemask_{name}"] = compare(np.arange(32), lane[:, None]) @ (1 << np.arange(32))
    attribute = f"__cluster_dims__{cluster}" if cluster else ""
    expect(read(gpu, list(expected), attribute, grid=grid, block=block), expected)


def test_resources(gpu):
    names = ["smid", "nsmid", "warpid", "nwarpid", "gridid", "current_graph_exec"]
    names += [f"{part}_smem_size" for part in ("dynamic", "total", "aggr")]
    body = "__shared__ volatile int fixed[256]; fixed[threadIdx.x] = 0;"
    got = read(gpu, names, body=body, grid=2048, block=64, shared=2048)
    later = read(gpu, ["gridid"], grid=1, block=1)

    def attribute(name):
        return device.call(
            driver.cuDeviceGetAttribute(getattr(driver.CUdevice_attribute, f"CU_DEVICE_ATTRIBUTE_{name}"), 0)
        )

    assert len(np.unique(got["smid"])) == attribute("MULTIPROCESSOR_COUNT")
    assert (got["smid"] < got["nsmid"]).all()
    assert (got["warpid"] < got["nwarpid"]).all()
    assert (got["warpid"][:, 0] != got["warpid"][:, 32]).all()
    assert len(np.unique(got["gridid"])) == 1
    assert later["gridid"].item() > got["gridid"].max()
    expected = {"dynamic_smem_size": 2048, "total_smem_size": 3072, "current_graph_exec": 0}
    expected["aggr_smem_size"] = 3072 + attribute("RESERVED_SHARED_MEMORY_PER_BLOCK")
    expected["nwarpid"] = attribute("MAX_THREADS_PER_MULTIPROCESSOR") // 32
    assert {name: np.unique(got[name]).item() for name in expected} == expected


@pytest.mark.parametrize(
    ("whole", "low", "high"), [("clock64", "clock", "clock_hi"), ("globaltimer", "globaltimer_lo", "globaltimer_hi")]
)
def test_clocks_are_read_afresh_and_their_halves_agree(gpu, whole, low, high):
    module = gpu.compile(f"""
        #include <ptxgen/get_sreg.cuh>
        using namespace ptxgen;
        extern "C" __global__ void run(unsigned long long* out) {{
          out[0] = get_sreg_{whole}();
          out[1] = get_sreg_{low}();
          out[2] = get_sreg_{high}();
          for (int tries = 0; tries < 1 << 24 && get_sreg_{whole}() == out[0]; ++tries) {{}}
          out[3] = get_sreg_{whole}();
        }}""")
    out = np.zeros(4, np.uint64)
    module.launch("run", out, block=1)
    before, lower, upper, after = out.tolist()
    assert before < after
    assert (lower - before) % 2**32 <= after - before
    assert before >> 32 <= upper <= after >> 32

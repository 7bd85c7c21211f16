"""Mistakes in how instructions work together. Each file of `protocol/` has one, and is also tried mended."""

from pathlib import Path

import pytest

FOLDER = Path(__file__).parent / "protocol"
# For each file: the rule, a line that it must point to, and the replacements that mend the file.
CASES = {
    "addc_without_producer.cu": ("carry-without-producer", "ptxgen::addc(", {"words[2] =": "ptxgen::add_cc(1u, 2u);"}),
    "refill_without_proxy_fence.cu": (
        "missing-proxy-fence",
        "cp_async_bulk(",
        {"__syncthreads();": "fence_proxy_async(); __syncthreads();"},
    ),
    "remote_barrier_local_arrive.cu": ("remote-address", "mapa(&gate", {"ptxgen::mapa(&gate, other)": "&gate"}),
    "restrict_load_above_wait.cu": ("restrict-load-after-wait", "griddepcontrol_wait", {"__restrict__": ""}),
    "tensor_map_by_value.cu": ("local-address", "&map", {"const CUtensorMap": "const __grid_constant__ CUtensorMap"}),
}
IN_ASM = {
    "carry-without-producer": """
        __global__ void f(unsigned* p) { asm volatile("addc.u32 %0, %0, 0;" : "+r"(p[0])); }""",
    "missing-proxy-fence": """
        __global__ void f(float* to) {
          __shared__ float tile[32];
          tile[threadIdx.x] = 1;
          __syncthreads();
          unsigned from = static_cast<unsigned>(__cvta_generic_to_shared(tile));
          asm volatile("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], 128;" :: "l"(to), "r"(from) : "memory");
        }""",
    "remote-address": """
        __device__ void f(unsigned own, unsigned rank) {
          unsigned other;
          asm("mapa.shared::cluster.u32 %0, %1, %2;" : "=r"(other) : "r"(own), "r"(rank));
          asm volatile("mbarrier.arrive.shared.b64 _, [%0];" :: "r"(other) : "memory");
        }""",
    "restrict-load-after-wait": """
        __global__ void f(const float* __restrict__ from, float* to) {
          asm volatile("griddepcontrol.wait;" ::: "memory");
          *to = *from;
        }""",
    "local-address": """
        __global__ void f(CUtensorMap map) {
          auto address = reinterpret_cast<uint64_t>(&map);
          asm volatile("cp.async.bulk.prefetch.tensor.1d.L2.global [%0, {%1}];" :: "l"(address), "r"(0));
        }""",
}


@pytest.mark.parametrize("path", sorted(FOLDER.iterdir()), ids=lambda path: path.name)
def test_the_mistake_is_found_in_wrapper_calls(lint, path):
    rule, culprit, mends = CASES[path.name]
    text = path.read_text()
    (finding,) = lint(text).findings
    assert finding.rule == rule and culprit in finding.source_line
    for old, new in mends.items():
        text = text.replace(old, new)
    assert lint(text).findings == []


@pytest.mark.parametrize("rule", IN_ASM)
def test_the_mistake_is_found_in_asm(lint, rule):
    assert [finding.rule for finding in lint(IN_ASM[rule]).findings] == [rule]


def test_functions_of_the_same_name_in_other_namespaces_are_no_wrappers(lint):
    assert lint("// ptxgen\n__global__ void f(unsigned* p) { *p = mine::addc(1, 2) + addc(3, 4); }").findings == []

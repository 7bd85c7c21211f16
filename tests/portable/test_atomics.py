"""Every operation, type, order and scope, read back from the PTX and from the AMD LLVM IR.

The expectations are written here from the PTX memory model and LLVM's reference, not taken from the mapping table.
"""

import itertools
import re

import pytest

from ptxgen.verify import readback
from tests import toolchains
from tests.portable import builds

TYPES = {"s32": "int", "u32": "unsigned", "s64": "long long", "u64": "unsigned long", "f32": "float", "f64": "double"}
ORDERS = ["relaxed", "acquire", "release", "acq_rel", "seq_cst"]
LOADS, STORES = ["relaxed", "acquire", "seq_cst"], ["relaxed", "release", "seq_cst"]
PTX_SCOPES = {"thread": "cta", "warp": "cta", "block": "cta", "cluster": "cluster", "device": "gpu", "system": "sys"}
AMD_SCOPES = dict(zip(PTX_SCOPES, ["singlethread", "wavefront", "workgroup", "agent", "agent", ""], strict=True))
BITWISE = ["fetch_and", "fetch_or", "fetch_xor"]
EXCHANGES = ["compare_exchange_strong", "compare_exchange_weak"]
OPERATIONS = ["load", "store", "exchange", "fetch_add", "fetch_sub", "fetch_min", "fetch_max", *BITWISE, *EXCHANGES]
KERNELS = [(op, type_) for op in OPERATIONS for type_ in TYPES if not (op in BITWISE and type_[0] == "f")]
KERNELS += [("fence", "u32")]

# A compare-exchange's success and failure orders, where together they need more than the first alone.
RAISED = {("relaxed", "acquire"): "acquire", ("release", "acquire"): "acq_rel"} | {
    (order, "seq_cst"): "seq_cst" for order in ORDERS
}


def cases(operation):
    """(order, failure order, scope), in the order of the kernel's calls."""
    orders = {"load": LOADS, "store": STORES}.get(operation, ORDERS)
    return list(itertools.product(orders, LOADS if operation in EXCHANGES else [None], PTX_SCOPES))


def sampled(operation, type_, thorough):
    """All cases, except that without --thorough each type takes a sixth of a compare-exchange's."""
    every = cases(operation)
    if thorough or operation not in EXCHANGES:
        return every
    return [case for n, case in enumerate(every) if (n + n // 6) % 6 == list(TYPES).index(type_)]


def call(operation, order, failure, scope):
    tags = f"order::{order}, scope::{scope}"
    if operation in EXCHANGES:
        return f"v += atomic_{operation}(p, e, v, order::{order}, order::{failure}, scope::{scope})"
    special = {"fence": f"fence({tags}); *(volatile u32*)p = v", "load": f"v += atomic_load(p, {tags})"}
    special["store"] = f"atomic_store(p, v, {tags})"
    return special.get(operation, f"v = atomic_{operation}(p, v, {tags})")


def program(kernels):
    text = ""
    for (operation, type_), chosen in kernels.items():
        name, calls = TYPES[type_], "".join(f"  {call(operation, *case)};\n" for case in chosen)
        text += f"KERNEL {operation}_{type_}({name}* p, {name} v, {name} e, {name}* out) {{\n{calls}"
        text += "  out[0] = v; out[1] = e;\n}\n"
    return builds.source(text, "portable/atomic.cuh")


@pytest.fixture
def kernels(request):
    return {kernel: sampled(*kernel, request.config.getoption("--thorough")) for kernel in KERNELS}


def expected_ptx(operation, type_, order, failure, scope):
    order, scope, bits = RAISED.get((order, failure), order), PTX_SCOPES[scope], type_[1:]
    if operation == "fence":
        return [] if order == "relaxed" else [f"fence.{'sc' if order == 'seq_cst' else 'acq_rel'}.{scope}"]
    before = [f"fence.sc.{scope}"] if order == "seq_cst" else []
    if operation == "store":
        return [*before, f"st.{order.replace('seq_cst', 'relaxed')}.{scope}.b{bits}"]
    prefix = f"{order.replace('seq_cst', 'acquire')}.{scope}"
    if operation == "load":
        return [*before, f"ld.{prefix}.b{bits}"]
    name = operation.removeprefix("fetch_")
    if name in ("min", "max") and type_[0] == "f":
        return [*before, f"ld.relaxed.{scope}.b{bits}", f"atom.{prefix}.cas.b{bits}"]
    add = f"add.{type_.replace('s', 'u')}"
    suffixes = {"add": add, "sub": add, "min": f"min.{type_}", "max": f"max.{type_}", "exchange": f"exch.b{bits}"}
    suffix = suffixes.get(name, f"{'cas' if failure else name}.b{bits}")
    if bits == "64" and name in ("min", "max", "and", "or", "xor"):  # these test for global memory first
        return [*before, f"atom.{prefix}.global.{suffix}"]
    return [*before, f"atom.{prefix}.{suffix}"]


def scoped_opcodes(statements):
    opcodes = (statement.split()[0] for statement in statements if statement)
    return [opcode for opcode in opcodes if re.search(r"^(atom|red|fence|membar)|\.(cta|cluster|gpu|sys)\b", opcode)]


@pytest.mark.parametrize("compiler", ["nvrtc", "nvcc", "clang++-19", "clang++-22"])
def test_ptx(compiler, kernels, request):
    if compiler != "nvrtc" and not request.config.getoption("--thorough"):
        kernels = {kernel: chosen[n % 7 :: 7] for n, (kernel, chosen) in enumerate(kernels.items())}
    ptx = builds.ptx(program(kernels), compiler)
    found = readback.kernels(ptx)
    for (operation, type_), chosen in kernels.items():
        expected = [opcode for case in chosen for opcode in expected_ptx(operation, type_, *case)]
        opcodes = scoped_opcodes(found[f"{operation}_{type_}"])
        if any(".global." in opcode for opcode in expected):  # clang keeps the loop for other memory, tested below
            opcodes = [opcode for opcode in opcodes if not opcode.endswith(".cas.b64") and not opcode.startswith("ld.")]
        assert opcodes == expected, (operation, type_)
    assert (outcome := toolchains.ptxas().assemble(ptx, "sm_90")).ok, outcome


@pytest.mark.parametrize(("target", "loops"), [("sm_80", False), ("sm_90", True), ("sm_100", True), ("sm_120", True)])
def test_what_ptxas_breaks_in_another_blocks_shared_memory_is_a_loop_there(target, loops):
    kernels = "".join(
        f"KERNEL {name}(u64** p) {{ atomic_fetch_{name}(*p, 5, order::release, scope::device); }}"
        for name in ("min", "max", "and", "or", "xor")
    ).replace("KERNEL ", "KERNEL k_")
    for name, statements in readback.kernels(builds.ptx(builds.source(kernels), "nvrtc", target)).items():
        suffix = f"{name[2:]}.{'u' if name in ('k_min', 'k_max') else 'b'}64"
        split = {"ld.relaxed.gpu.b64", "atom.release.gpu.cas.b64", f"atom.release.gpu.global.{suffix}"}
        assert set(scoped_opcodes(statements)) == (split if loops else {f"atom.release.gpu.{suffix}"})


def test_cluster_scope_widens_before_sm_90():
    ptx = builds.ptx(program({("fetch_max", "s32"): [("acq_rel", None, "cluster")]}), "nvrtc", "sm_80")
    assert scoped_opcodes(readback.kernels(ptx)["fetch_max_s32"]) == ["atom.acq_rel.gpu.max.s32"]


def test_defaults_and_qualified_pointers():
    body = """KERNEL k(volatile int* p, const volatile int* c) {
      int e = atomic_load(c);
      atomic_store(p, 1, order::release);
      atomic_compare_exchange_strong(p, e, 2, order::release, order::acquire);
      atomic_compare_exchange_weak(p, e, 3, order::acq_rel, scope::block);
      atomic_compare_exchange_weak(p, e, 4, order::release, scope::block);
      atomic_fetch_or(p, 5);
    }"""
    assert scoped_opcodes(readback.kernels(builds.ptx(builds.source(body), "nvrtc"))["k"]) == [
        *("fence.sc.sys", "ld.acquire.sys.b32", "st.release.sys.b32", "atom.acq_rel.sys.cas.b32"),
        *("atom.acq_rel.cta.cas.b32", "atom.release.cta.cas.b32", "fence.sc.sys", "atom.acquire.sys.or.b32"),
    ]
    found = atomic_lines(builds.llvm_ir(builds.source(body), "clang++-22", "gfx942"))["k"]
    assert [line[3] for line in found] == [
        *("seq_cst", "release", "acq_rel acquire", "acq_rel acquire", "release monotonic", "seq_cst")
    ]


def atomic_lines(ir):
    """Each kernel's atomic instructions, as (operation, type, scope, orders)."""
    operation = r"(fence|load atomic|store atomic|cmpxchg weak|cmpxchg|atomicrmw(?: volatile)? \w+)"
    orders = r"((?: (?:monotonic|acquire|release|acq_rel|seq_cst))+)"
    found = {}
    for name, body in re.findall(r"^define .*?@(\w+)\((.*?)^}", ir, re.MULTILINE | re.DOTALL):
        found[name] = []
        for op, middle, order in re.findall(rf"^ +(?:%\S+ = )?{operation}(.*?){orders}", body, re.MULTILINE):
            type_, scope = re.search(r"\b(i32|i64|float|double)\b|$", middle), re.search(r'syncscope\("(.*)"|$', middle)
            bits = {"i32": "32", "float": "32", "i64": "64", "double": "64", None: ""}[type_[1]]
            found[name].append((op.replace(" volatile", ""), bits, scope[1] or "", order.strip()))
    return found


def expected_ir(operation, type_, order, failure, scope, one_address_space):
    order, scope = RAISED.get((order, failure), order), AMD_SCOPES[scope]
    if operation == "fence":
        return [] if order == "relaxed" else [("fence", "", scope, order)]
    name = operation.removeprefix("fetch_")
    if type_[0] == "f" or (type_[0] == "u" and name in ("min", "max")):
        name = type_[0] + name
    special = {"load": "load atomic", "store": "store atomic", "exchange": "atomicrmw xchg"}
    opcode = (special | dict(zip(EXCHANGES, ["cmpxchg", "cmpxchg weak"], strict=True))).get(operation)
    orders = f"{order} {failure or ''}".strip().replace("relaxed", "monotonic")
    if not one_address_space or order == "seq_cst":
        return [(opcode or f"atomicrmw {name}", type_[1:], scope, orders)]
    return [
        *[("fence", "", scope, "release")] * (order in ("release", "acq_rel")),
        (opcode or f"atomicrmw {name}", type_[1:], f"{scope}-one-as".lstrip("-"), orders),
        *[("fence", "", scope, "acquire")] * (order in ("acquire", "acq_rel")),
    ]


@pytest.mark.parametrize("clang", builds.AMD_CLANGS)
def test_amd_llvm_ir(clang, kernels):
    # Inlining and constant folding only: the optimiser would merge neighbouring fences.
    ir = builds.llvm_ir(program(kernels), clang, "gfx90a", "-O0")
    found = atomic_lines(ir)
    for (operation, type_), chosen in kernels.items():
        expected = [line for case in chosen for line in expected_ir(operation, type_, *case, clang == "clang++-19")]
        assert found[f"{operation}_{type_}"] == expected, (operation, type_)


@pytest.mark.parametrize("target", builds.AMD_TARGETS)
@pytest.mark.parametrize("clang", builds.AMD_CLANGS)
def test_amd_objects(clang, target, kernels, request, tmp_path):
    if not request.config.getoption("--thorough"):
        kernels = {kernel: chosen[n % 13 :: 13] for n, (kernel, chosen) in enumerate(kernels.items())}
    content = builds.amd_object(program(kernels), clang, target, tmp_path)
    assert all(f"{operation}_{type_}.kd".encode() in content for operation, type_ in kernels)


@pytest.mark.parametrize("scope", ["device", "system"])
def test_only_system_scope_pays_for_host_and_peer_memory_on_amd(scope):
    """Clang 22 marks an atomic as being on neither, and may then pick an instruction that fails there."""
    kernels = {(operation, "s64"): [("relaxed", None, scope)] for operation in OPERATIONS[2:-2]}
    kernels |= {("fetch_add", "f32"): [("relaxed", None, scope)]}
    updates = re.findall(r"atomicrmw.*", builds.llvm_ir(program(kernels), "clang++-22", "gfx942"))
    assert len(updates) == len(kernels)
    for promise in ("amdgpu.no.fine.grained.memory", "amdgpu.no.remote.memory"):
        assert {promise in update for update in updates} == {scope == "device"}


def test_the_grid_barrier_releases_and_acquires_for_the_device():
    text = builds.source("KERNEL k(grid_barrier barrier) { barrier.sync(); }", "portable/grid_barrier.cuh")
    polls = {
        "sm_80": ["ld.acquire.gpu.b32"],
        "sm_90": ["ld.relaxed.gpu.b32", "ld.relaxed.gpu.b32", "fence.acquire.gpu"],
    }
    for target, poll in polls.items():
        found = readback.kernels(builds.ptx(text, "nvrtc", target))["k"]
        assert scoped_opcodes(found) == ["atom.acq_rel.gpu.add.u32", *poll]
    found = atomic_lines(builds.llvm_ir(text, "clang++-22", "gfx942", "-O0"))["k"]
    block = [("fence", "", "workgroup", "release"), ("fence", "", "workgroup", "acquire")]
    arrive, poll = ("atomicrmw add", "32", "agent", "acq_rel"), ("load atomic", "32", "agent", "monotonic")
    assert found == [*block, arrive, poll, ("fence", "", "agent", "acquire"), *block]

"""Every instruction of the PTX 9.4 manual, but branches and calls, has wrappers."""

import re

import pytest

# The manual's sections, each with types that tell its forms from those of the same name elsewhere.
SECTIONS = {
    "Integer Arithmetic": (
        "u32 s32 b32 u64",
        """add sub mul mad clmad mul24 mad24 sad div rem abs neg min max popc clz bfind fns brev bfe bfi szext bmsk
        dp4a dp2a""",
    ),
    "Extended-Precision Integer": (
        "",
        "add.cc addc sub.cc subc mad.cc madc",
    ),
    "Floating-Point": (
        "f32 f64",
        """testp copysign add sub mul fma mad div abs neg min max rcp rcp.approx.ftz.f64 sqrt rsqrt
        rsqrt.approx.ftz.f64 sin cos lg2 ex2 tanh""",
    ),
    "Half Precision": (
        "f16x2",
        "add sub mul fma neg abs min max tanh ex2",
    ),
    "Mixed Precision": (
        "f32x2 f16",
        "add sub fma mul",
    ),
    "Alternate Floating-Point": (
        "e4m3x4",
        "add sub mul fma",
    ),
    "Comparison and Selection": (
        "u32 b32",
        "set setp selp slct",
    ),
    "Half Precision Comparison": (
        "f16x2",
        "set setp",
    ),
    "Logic and Shift": (
        "",
        "and or xor not cnot lop3 shf shl shr",
    ),
    "Data Movement and Conversion": (
        "",
        """mov shfl shfl.sync prmt ld ld.global.nc ldu st st.async multimem.st.async st.bulk multimem.ld_reduce
        multimem.st multimem.red prefetch prefetchu applypriority applypriority.async.bulk
        applypriority.async.bulk.tensor discard createpolicy isspacep cvta cvt cvt.pack mapa getctarank cp.async
        cp.async.commit_group cp.async.wait_group cp.async.wait_all cp.async.bulk cp.reduce.async.bulk
        cp.async.bulk.prefetch multimem.cp.async.bulk multimem.cp.reduce.async.bulk cp.async.bulk.tensor
        cp.reduce.async.bulk.tensor cp.async.bulk.prefetch.tensor cp.async.bulk.commit_group
        cp.async.bulk.wait_group tensormap.replace spcompress spdecompress""",
    ),
    "Fabric": (
        "",
        """fabric.try_get fabric.try_put fabric.try_red fabric.try_pullred fabric.submit fabric.wait
        fabric.try_get.async.tensor fabric.try_put.async.tensor fabric.try_red.async.tensor fabric.try_atom""",
    ),
    "Texture": (
        "",
        "tex tld4 txq istypep",
    ),
    "Surface": (
        "",
        "suld sust sured suq",
    ),
    "Control Flow": (
        "",
        "exit",
    ),
    "Parallel Synchronization and Communication": (
        "",
        """bar barrier bar.warp.sync barrier.cluster membar fence atom red red.async multimem.red.async vote
        vote.sync match.sync activemask redux.sync griddepcontrol elect.sync mbarrier.init mbarrier.inval
        mbarrier.expect_tx mbarrier.complete_tx mbarrier.arrive mbarrier.arrive_drop cp.async.mbarrier.arrive
        mbarrier.test_wait mbarrier.try_wait mbarrier.pending_count mbarrier.check_layout
        tensormap.cp_fenceproxy clusterlaunchcontrol.try_cancel clusterlaunchcontrol.query_cancel""",
    ),
    "Warp Level MMA": (
        "",
        """wmma.load wmma.store wmma.mma mma ldmatrix stmatrix movmatrix mma.sp mma.sp::ordered_metadata""",
    ),
    "Warpgroup MMA": (
        "",
        """wgmma.mma_async wgmma.mma_async.sp wgmma.fence wgmma.commit_group wgmma.wait_group""",
    ),
    "TensorCore 5th Generation": (
        "",
        """tcgen05.alloc tcgen05.dealloc tcgen05.relinquish_alloc_permit tcgen05.ld tcgen05.st tcgen05.wait
        tcgen05.cp tcgen05.shift tcgen05.mma tcgen05.mma.sp tcgen05.mma.ws tcgen05.mma.ws.sp tcgen05.fence
        tcgen05.commit""",
    ),
    "Stack Manipulation": (
        "",
        "stacksave stackrestore alloca",
    ),
    "Video": (
        "",
        """vadd vsub vabsdiff vmin vmax vshl vshr vmad vset vadd2 vsub2 vavrg2 vabsdiff2 vmin2 vmax2 vset2 vadd4
        vsub4 vavrg4 vabsdiff4 vmin4 vmax4 vset4""",
    ),
    "Miscellaneous": (
        "",
        "brkpt nanosleep pmevent trap setmaxnreg",
    ),
}


# Special registers have a chapter of their own in the manual.
NOT_IN_THE_CHAPTER = {"get_sreg"}
ENTRIES = [(section, name) for section, (_, names) in SECTIONS.items() for name in names.split()]


def entries_of(opcode):
    """The entries that describe an opcode: those with the most of its words, so `cp.async.bulk` is no `cp.async`."""
    root, *modifiers = opcode.split(".")
    words = {*modifiers, *(word.partition("::")[0] for word in modifiers)}
    fitting = {
        (section, name): (len(re.split(r"\.|::", name)), opcode.startswith(name))
        for section, name in ENTRIES
        if name.partition(".")[0] == root
        and words.issuperset(name.split(".")[1:])
        and (not SECTIONS[section][0] or not words.isdisjoint(SECTIONS[section][0].split()))
    }
    return {entry for entry, fit in fitting.items() if fit == max(fitting.values())}


@pytest.fixture(scope="module")
def covered(project):
    """The entries that each instruction has forms of."""

    def own_opcodes(instruction):
        return {form.opcode for variant in instruction.variants if not variant.is_snippet for form in variant.forms}

    return {
        instruction.name: set().union(*map(entries_of, own_opcodes(instruction)))
        for instruction in project.instructions()
        if instruction.name not in NOT_IN_THE_CHAPTER
    }


def missing(covered):
    return set(ENTRIES).difference(*covered.values())


def test_each_entry_has_a_form(covered):
    assert missing(covered) == set()


def test_an_entry_goes_missing_with_any_one_spec(covered):
    """So no spec stands in for another, and the list above lacks no instruction that has a spec."""
    unnoticed = [name for name in covered if not missing(covered | {name: set()})]
    assert unnoticed == []

"""Every instruction of the PTX 9.4 manual, but branches and calls, has wrappers."""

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


def test_the_list_is_whole():
    assert sum(len(names.split()) for _, names in SECTIONS.values()) == 239


@pytest.mark.parametrize("section", SECTIONS)
def test_each_entry_has_a_form(project, section):
    marks, names = (text.split() for text in SECTIONS[section])

    def has_form(name):
        root, *modifiers = name.split(".")
        stems = [stem for stem in project.catalog.stems if stem.split("_")[0] == root]
        opcodes = (form.opcode for stem in stems for form in project.catalog.instruction(stem).forms)
        words = (set(opcode.split(".")) | set(opcode.replace("::", ".").split(".")) for opcode in opcodes)
        return any(each.issuperset(modifiers) and (not marks or not each.isdisjoint(marks)) for each in words)

    assert [name for name in names if not has_form(name)] == []

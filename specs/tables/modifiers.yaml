# yaml-language-server: $schema=../../generated/schema/table.json
format: 1

# Modifiers that are passed as tag objects. Names that cuda::ptx has are kept.
tags:
  sem:
    values: {acq_rel: acq_rel, acquire: acquire, relaxed: relaxed, release: release, sc: sc, weak: weak,
             volatile: volatile}
    enumerators: {volatile: volatile_}
  scope:
    values: {cta: cta, cluster: cluster, gpu: gpu, sys: sys}
  space:
    values: {global: global, cluster: "shared::cluster", shared: "shared::cta shared", local: local, const: const,
             param: "param param::entry", generic: none}
    enumerators: {const: constant}
  op:
    values: {add: add, dec: dec, inc: inc, max: max, min: min, and_op: and, or_op: or, xor_op: xor, cas: cas,
             exch: exch}
  cta_group:
    values: {1: "cta_group::1", 2: "cta_group::2"}
  kind:
    values: {f16: "kind::f16", f8f6f4: "kind::f8f6f4", i8: "kind::i8", mxf4: "kind::mxf4", mxf4nvf4: "kind::mxf4nvf4",
             mxf8f6f4: "kind::mxf8f6f4", tf32: "kind::tf32", ti16: "kind::ti16"}
  layout:
    values: {v0: "layout::v0", v1: "layout::v1"}
  phase_type:
    prefix: mbarrier_phase
    template: mbarrier_phase_t
    values: {primary: "phase_type::primary", conditional: "phase_type::conditional"}
  report_mechanism:
    prefix: mbarrier_report
    values:
      disabled: mbarrier::report::disabled
      valid_per_16bytes_80000000: mbarrier::report::validity::per_16bytes::80000000
      valid_per_16bytes_8000: mbarrier::report::validity::per_16bytes::8000
      valid_per_16bytes_80: mbarrier::report::validity::per_16bytes::80
      valid_per_16bytes_8: mbarrier::report::validity::per_16bytes::8
      valid_per_element_ff: mbarrier::report::validity::per_element::ff
    enumerators:
      valid_per_16bytes_80000000: per_16bytes_80000000
      valid_per_16bytes_8000: per_16bytes_8000
      valid_per_16bytes_80: per_16bytes_80
      valid_per_16bytes_8: per_16bytes_8
      valid_per_element_ff: per_element_ff
  L1:
    hint: true
    values: {evict_normal: "L1::evict_normal", evict_unchanged: "L1::evict_unchanged", evict_first: "L1::evict_first",
             evict_last: "L1::evict_last", no_allocate: "L1::no_allocate"}
  L2:
    hint: true
    values: {evict_normal: "L2::evict_normal", evict_first: "L2::evict_first", evict_last: "L2::evict_last"}
  prefetch_size:
    hint: true
    prefix: L2
    values: {64B: "L2::64B", 128B: "L2::128B", 256B: "L2::256B"}
  cop:
    hint: true
    values: {ca: ca, cg: cg, cs: cs, lu: lu, cv: cv, wb: wb, wt: wt}

# What a modifier needs in every instruction that has it.
requires:
  scope=cluster: sm_90 ptx 7.8
  shared::cta: ptx 7.8
  shared::cluster: sm_90 ptx 7.8
  L2::cache_hint: sm_80 ptx 7.4

unnamed: sync aligned bulk_group mbarrier::complete_tx::bytes

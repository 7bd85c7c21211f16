# yaml-language-server: $schema=../../generated/schema/table.json
format: 1

versions: 1.0 1.1 1.2 1.3 1.4 1.5 2.0 2.1 2.2 2.3 3.0 3.1 3.2 4.0 4.1 4.2 4.3 5.0 6.0 6.1 6.2 6.3 6.4 6.5

toolkits: {
  11.0: 7.0, 11.1: 7.1, 11.2: 7.2, 11.3: 7.3, 11.4: 7.4, 11.5: 7.5, 11.6: 7.6, 11.7: 7.7, 11.8: 7.8,
  12.0: 8.0, 12.1: 8.1, 12.2: 8.2, 12.3: 8.3, 12.4: 8.4, 12.5: 8.5, 12.6: 8.5, 12.7: 8.6, 12.8: 8.7, 12.9: 8.8,
  13.0: 9.0, 13.1: 9.1, 13.2: 9.2, 13.3: 9.3, 13.4: 9.4, 13.5: 9.5,
}

compilers:
  unpublished: [12.7]
  # NVRTC 12.0 refuses "=&r", and 12.9 takes it. The releases between them were not tried.
  early_clobber_from: 12.9
  splicing_from: 12.5
  clang_splicing_from: 22
  # clang 19 has this version and cannot splice.
  written_out_to_ptx: 8.5
  # What came after Hopper is most of the ISA, and few builds can call it.
  stand_ins_from_ptx: 8.6

# The first PTX version of each target, and of its `a` and `f` targets.
targets:
  sm_35: {ptx: 3.1}
  sm_37: {ptx: 4.1}
  sm_50: {ptx: 4.0}
  sm_52: {ptx: 4.1}
  sm_53: {ptx: 4.2}
  sm_60: {ptx: 5.0}
  sm_61: {ptx: 5.0}
  sm_62: {ptx: 5.0}
  sm_70: {ptx: 6.0}
  sm_72: {ptx: 6.1}
  sm_75: {ptx: 6.3}
  sm_80: {ptx: 7.0}
  sm_86: {ptx: 7.1}
  sm_87: {ptx: 7.4}
  sm_88: {ptx: 9.0}
  sm_89: {ptx: 7.8}
  sm_90: {ptx: 7.8, a: 8.0}
  sm_100: {ptx: 8.6, a: 8.6, f: 8.8}
  sm_101: {ptx: 8.6, a: 8.6, f: 8.8}
  sm_103: {ptx: 8.8, a: 8.8, f: 8.8, family: sm_100}
  sm_107: {ptx: 9.4, a: 9.4, f: 9.4, family: sm_100}
  sm_110: {ptx: 9.0, a: 9.0, f: 9.0, was: sm_101}
  sm_120: {ptx: 8.7, a: 8.7, f: 8.8}
  sm_121: {ptx: 8.8, a: 8.8, f: 8.8, family: sm_120}

features:
  # What every Blackwell family has, and what only those with tensor memory have.
  blackwell: sm_100f sm_110f sm_120f ptx 8.6
  tcgen05: sm_100f sm_110f ptx 8.6

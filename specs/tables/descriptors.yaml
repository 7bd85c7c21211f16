# yaml-language-server: $schema=../../generated/schema/table.json
format: 1

# Values that are packed from bit fields. An operand names one as its type: `b: matrix_descriptor`.
descriptors:
  matrix_descriptor:
    summary: Describes a matrix in shared memory to `wgmma`.
    holds: u64
    converts: true
    fields:
      start: {bits: 0..13, unit: 16, address: true, advance: advanced,
              doc: "The matrix. Its swizzle pattern must start at a multiple of eight times the swizzle's width."}
      mode: {bits: 62..63, enum: swizzle, values: none=0 bytes128=1 bytes64=2 bytes32=3,
             doc: "How 16-byte pieces are permuted within groups of eight rows. Use the tensor map's swizzle."}
      leading_bytes: {bits: 16..29, unit: 16, doc: The leading-dimension offset. Swizzled K-major layouts ignore it.}
      stride_bytes: &stride
        {bits: 32..45, unit: 16, doc: "The stride-dimension offset: in a K-major tile, from eight rows to the next eight."}
      base_offset: &base_offset
        {bits: 49..51, optional: true, doc: "For a swizzle pattern that starts elsewhere, bits 7 to 9 of its address. It needs a swizzle."}
    shortcuts: &shortcuts
      k_major:
        summary: A K-major tile whose rows are as long as the swizzle is wide, as a swizzled tensor copy leaves it.
        by: mode
        sets:
          bytes128: {leading_bytes: 16, stride_bytes: 1024}
          bytes64: {leading_bytes: 16, stride_bytes: 512}
          bytes32: {leading_bytes: 16, stride_bytes: 256}

  tcgen05_matrix_descriptor:
    summary: Describes a matrix in shared memory to `tcgen05.mma` and `tcgen05.cp`.
    holds: u64
    fields:
      start: {bits: 0..14, unit: 16, address: true, advance: advanced,
              doc: "The matrix. Its swizzle pattern must start at a multiple of eight times the swizzle's width."}
      mode: {bits: 61..63, enum: tcgen05_swizzle, values: none=0 bytes128_atom32=1 bytes128=2 bytes64=4 bytes32=6,
             doc: "The tensor map's swizzle. `bytes128_atom32` permutes pieces of 32 bytes, and is for a transposed `tf32` matrix."}
      leading_bytes: {bits: 16..30, unit: 16, doc: The leading-dimension offset. Swizzled K-major layouts ignore it.}
      stride_bytes: *stride
      version: {bits: 46..48, fixed: 1, doc: Tells this layout from that of `wgmma`.}
      base_offset: *base_offset
      leading_is_address: {bits: 52, flag: true, optional: true,
                           doc: "On sm_103a, for rows of 48 bytes: `leading_bytes` is the address of their second part."}
      second_half: {bits: 53, flag: true, optional: true,
                    doc: "With `.decompress::lut::b`: use the last 24 of B's 48 bytes, and not the first."}
    shortcuts: *shortcuts

  tcgen05_instruction_descriptor:
    summary: Tells `tcgen05.mma` the shape of a multiply and the formats of its matrices.
    holds: u32
    checked: true
    fields:
      kind: {tag: kind, modifier: true, doc: The multiply's kind.}
      cta_group: {tag: cta_group, modifier: true, doc: The multiply's CTA group.}
      sp: {bits: 2, flag: true, optional: true, modifier: true, doc: "A is sparse, for `tcgen05.mma.sp` and `tcgen05.mma.ws.sp`."}
      ws:
        doc: The multiply is weight-stationary, for `tcgen05.mma.ws` and `tcgen05.mma.ws.sp`.
        flag: true
        optional: true
        modifier: true
        values: {cta_group=1 and kind=f16|tf32|f8f6f4|i8|ti16: 0..1}
      m:
        doc: The rows of A and D, over both blocks with `cta_group_2`.
        bits: {kind=mxf8f6f4|mxf4|mxf4nvf4: 27..28, else: 24..28}
        unit: {kind=mxf8f6f4|mxf4|mxf4nvf4: 128, else: 16}
        values:
          ws: 32 64 128
          cta_group=1 and kind=mxf8f6f4|mxf4|mxf4nvf4: 128
          cta_group=1 and kind=f8f6f4 and not sp and k=64: 128
          cta_group=1: 64 128
          kind=mxf8f6f4|mxf4|mxf4nvf4 and sp: 256
          kind=f8f6f4|mxf8f6f4 and not sp and k=64: 256
          kind=mxf4|mxf4nvf4 and k=96|128: 256
          else: 128 256
      n:
        doc: The columns of B and D.
        bits: 17..22
        unit: 8
        changeable: true
        values:
          ws and sp: 64 128
          ws: 64 128 256
          cta_group=2 and kind=i8|ti16: 32..256 step 32
          cta_group=2 and transpose_b and b=e4m3|e5m2: 32..256 step 32
          cta_group=2: 16..256 step 16
          transpose_b and b=e4m3|e5m2|u8|s8: 16..256 step 16
          kind=ti16 and m=128: 16..256 step 16
          kind=i8: 8 16 24 32..256 step 16
          else: 8..256 step 8
      k:
        doc: The columns of A, counting those that a sparse A leaves out. The larger values need sm_107f; 96 also works on sm_103a.
        bits: {kind=mxf4|mxf4nvf4: 31 3, kind=mxf8f6f4: 31, else: 29}
        optional: true
        values:
          kind=tf32 and not sp: 8=0
          kind=tf32 or kind=f16|ti16 and not sp: 16=0
          kind=f16|ti16 or kind=i8 and not sp: 32=0
          kind=i8: 64=0
          kind=f8f6f4|mxf8f6f4 and not sp: 32=0 64=1
          kind=f8f6f4|mxf8f6f4: 64=0 128=1
          sp: 128=0 192=1
          cta_group=1: 64=0 96=1
          else: 64=0 96=1 128=2
      d:
        doc: The format of the accumulator.
        bits: {kind=f16|tf32|f8f6f4|i8|ti16: 4..5}
        values:
          kind=f8f6f4 or kind=f16 and a=f16 and b=f16: f16=0 f32=1
          kind=i8|ti16: s32=2
          else: f32=1
      a:
        doc: The format of A.
        bits: 7..9
        values: &formats
          kind=f16: f16=0 bf16=1
          kind=tf32: tf32=2
          kind=f8f6f4 and not sp and k=64: e4m3=0 e5m2=1
          kind=f8f6f4|mxf8f6f4: e4m3=0 e5m2=1 e2m3=3 e3m2=4 e2m1=5
          kind=i8: u8=0 s8=1
          kind=ti16: s1z4m11=3
          else: e2m1=1
      b:
        doc: The format of B.
        bits: {kind=mxf4|mxf4nvf4: 10..11, else: 10..12}
        values: *formats
      scale:
        doc: The format of the scale factors of both A and B.
        bits: {kind=mxf8f6f4: 23, kind=mxf4|mxf4nvf4: 23..24}
        values: {kind=mxf8f6f4|mxf4: ue8m0=1, kind=mxf4nvf4: ue4m3=0 ue8m0=1 ue5m3=2}
      transpose_a:
        doc: M is contiguous in A, and not K.
        bits: 15
        flag: true
        optional: true
        values: {kind=mxf4|mxf4nvf4|ti16: 0, not sp and k=64 and a=e2m3|e3m2|e2m1: 0, else: 0..1}
      transpose_b:
        doc: N is contiguous in B, and not K.
        bits: 16
        flag: true
        optional: true
        values: {kind=mxf4|mxf4nvf4|ti16: 0, not sp and k=64 and b=e2m3|e3m2|e2m1: 0, else: 0..1}
      negate_a: {bits: 13, flag: true, optional: true, values: {kind!=i8: 0..1}, doc: Multiplies by -A.}
      negate_b: {bits: 14, flag: true, optional: true, values: {kind!=i8: 0..1}, doc: Multiplies by -B.}
      saturate: {bits: {kind=i8: 3}, flag: true, optional: true, values: {kind=i8: 0..1}, doc: Clamps D to its range.}
      sparsity_selector:
        doc: Which part of the metadata a sparse multiply reads.
        bits: {sp and kind=f16|tf32|f8f6f4|i8|ti16: 0..1}
        optional: true
        changeable: true
        values: {sp and kind=f16|tf32|f8f6f4|i8|ti16: 0..3}
      sparsity_version:
        doc: The sparsity pattern of the 4-bit kinds. It must be 1 on sm_107a, and 0 on earlier targets.
        bits: {kind=mxf4|mxf4nvf4: 12}
        optional: true
        values: {kind=mxf4|mxf4nvf4: 0..1}
      max_shift:
        doc: The most columns by which a zero-column mask may shift B.
        bits: {ws and kind=f16|tf32|f8f6f4|i8|ti16: 30..31}
        optional: true
        values: {ws: 0=0 8=1 16=2 32=3}
      scale_a_id:
        doc: The byte of each word in tensor memory at which A's scale factors start.
        bits: {kind=mxf8f6f4|mxf4|mxf4nvf4: 29..30}
        optional: true
        changeable: true
        values: &scale_ids {kind=mxf8f6f4: 0..3, kind=mxf4|mxf4nvf4: 0 2}
      scale_b_id:
        doc: The byte of each word in tensor memory at which B's scale factors start.
        bits: {kind=mxf8f6f4|mxf4|mxf4nvf4: 4..5}
        optional: true
        changeable: true
        values: *scale_ids
      scale_a_lanes:
        doc: The lanes of tensor memory over which A's scale factors are laid out. 128 needs sm_107f.
        bits: {kind=mxf8f6f4|mxf4|mxf4nvf4: 26}
        optional: true
        values: {kind=mxf8f6f4|mxf4|mxf4nvf4: 32=0 128=1}

  tcgen05_zero_columns:
    summary: Tells `tcgen05.mma.ws` which columns of B count as zero. Runs of used and of zero columns take turns.
    holds: u64
    fields:
      enabled: {bits: 39, flag: true, doc: Whether any column counts as zero.}
      last_zero: {bits: 40..47, doc: "The length of a run of zero columns, less 1."}
      last_used: {bits: 48..55, doc: "The length of a run of used columns, less 1."}
      start_counts: {bits: 0..31, optional: true,
                     doc: "N has 128 / M parts. A byte for each part says how many columns of the pattern it leaves out first."}
      zeros_first: {bits: 32..35, optional: true, doc: A bit for each part says that its pattern starts with zero columns.}
      shift: {bits: 56..61, optional: true, doc: The column of B at which the multiply starts.}

  tmem_address:
    summary: A place in tensor memory, which is a grid of 32-bit cells with 128 lanes. `tcgen05_alloc` writes one.
    holds: u32
    fields:
      lane: {bits: 16..31, advance: plus_lanes, doc: The row of the grid.}
      column: {bits: 0..15, advance: plus_columns, doc: The column of the grid.}

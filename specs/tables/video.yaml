# yaml-language-server: $schema=../../generated/schema/table.json
format: 1

# Spelled in function names, these would give the video instructions thousands of functions.
tags:
  video_types:
    prefix: types
    values: {u32_u32_u32: u32.u32.u32, u32_u32_s32: u32.u32.s32, u32_s32_u32: u32.s32.u32, u32_s32_s32: u32.s32.s32,
             s32_u32_u32: s32.u32.u32, s32_u32_s32: s32.u32.s32, s32_s32_u32: s32.s32.u32, s32_s32_s32: s32.s32.s32,
             u32_u32: u32.u32, u32_s32: u32.s32, s32_u32: s32.u32, s32_s32: s32.s32}
  video_part:
    prefix: part
    values: {b: b, h: h}
  video_saturation:
    hint: true
    prefix: video
    values: {sat: sat}
  video_mode:
    hint: true
    prefix: video
    values: {clamp: clamp, wrap: wrap, shr7: shr7, shr15: shr15}
  video_op:
    hint: true
    prefix: video
    values: {add: add, min: min, max: max}

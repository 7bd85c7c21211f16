# yaml-language-server: $schema=../../generated/schema/table.json
format: 1

# The collector buffers of tcgen05.mma keep a matrix between multiplies. As hints, they add no function names.
tags:
  collector_a:
    hint: true
    values: {fill: "collector::a::fill", use: "collector::a::use", lastuse: "collector::a::lastuse",
             discard: "collector::a::discard"}
  collector_b:
    hint: true
    values: {fill: "collector::b::fill", use: "collector::b::use", lastuse: "collector::b::lastuse",
             discard: "collector::b::discard"}
  collector:
    hint: true
    values: {
      b0_fill: "collector::b0::fill", b0_use: "collector::b0::use",
      b0_lastuse: "collector::b0::lastuse", b0_discard: "collector::b0::discard",
      b1_fill: "collector::b1::fill", b1_use: "collector::b1::use",
      b1_lastuse: "collector::b1::lastuse", b1_discard: "collector::b1::discard",
      b2_fill: "collector::b2::fill", b2_use: "collector::b2::use",
      b2_lastuse: "collector::b2::lastuse", b2_discard: "collector::b2::discard",
      b3_fill: "collector::b3::fill", b3_use: "collector::b3::use",
      b3_lastuse: "collector::b3::lastuse", b3_discard: "collector::b3::discard",
    }

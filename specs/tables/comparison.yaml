# yaml-language-server: $schema=../../generated/schema/table.json
format: 1

# Spelled in function names, these would give set, setp and vset thousands of functions.
tags:
  comparison:
    hint: true
    prefix: cmp
    values: {eq: eq, ne: ne, lt: lt, le: le, gt: gt, ge: ge, lo: lo, ls: ls, hi: hi, hs: hs,
             equ: equ, neu: neu, ltu: ltu, leu: leu, gtu: gtu, geu: geu, num: num, nan: nan}
  combination:
    hint: true
    prefix: combine
    values: {and: and, or: or, xor: xor}
    enumerators: {and: and_, or: or_, xor: xor_}

# One ordinary C++14 function for each form. Each header stands alone. `ptxgen migrate --into` uses block.j2 as well.
files:
  - template: header.cuh.j2
    for: instruction
    path: include/{{ project.include_prefix }}/plain/{{ instruction.stem }}.cuh
verify: {include: "{{ project.include_prefix }}/plain/{{ instruction.stem }}.cuh", call: call.j2}

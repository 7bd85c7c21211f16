# The C++ headers. The variable `internal` comes from ptxgen/outputs/cuda/, and may change in any release.
internal: cuda
banner: banner.j2
with:
  guard: internal.guard(path)

files:
  # What the wrappers rest on.
  - template: "{{ item }}.cuh.j2"
    for: project
    each: >-
      "config refusal core expects constants splicing addresses global_address remote registers holders host peers
      vectors optional_tags checks".split()
    path: include/{{ style.prefix }}/detail/{{ item }}.cuh
    with: {targets: tables.targets.by_name.values() | list}
  - template: lists.cuh.j2
    for: project
    each: '"lists more_lists".split()'
    path: include/{{ style.prefix }}/detail/{{ item }}.cuh
  - template: variables.cuh.j2
    for: project
    if: internal.has_variables
    path: include/{{ style.prefix }}/variables.cuh
  - template: layouts.cuh.j2
    for: project
    if: internal.layouts()
    path: include/{{ style.prefix }}/layouts.cuh
  - template: tags.cuh.j2
    for: project
    each: tables.families.values()
    path: include/{{ style.prefix }}/detail/tags/{{ item.name }}.cuh
    with: {family: item}

  # Operand types.
  - template: "{{ item }}.cuh.j2"
    for: project
    each: '"meanings formats format_bits".split()'
    path: include/{{ style.prefix }}/detail/{{ item }}.cuh
    with: {formats: tables.formats, aliases: internal.result_aliases()}
  - template: operand.cuh.j2
    for: project
    each: internal.operand_types()
    path: include/{{ style.prefix }}/detail/operands/{{ meaning.name }}.cuh
  - template: "{{ 'checked_' if meaning.checked else 'matrix_' if meaning.name == 'matrix_descriptor' }}descriptor.cuh.j2"
    for: project
    each: internal.builders()
    path: include/{{ style.prefix }}/{{ meaning.name }}.cuh

  # The wrappers.
  - template: instruction.cuh.j2
    for: instruction
    each: internal.plain_wrappers()
    path: include/{{ header }}
  - template: umbrella.cuh.j2
    for: instruction
    if: internal.spec.header == "split"
    each: "[internal.umbrella()]"
    path: include/{{ header }}
  - template: written_out.cuh.j2
    for: instruction
    each: internal.wrappers | selectattr("twin")
    path: include/{{ style.prefix }}/{{ twin }}
  - {template: shared.cuh.j2, for: instruction, each: internal.shared_bodies(), path: "include/{{ header }}"}
  - {template: late.cuh.j2, for: instruction, each: internal.late(), path: "include/{{ header }}"}
  - {template: late_part.cuh.j2, for: instruction, each: internal.late_parts(), path: "include/{{ header }}"}
  - {template: hazards.cuh.j2, for: instruction, each: internal.hazards(), path: "include/{{ header }}"}
  - {template: fallbacks.cuh.j2, for: instruction, each: internal.fallbacks(), path: "include/{{ header }}"}
  - {template: checkers.cuh.j2, for: instruction, each: internal.checkers(), path: "include/{{ header }}"}
  - {template: expects_of.cuh.j2, for: instruction, each: internal.expects(), path: "include/{{ header }}"}
  - template: gate.cuh.j2
    for: instruction
    each: internal.gates()
    path: include/{{ style.prefix }}/{{ item.header }}
    with: {check: item}
    shared: true
  - template: umbrella.cuh.j2
    for: project
    each: internal.umbrellas()
    path: include/{{ style.prefix }}/{{ name }}.cuh

  # Generic calls, guarded calls and the tests for a call. A single header leaves them out unless they are in use.
  - template: generic.cuh.j2
    for: instruction
    if: not wrappers_only
    each: internal.generic()
    path: include/{{ style.prefix }}/generic/{{ instruction.stem }}.cuh
  - template: generic_words.cuh.j2
    for: instruction
    if: not wrappers_only and internal.spec.generic
    path: include/{{ style.prefix }}/detail/generic.cuh
    shared: true
  - template: "{{ item }}.cuh.j2"
    for: project
    if: not wrappers_only
    each: '"guard has".split()'
    path: include/{{ style.prefix }}/detail/{{ item }}.cuh
  - template: guarded.cuh.j2
    for: instruction
    if: not wrappers_only
    each: internal.guarded_wrappers
    path: include/{{ header }}
  - template: umbrella.cuh.j2
    for: instruction
    if: not wrappers_only and internal.spec.header == "split"
    each: "[internal.umbrella(is_guarded=true)]"
    path: include/{{ header }}
  - template: guarded_written_out.cuh.j2
    for: instruction
    if: not wrappers_only
    each: internal.guarded_wrappers | selectattr("twin")
    path: include/{{ style.prefix }}/{{ twin }}
  - template: shared.cuh.j2
    for: instruction
    if: not wrappers_only
    each: internal.shared_bodies(is_guarded=true)
    path: include/{{ header }}
  - template: umbrella.cuh.j2
    for: project
    if: not wrappers_only
    each: internal.guarded_umbrellas()
    path: include/{{ style.prefix }}/guarded/{{ name }}.cuh
  - template: call_tests.cuh.j2
    for: instruction
    if: not wrappers_only
    each: "[internal.call_tests()]"
    path: include/{{ style.prefix }}/has/{{ instruction.stem }}.cuh

  # The portable layer, and the schemas of specs for editors.
  - template: ../portable/{{ name.split("/") | last }}.cuh.j2
    for: project
    if: not wrappers_only
    each: internal.portable_headers()
    path: include/{{ style.prefix }}/{{ name }}.cuh
  - template: schema.json.j2
    for: project
    if: not wrappers_only
    each: internal.schemas()
    path: schema/{{ name }}.json
    banner: ""

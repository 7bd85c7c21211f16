files:
  - {template: header.j2, for: group, path: "include/acme/ptx/generated/{{ group.stem }}.h"}
  - {template: umbrella.j2, for: project, path: include/acme/ptx.h}
  - {template: fragment.j2, for: group, path: "docs/generated/{{ group.stem }}.rst"}

# How `ptxgen verify` calls each function, to compare its PTX with the spec.
verify: {include: "acme/ptx/generated/{{ group.stem }}.h", call: call.j2}

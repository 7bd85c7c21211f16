files:
  - {template: header.j2, for: group, path: "include/acme/ptx/generated/{{ group.stem }}.h"}
  - {template: umbrella.j2, for: project, path: include/acme/ptx.h}
  - {template: fragment.j2, for: group, path: "docs/generated/{{ group.stem }}.rst"}

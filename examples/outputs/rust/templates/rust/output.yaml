files:
  - {template: module.j2, for: project, path: ptx.rs}

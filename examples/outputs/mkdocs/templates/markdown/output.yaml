files:
  - {template: index.j2, for: project, path: reference/index.md}
  - {template: page.j2, for: instruction, path: "reference/{{ instruction.stem }}.md"}

- id: ptxgen-check
  name: ptxgen render --check
  description: Fails if the rendered headers and docs are older than their specs.
  entry: ptxgen render --check
  language: python
  pass_filenames: false
  files: \.(ya?ml|toml|j2|cuh|rst|inc|json)$

- id: ptxgen-render
  name: ptxgen render
  description: Renders the headers and docs again.
  entry: ptxgen render
  language: python
  pass_filenames: false
  files: \.(ya?ml|toml|j2|cuh|rst|inc|json)$

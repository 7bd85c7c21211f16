# The first two always run: pre-commit tells no hook of a deleted file, and any file may be an input.
- id: ptxgen-check
  name: ptxgen render --check
  description: Fails if the rendered headers and docs are older than their specs.
  entry: ptxgen render --all-projects --check
  language: python
  pass_filenames: false
  always_run: true

- id: ptxgen-render
  name: ptxgen render
  description: Renders the headers and docs again.
  entry: ptxgen render --all-projects
  language: python
  pass_filenames: false
  always_run: true

- id: ptxgen-lint
  name: ptxgen lint
  description: Checks the inline PTX and the wrapper calls of C++ and Python files.
  entry: ptxgen lint
  language: python
  require_serial: true
  files: \.(cu|cuh|h|hh|hpp|hxx|c|cc|cpp|cxx|inl|inc|ipp|tpp|tcc|txx|ixx|cppm|hip|py)$

# The Python packages. The variable `internal` comes from ptxgen/outputs/python.py, and may change in any release.
banner: banner.j2
with: {literal: internal.literal, docstring: internal.docstring}

files:
  - template: table.py.j2
    for: instruction
    each: internal.packages
    path: python/{{ package }}/_tables/{{ internal.name }}.py
    with: {table: internal.table}
  - template: stub.pyi.j2
    for: instruction
    each: internal.packages
    path: python/{{ package }}/_stubs/{{ internal.name }}.pyi
    with: {signatures: internal.signatures}
  - template: index.py.j2
    for: project
    each: internal.packages
    path: python/{{ package }}/_tables/__init__.py
    with: {index: internal.index()}
  - template: package.pyi.j2
    for: project
    each: internal.packages
    path: python/{{ package }}/__init__.pyi
    with: {modules: internal.modules()}
  - template: package.py.j2
    for: project
    each: internal.packages
    path: python/{{ package }}/__init__.py
  - template: "{{ language }}/backend.py.j2"
    for: project
    each: internal.packages
    path: python/{{ package }}/_backend.py
  - template: "{{ language }}/types.pyi.j2"
    for: project
    each: internal.packages
    path: python/{{ package }}/_stubs/__init__.pyi
  - template: facts.py.j2
    for: project
    each: internal.packages
    path: python/{{ package }}/_facts.py
    with: {facts: internal.facts(), spellings: internal.spellings()}
  - template: meanings.py.j2
    for: project
    each: internal.packages
    path: python/{{ package }}/_meanings.py
    with: {meanings: internal.meanings()}
  - template: meanings.pyi.j2
    for: project
    each: internal.packages
    path: python/{{ package }}/_stubs/_meanings.pyi
    with: {meanings: tables.meanings, names: internal.names_of_meanings(), parameter_name: internal.parameter_name}
  - template: copy.j2
    for: project
    each: internal.packages
    path: python/{{ package }}/py.typed
    with: {text: '""'}
  - template: copy.j2
    for: project
    each: internal.runtime()
    path: python/{{ package }}/_runtime/{{ name }}

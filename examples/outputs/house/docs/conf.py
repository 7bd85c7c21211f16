project = "Acme"
exclude_patterns = ["generated"]  # fragments, which index.rst includes

"""The Python packages. `python -m tests.python` compiles a large sample of forms with the real kernel languages."""

"""Checks `migrate` on generated kernels, by executing each before and after.

    python -m tests.migrate.fuzz --count 5000 --seed 1

`kernels` makes the inputs, from the PTX of `blocks` and the C++ of `operands`. `oracle` migrates and compiles them, and
`interpreter` executes them with the instructions of `arithmetic`. Only the `ptxgen` command is under test, and nothing
here uses its specs or its reading of C++ and PTX.
"""

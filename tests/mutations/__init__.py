"""Holds `ptxgen diff` against an oracle of its own, over seeded one-step edits of the bundled specs.

`python -m tests.mutations` runs 1,000 of them, and `test_sample.py` a few.
"""

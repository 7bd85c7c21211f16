"""Checks the inline PTX and the wrapper calls in a user's files. Each rule is a module of `rules`."""

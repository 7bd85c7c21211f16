"""Holds the model and its headers against the toolchain."""

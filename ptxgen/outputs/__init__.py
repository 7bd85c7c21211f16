"""Runs the manifests of outputs, and writes, checks and prunes the files that they give."""

"""Turns the asm statements of a user's files into calls of wrappers."""

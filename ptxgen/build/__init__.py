"""Runs a user's compile commands, away from their tree and their build folder."""

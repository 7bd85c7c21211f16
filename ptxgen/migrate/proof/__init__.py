"""Builds a migration with the user's own commands, and puts back the statements that do harm."""

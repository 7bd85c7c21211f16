"""The builders that are rendered from the bit fields in the tables."""

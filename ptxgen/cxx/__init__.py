"""Forms as C++: signatures, checks and asm statements. Knows no files."""

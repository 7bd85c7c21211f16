"""From a user's C++ and Python files to their asm statements and calls. Nothing is compiled or executed."""

"""What an instruction is, in no language: its forms, where each exists, and the asm statement that each becomes.

The rendered Python packages carry a copy of these files. So they import only each other and the standard library, and
they run on Python 3.10, as the kernel languages do.
"""

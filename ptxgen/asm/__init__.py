"""A form or a snippet as one asm statement, in no language: what it reads and writes, and what follows from that."""

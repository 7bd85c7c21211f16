"""Turns a call in a kernel into one asm statement, while the kernel is traced.

Each rendered package carries a copy of this folder, so it imports only the standard library. A call passes through

    library     finds the instruction's table, and remembers the statement for each kind of call
    names       lists the forms that a function's name and its keywords leave open
    opcodes     does the same for `call("OPCODE", ...)`
    pairs       adds the forms that take a tensor's elements two at a time
    choice      picks the form that the arguments fit best, or says why none does
    targets     checks that the GPU and the toolkit have it
    statement   writes its text and constraints

and the package's own `_backend` module, which `backend` describes, hands the statement to the DSL.
"""

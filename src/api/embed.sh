#!/bin/sh
# Prints assembly that holds the program $1, for start.c.
cat <<END
    .section .rodata
    .globl embedded_program, embedded_program_end
    .hidden embedded_program, embedded_program_end
embedded_program:
    .incbin "$1"
embedded_program_end:
    .section .note.GNU-stack, "", %progbits
END

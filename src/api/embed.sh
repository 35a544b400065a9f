#!/bin/sh
# Prints assembly that holds the program $1, for start.c.
# The checksum changes the text with the program, which is all that the build goes by.
cat <<END
    /* $(cksum <"$1") */
    .section .rodata
    .globl embedded_program, embedded_program_end
    .hidden embedded_program, embedded_program_end
embedded_program:
    .incbin "$1"
embedded_program_end:
    .section .note.GNU-stack, "", %progbits
END

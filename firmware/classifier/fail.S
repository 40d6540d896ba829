# The end of the `fail` macro: a0 is the exit code, a1 a message, and a2 zero or a second string.

#include "classifier/macros.inc"

    .section .rodata
prefix:
    .asciz "classify: "
newline:
    .asciz "\n"

    .text
say:
    mv    a2, a1
    li    a3, -1
1:  lbu   t0, 0(a1)
    addi  a1, a1, 1
    addi  a3, a3, 1
    bnez  t0, 1b
    li    a1, VENUS_STANDARD_ERROR
    li    a4, 1
    venus VENUS_WRITE
    ret

function classifier_fail
    mv    s0, a0
    mv    s1, a1
    mv    s2, a2
    la    a1, prefix
    call  say
    mv    a1, s1
    call  say
    beqz  s2, 1f
    mv    a1, s2
    call  say
1:  la    a1, newline
    call  say
    mv    a1, s0
    venus VENUS_EXIT_WITH_CODE
end_function classifier_fail

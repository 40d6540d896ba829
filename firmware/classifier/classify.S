# classifier.h has the interface.

#include "classifier/macros.inc"

# A matrix in a frame is its values' address, its rows and its columns.
    .equ  ROWS, 4
    .equ  COLUMNS, 8
    .equ  M0, 0
    .equ  M1, 12
    .equ  DATA, 24

    .macro read matrix, argument
    lw    a0, 4 * \argument(s0)
    addi  a1, s2, \matrix + ROWS
    addi  a2, s2, \matrix + COLUMNS
    call  read_matrix
    sw    a0, \matrix(s2)
    .endm

# Replaces the matrix at a1 by that at a0 times it. Returns its values, and their count in a1.
    .text
apply:
    .cfi_startproc
    enter 0, s0, s1, s2
    mv    s0, a0
    mv    s1, a1
    lw    a0, ROWS(s0)
    lw    a1, COLUMNS(s1)
    call  allocate_matrix
    mv    s2, a0
    lw    a0, 0(s0)
    lw    a1, ROWS(s0)
    lw    a2, COLUMNS(s0)
    lw    a3, 0(s1)
    lw    a4, ROWS(s1)
    lw    a5, COLUMNS(s1)
    mv    a6, s2
    call  matmul
    lw    a0, ROWS(s0)
    lw    a1, COLUMNS(s1)
    sw    s2, 0(s1)
    sw    a0, ROWS(s1)
    call  count_elements
    mv    a1, a0
    mv    a0, s2
    leave s0, s1, s2
    .cfi_endproc

function classify
    li    t0, 5
    bne   a0, t0, bad_arguments
    enter 36, s0, s1, s2, s3
    mv    s0, a1                # argv
    mv    s1, a2                # silent
    addi  s2, sp, frame_spare
    read  M0, 1
    read  M1, 2
    read  DATA, 3

    addi  a0, s2, M0
    addi  a1, s2, DATA
    call  apply
    call  relu
    addi  a0, s2, M1
    addi  a1, s2, DATA
    call  apply
    call  argmax
    mv    s3, a0

    lw    a0, 16(s0)
    lw    a1, DATA(s2)
    lw    a2, DATA + ROWS(s2)
    lw    a3, DATA + COLUMNS(s2)
    call  write_matrix
    bnez  s1, 1f
    mv    a1, s3
    venus VENUS_PRINT_INTEGER
    li    a1, '\n'
    venus VENUS_PRINT_CHARACTER
1:  mv    a0, s3
    leave s0, s1, s2, s3
bad_arguments:
    fail  EXIT_ARGUMENT_COUNT, "the arguments must be M0 M1 INPUT OUTPUT"
end_function classify

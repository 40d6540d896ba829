# Matrices in memory and in files. classifier.h has the interface.

#include "classifier/macros.inc"

    .equ  HEADER_BYTES, 8
    .equ  MAX_ELEMENTS_BITS, 28

# Returns a0 * a1, which must be neither negative nor more than any memory holds.
function count_elements
    mv    t0, a0
    li    a0, 0
    bltz  t0, too_large
    bltz  a1, too_large
    beqz  a1, 3f
1:  srli  t1, t0, MAX_ELEMENTS_BITS
    bnez  t1, too_large
    andi  t1, a1, 1
    beqz  t1, 2f
    add   a0, a0, t0
2:  slli  t0, t0, 1
    srli  a1, a1, 1
    bnez  a1, 1b
3:  ret
end_function count_elements

function allocate_matrix
    enter 0, s0
    call  count_elements
    slli  a1, a0, 2
    venus VENUS_SBRK
    beqz  a0, too_large
    leave s0
too_large:
    fail  EXIT_ALLOCATION, "a matrix has a negative size, or does not fit in memory"
end_function allocate_matrix

function read_matrix
    enter HEADER_BYTES, s0, s1, s2, s3
    mv    s0, a0                # path
    mv    s2, a1
    mv    s3, a2
    mv    a1, a0
    li    a2, VENUS_MODE_READ
    venus VENUS_OPEN
    bltz  a0, cannot_open
    mv    s1, a0                # file
    mv    a1, a0
    addi  a2, sp, frame_spare
    li    a3, HEADER_BYTES
    venus VENUS_READ
    bne   a0, a3, cannot_read

    lw    a0, frame_spare(sp)
    lw    a1, frame_spare + 4(sp)
    sw    a0, 0(s2)
    sw    a1, 0(s3)
    call  allocate_matrix
    mv    s2, a0                # values
    lw    a0, frame_spare(sp)
    lw    a1, frame_spare + 4(sp)
    call  count_elements
    mv    a1, s1
    mv    a2, s2
    slli  a3, a0, 2
    venus VENUS_READ
    bne   a0, a3, cannot_read
    venus VENUS_CLOSE
    bnez  a0, cannot_close
    mv    a0, s2
    leave s0, s1, s2, s3
end_function read_matrix

function write_matrix
    enter HEADER_BYTES, s0, s1, s2
    mv    s0, a0                # path
    mv    s1, a1                # values
    sw    a2, frame_spare(sp)
    sw    a3, frame_spare + 4(sp)
    mv    a0, a2
    mv    a1, a3
    call  count_elements
    mv    s2, a0
    mv    a1, s0
    li    a2, VENUS_MODE_WRITE
    venus VENUS_OPEN
    bltz  a0, cannot_open

    mv    a1, a0
    addi  a2, sp, frame_spare
    li    a3, HEADER_BYTES / 4
    li    a4, 4
    venus VENUS_WRITE
    bne   a0, a3, cannot_write
    mv    a2, s1
    mv    a3, s2
    venus VENUS_WRITE
    bne   a0, a3, cannot_write
    venus VENUS_CLOSE
    bnez  a0, cannot_close
    leave s0, s1, s2

cannot_open:
    fail  EXIT_OPEN, "cannot open ", s0
cannot_close:
    fail  EXIT_CLOSE, "cannot close ", s0
cannot_read:
    fail  EXIT_READ, "cannot read a whole matrix from ", s0
cannot_write:
    fail  EXIT_WRITE, "cannot write ", s0
end_function write_matrix

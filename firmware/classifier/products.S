# classifier.h has the interface.

#include "classifier/macros.inc"

#ifdef HARDWARE_MULTIPLY
#define dot dot_with_mul
#define matmul matmul_with_mul
#endif

function dot
    blez  a2, no_elements
    blez  a3, bad_stride
    blez  a4, bad_stride
    slli  a3, a3, 2
    slli  a4, a4, 2
    li    t0, 0
1:  lw    t1, 0(a0)
    lw    t2, 0(a1)
    add   a0, a0, a3
    add   a1, a1, a4
    multiply_add t0, t1, t2
    addi  a2, a2, -1
    bnez  a2, 1b
    mv    a0, t0
    ret
no_elements:
    fail  EXIT_LENGTH, "a dot product needs at least one element"
bad_stride:
    fail  EXIT_STRIDE, "the strides of a dot product must be at least 1"
end_function dot

function matmul
    blez  a1, bad_shapes
    blez  a2, bad_shapes
    blez  a5, bad_shapes
    bne   a2, a4, bad_shapes
    enter 0, s0, s1, s2, s3, s4, s5, s6
    mv    s0, a0                # a's row
    mv    s1, a1                # rows left
    mv    s2, a2                # terms
    mv    s3, a3                # b
    mv    s4, a5                # b's columns
    mv    s5, a6                # the next result
1:  li    s6, 0                 # column
2:  mv    a0, s0
    slli  a1, s6, 2
    add   a1, a1, s3
    mv    a2, s2
    li    a3, 1
    mv    a4, s4
    call  dot
    sw    a0, 0(s5)
    addi  s5, s5, 4
    addi  s6, s6, 1
    bne   s6, s4, 2b
    slli  t0, s2, 2
    add   s0, s0, t0
    addi  s1, s1, -1
    bnez  s1, 1b
    leave s0, s1, s2, s3, s4, s5, s6
bad_shapes:
    fail  EXIT_SHAPES, "a matrix is empty, or its columns are not as many as the next one's rows"
end_function matmul

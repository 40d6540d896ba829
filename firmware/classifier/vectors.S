# classifier.h has the interface.

#include "classifier/macros.inc"

function relu
    blez  a1, no_elements
    slli  a1, a1, 2
    add   a1, a1, a0
1:  lw    t0, 0(a0)
    bgez  t0, 2f
    sw    zero, 0(a0)
2:  addi  a0, a0, 4
    bne   a0, a1, 1b
    ret
end_function relu

function argmax
    blez  a1, no_elements
    mv    t0, a0
    li    t1, 0                 # index
    li    a0, 0                 # that of the largest
    lw    t2, 0(t0)             # the largest
1:  lw    t3, 0(t0)
    ble   t3, t2, 2f
    mv    t2, t3
    mv    a0, t1
2:  addi  t0, t0, 4
    addi  t1, t1, 1
    bne   t1, a1, 1b
    ret
no_elements:
    fail  EXIT_LENGTH, "a vector needs at least one element"
end_function argmax

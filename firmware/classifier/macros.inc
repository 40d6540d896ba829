# What the classifier's files share.

#include "venus/calls.h"

    .equ  EXIT_ALLOCATION, 26
    .equ  EXIT_OPEN, 27
    .equ  EXIT_CLOSE, 28
    .equ  EXIT_READ, 29
    .equ  EXIT_WRITE, 30
    .equ  EXIT_ARGUMENT_COUNT, 31
    .equ  EXIT_LENGTH, 36
    .equ  EXIT_STRIDE, 37
    .equ  EXIT_SHAPES, 38

    .cfi_sections .debug_frame
    # Even in a compressed program, so that no loop pays for a jump to half a word.
    .text
    .balign 4
    .option norvc

    .macro function name
    .text
    .globl \name
    .type \name, @function
\name:
    .cfi_startproc
    .endm

    .macro end_function name
    .cfi_endproc
    .size \name, . - \name
    .endm

    .macro venus number
    li    a0, \number
    ecall
    .endm

# A frame for ra and these registers. Its last `spare` bytes start at frame_spare(sp).
    .macro enter spare, registers:vararg
    .set  frame_spare, 4
    .irp  register, \registers
    .set  frame_spare, frame_spare + 4
    .endr
    .set  frame_bytes, (frame_spare + \spare + 15) & -16
    addi  sp, sp, -frame_bytes
    .cfi_def_cfa_offset frame_bytes
    each_saved sw, ra, \registers
    .cfi_rel_offset ra, 0
    .endm

    .macro leave registers:vararg
    each_saved lw, ra, \registers
    .cfi_remember_state
    .cfi_restore ra
    addi  sp, sp, frame_bytes
    .cfi_def_cfa_offset 0
    ret
    .cfi_restore_state
    .endm

    .macro each_saved operation, registers:vararg
    .set  slot, 0
    .irp  register, \registers
    \operation \register, slot(sp)
    .set  slot, slot + 4
    .endr
    .endm

# sum += a * b, modulo 2^32. It changes a, b and t6. A negative b would take all 32 steps, so both
# are negated first.
    .macro multiply_add sum, a, b
#ifdef HARDWARE_MULTIPLY
    mul   t6, \a, \b
    add   \sum, \sum, t6
#else
    beqz  \b, .Ldone\@
    bgtz  \b, .Lstep\@
    neg   \a, \a
    neg   \b, \b
.Lstep\@:
    andi  t6, \b, 1
    beqz  t6, .Leven\@
    add   \sum, \sum, \a
.Leven\@:
    slli  \a, \a, 1
    srli  \b, \b, 1
    bnez  \b, .Lstep\@
.Ldone\@:
#endif
    .endm

# Says why on standard error, followed by the string that `detail` points to, and exits.
    .macro fail code, message, detail=zero
    .pushsection .rodata
.Lmessage\@:
    .asciz "\message"
    .popsection
    mv    a2, \detail
    la    a1, .Lmessage\@
    li    a0, \code
    tail  classifier_fail
    .endm

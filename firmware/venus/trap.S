# The trap handler. It has a stack of its own, so a program may do as it likes with every register.

    .equ  ECALL_FROM_MACHINE_MODE, 11
    .equ  FRAME_BYTES, 80

    .macro each_register operation
    .set  slot, 0
    .irp  register, a1, a2, a3, a4, a5, a6, a7, t0, t1, t2, t3, t4, t5, t6, ra, gp, tp
    \operation \register, slot(sp)
    .set  slot, slot + 4
    .endr
    .endm

    .text
    .option norelax
    .balign 4
    .globl venus_trap
    .type venus_trap, @function
venus_trap:
    csrw  mscratch, sp
    la    sp, stack_top - FRAME_BYTES
    each_register sw
    csrr  t0, mcause
    li    t1, ECALL_FROM_MACHINE_MODE
    bne   t0, t1, not_a_call

    csrr  t0, mepc
    addi  t0, t0, 4
    sw    t0, FRAME_BYTES - 4(sp)
    csrr  t0, mstatus
    sw    t0, FRAME_BYTES - 8(sp)
    la    gp, __global_pointer$
    la    tp, __tls_base
    call  venus_serve
    lw    t0, FRAME_BYTES - 4(sp)
    csrw  mepc, t0
    lw    t0, FRAME_BYTES - 8(sp)
    csrw  mstatus, t0
leave:
    each_register lw
    csrr  sp, mscratch
    mret

    # The instruction traps again with no handler, and the simulator reports that.
not_a_call:
    csrw  mtvec, zero
    j     leave
    .size venus_trap, . - venus_trap

# Returns whether a load from the address in a0 is answered. It changes mepc and mstatus.
    .globl venus_is_memory
    .type venus_is_memory, @function
venus_is_memory:
    la    t0, 1f
    csrrw t0, mtvec, t0
    mv    t1, a0
    li    a0, 0
    lb    zero, 0(t1)
    li    a0, 1
    .balign 4
1:  csrw  mtvec, t0
    ret
    .size venus_is_memory, . - venus_is_memory

    .bss
    .balign 16
    .space 1024
stack_top:

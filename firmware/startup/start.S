# Reset code. It installs no trap handler: the simulator reports an unexpected trap better.
    .section .text.start, "ax"
    .globl _start
    .type _start, @function
_start:
    .option push
    .option norelax
    la    gp, __global_pointer$
    .option pop
    la    sp, __stack_top
    la    tp, __tls_base

    la    t0, __bss_start
    la    t1, __bss_end
    j     2f
1:  sw    zero, 0(t0)
    addi  t0, t0, 4
2:  bltu  t0, t1, 1b

    call  __libc_init_array
    call  main
    tail  exit
    .size _start, . - _start

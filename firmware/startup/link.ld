/* Everything is loaded into main RAM where it runs. The rest of RAM, from _end, is free. */
ENTRY(_start)

SECTIONS {
  . = 0x80000000;
  .text : { KEEP(*(.text.start)) *(.text .text.*) }
  .rodata : { *(.rodata .rodata.*) }
  .init_array : ALIGN(4) {
    __preinit_array_start = .;
    __preinit_array_end = .;
    __init_array_start = .;
    KEEP(*(SORT_BY_INIT_PRIORITY(.init_array.*))) KEEP(*(.init_array))
    __init_array_end = .;
  }
  .data : ALIGN(8) {
    *(.data .data.*)
    __global_pointer$ = . + 0x800;
    *(.srodata .srodata.*) *(.sdata .sdata.*)
  }

  /* There is one thread, so it uses the thread-local template, which holds errno, in place. */
  .tdata : ALIGN(8) { __tls_base = .; *(.tdata .tdata.*) . = ALIGN(8); }
  .tbss : { __bss_start = .; *(.tbss .tbss.*) *(.tcommon) }
  .bss : ALIGN(8) {
    . += SIZEOF(.tbss);
    *(.sbss .sbss.*) *(.bss .bss.*) *(COMMON)
    . = ALIGN(4);
    __bss_end = .;
  }

  /* Not cleared at reset, so the host can fill it. */
  .noinit (NOLOAD) : { KEEP(*(.noinit)) }
  /* --defsym changes these sizes. Only a program that calls malloc has a heap. */
  .heap (NOLOAD) : ALIGN(16) {
    __heap_start = .;
    . += DEFINED(__heap_bytes) ? __heap_bytes : DEFINED(sbrk) ? 0x100000 : 0;
    __heap_end = .;
  }
  .stack (NOLOAD) : ALIGN(16) {
    __stack_limit = .;
    . += DEFINED(__stack_bytes) ? __stack_bytes : 0x2000;
    __stack_top = .;
  }
  _end = .;
}

/* Serves the Venus calls through semihosting, and starts main as Venus does. */

#include <semihost.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "drivers/hardware.h"
#include "venus/calls.h"

enum { MAX_FILES = 256, MAX_LINE = 8192, MAX_ARGUMENTS = 64, AT_END = 1, FAILED = 2 };

void venus_trap(void);
bool venus_is_memory(uintptr_t address);
int32_t venus_serve(int32_t number, uintptr_t a1, uintptr_t a2, uintptr_t a3, uintptr_t a4);

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker gives these names. */
extern char _end[];
int __real_main(int argc, char** argv);
int __wrap_main(void);
/* NOLINTEND(bugprone-reserved-identifier) */

static uint8_t file_flags[MAX_FILES];

/* Returns 0 if main RAM is too small. The break stays aligned to a word. */
static uintptr_t move_break(uint32_t bytes) {
  static uintptr_t used;
  const uintptr_t start = (uintptr_t)_end + used;
  if (bytes > RVDLA_RAM_BASE + RVDLA_RAM_MAX_BYTES - start || !venus_is_memory(start + bytes - 1))
    return 0;
  used += (bytes + 3) & ~3U;
  return start;
}

static int32_t open_file(const char* path, uint32_t mode) {
  static const uint8_t modes[] = {SH_OPEN_R_B,      SH_OPEN_W_B,      SH_OPEN_A_B,
                                  SH_OPEN_R_PLUS_B, SH_OPEN_W_PLUS_B, SH_OPEN_A_PLUS_B};
  const int file = mode < sizeof modes ? sys_semihost_open(path, modes[mode]) : -1;
  if (file < 0 || file >= MAX_FILES) return -1;
  file_flags[file] = 0;
  return file;
}

/* Semihosting gives a read of a file that is not open the same answer as one at the end. */
static int32_t read_file(int file, void* buffer, uint32_t bytes) {
  const uint32_t missing = sys_semihost_read(file, buffer, bytes);
  if (missing > bytes || (missing == bytes && sys_semihost_istty(file) < 0)) {
    file_flags[file] |= FAILED;
    return -1;
  }
  if (missing != 0) file_flags[file] |= AT_END;
  return (int32_t)(bytes - missing);
}

static int32_t write_file(int file, const void* buffer, uint32_t count, uint32_t size) {
  uint32_t bytes = 0;
  if (!__builtin_mul_overflow(count, size, &bytes) && sys_semihost_write(file, buffer, bytes) == 0)
    return (int32_t)count;
  file_flags[file] |= FAILED;
  return -1;
}

static int32_t serve_file(int32_t number, uint32_t file, void* buffer, uint32_t a3, uint32_t a4) {
  if (file >= MAX_FILES) return -1;
  switch (number) {
    case VENUS_READ: return read_file((int)file, buffer, a3);
    case VENUS_WRITE: return write_file((int)file, buffer, a3, a4);
    case VENUS_CLOSE: return sys_semihost_close((int)file);
    case VENUS_EOF: return (file_flags[file] & AT_END) != 0;
    case VENUS_ERROR: return (file_flags[file] & FAILED) != 0;
    /* Nothing is buffered, so flushing only checks that the file is open. */
    default: return sys_semihost_istty((int)file) < 0 ? -1 : 0;
  }
}

int32_t venus_serve(int32_t number, uintptr_t a1, uintptr_t a2, uintptr_t a3, uintptr_t a4) {
  switch (number) {
    case VENUS_PRINT_INTEGER: printf("%d", (int)a1); return number;
    case VENUS_PRINT_HEX: printf("0x%08X", (unsigned)a1); return number;
    case VENUS_PRINT_STRING: fputs((const char*)a1, stdout); return number;
    case VENUS_PRINT_CHARACTER: putchar((int)a1); return number;
    case VENUS_ATOI: return strtol((const char*)a1, NULL, 10);
    case VENUS_SBRK: return (int32_t)move_break(a1);
    case VENUS_EXIT: _exit(0);
    case VENUS_EXIT_WITH_CODE: _exit((int)a1);
    case VENUS_OPEN: return open_file((const char*)a1, a2);
    case VENUS_READ:
    case VENUS_WRITE:
    case VENUS_CLOSE:
    case VENUS_FLUSH:
    case VENUS_EOF:
    case VENUS_ERROR: return serve_file(number, a1, (void*)a2, a3, a4);
    default: printf("there is no Venus call %d\n", (int)number); _exit(1);
  }
}

int __wrap_main(void) {
  static char line[MAX_LINE] __attribute__((section(".noinit")));
  static char* arguments[MAX_ARGUMENTS + 1] = {"program"};
  int count = 1;
  if (sys_semihost_get_cmdline(line, sizeof line) != 0) return 1;
  for (char* word = strtok(line, " "); word != NULL; word = strtok(NULL, " ")) {
    if (count == MAX_ARGUMENTS) {
      puts("there are too many arguments");
      return 1;
    }
    arguments[count++] = word;
  }
  RVDLA_CSR_WRITE(mtvec, venus_trap);
  return __real_main(count, arguments);
}

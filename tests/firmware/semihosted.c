/* A stock picolibc program. Its first argument says what to do with the others. */

#include <semihost.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static int copy(const char* from, const char* to) {
  FILE* in = fopen(from, "r");
  if (in == NULL) return 10;
  FILE* out = fopen(to, "w");
  if (out == NULL) {
    fclose(in);
    return 11;
  }
  fseek(in, 0, SEEK_END);
  printf("%ld bytes\n", ftell(in));
  rewind(in);
  for (int letter = fgetc(in); letter != EOF; letter = fgetc(in)) fputc(letter, out);
  return fclose(in) | fclose(out);
}

static unsigned long read_mcycle(void) {
  unsigned long cycle;
  __asm__ volatile("csrr %0, mcycle" : "=r"(cycle));
  return cycle;
}

/* What each clock makes of five million cycles, in milliseconds. */
static int show_clocks(void) {
  const clock_t start = clock();
  while (read_mcycle() < 5000000) continue;
  const clock_t end = clock();
  const uint64_t elapsed = sys_semihost_elapsed() * 1000 / sys_semihost_tickfreq();
  printf("clock=%ld elapsed=%ld\n", (long)((end - start) / (CLOCKS_PER_SEC / 1000)), (long)elapsed);
  return 0;
}

static int show_features(void) {
  for (int mode = 0; mode < 12; ++mode) {
    const int file = sys_semihost_open(":semihosting-features", mode);
    char bytes[8] = "";
    if (file < 0) {
      printf("%d: error %d\n", mode, sys_semihost_errno());
      continue;
    }
    const int unwritten = (int)sys_semihost_write(file, "x", 1);
    const int unread = (int)sys_semihost_read(file, bytes, 7);
    printf("%d: %d %d %.4s\n", mode, unwritten, unread, bytes);
  }
  return 0;
}

int main(int argc, char** argv) {
  if (argc == 4 && strcmp(argv[1], "copy") == 0) return copy(argv[2], argv[3]);
  if (argc == 3 && strcmp(argv[1], "remove") == 0) return unlink(argv[2]) == 0 ? 0 : 12;
  if (argc == 3 && strcmp(argv[1], "exit") == 0) return (int)strtol(argv[2], NULL, 10);
  if (argc == 2 && strcmp(argv[1], "clock") == 0) return show_clocks();
  if (argc == 2 && strcmp(argv[1], "features") == 0) return show_features();
  if (argc == 2 && strcmp(argv[1], "shout") == 0) {
    for (int letter = getchar(); letter != '\n'; letter = getchar()) putchar(letter & ~0x20);
    return 0;
  }
  for (int i = 1; i < argc; ++i) printf("%d: %s\n", i, argv[i]);
  return 0;
}

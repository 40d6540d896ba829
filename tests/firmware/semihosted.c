/* A stock picolibc program. Its first argument says what to do with the others. */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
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

int main(int argc, char** argv) {
  if (argc == 4 && strcmp(argv[1], "copy") == 0) return copy(argv[2], argv[3]);
  if (argc == 3 && strcmp(argv[1], "remove") == 0) return unlink(argv[2]) == 0 ? 0 : 12;
  if (argc == 3 && strcmp(argv[1], "exit") == 0) return (int)strtol(argv[2], NULL, 10);
  if (argc == 2 && strcmp(argv[1], "shout") == 0) {
    for (int letter = getchar(); letter != '\n'; letter = getchar()) putchar(letter & ~0x20);
    return 0;
  }
  for (int i = 1; i < argc; ++i) printf("%d: %s\n", i, argv[i]);
  return 0;
}

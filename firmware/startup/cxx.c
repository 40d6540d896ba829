/* What a C++ compiler expects of its library, which Debian does not have for this target. It is in
 * C, under the names of the Itanium ABI, so that a project in C alone can link the SDK. All are
 * weak, for a program that has its own. */

#include <stdlib.h>

#define WEAK __attribute__((weak))
#define SAME_AS(name) __attribute__((weak, alias(name)))

WEAK void* operator_new(size_t bytes) __asm__("_Znwj");
WEAK void operator_delete(void* block) __asm__("_ZdlPv");
WEAK void sized_delete(void* block, size_t bytes) __asm__("_ZdlPvj");
SAME_AS("_Znwj") void* array_new(size_t bytes) __asm__("_Znaj");
SAME_AS("_ZdlPv") void array_delete(void* block) __asm__("_ZdaPv");
SAME_AS("_ZdlPvj") void sized_array_delete(void* block, size_t bytes) __asm__("_ZdaPvj");
WEAK void call_pure_virtual(void) __asm__("__cxa_pure_virtual");
/* The destructors of static objects are registered with this. */
WEAK void* dso_handle __asm__("__dso_handle");

/* There are no exceptions, so it cannot fail in any other way. */
void* operator_new(size_t bytes) {
  void* const block = malloc(bytes != 0 ? bytes : 1);
  if (block == NULL) abort();
  return block;
}

void operator_delete(void* block) { free(block); }

void sized_delete(void* block, size_t bytes) {
  (void)bytes;
  operator_delete(block);
}

void call_pure_virtual(void) { abort(); }

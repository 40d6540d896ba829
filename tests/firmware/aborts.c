/* Uses only the board's library, which must have all that abort() and assert() need. */

#include <assert.h>
#include <stdlib.h>

#include "drivers/hardware.h"

int main(void) {
  const uint32_t has_dot_product = RVDLA_CSR_READ(misa) & RVDLA_MISA_CUSTOM;
  if (has_dot_product != 0) abort();
  assert(has_dot_product != 0);
  return 0;
}

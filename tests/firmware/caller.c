/* Loads the two memories of tests/system/kernel_job.py, makes the calls that the first lists, and
 * saves both. */

#include <semihost.h>

#include "drivers/hardware.h"
#include "kernels/kernels.h"

typedef uint32_t any_function(uint32_t, uint32_t, uint32_t, uint32_t, uint32_t, uint32_t);
typedef struct {
  any_function* function;
  uint32_t arguments[6];
  uint32_t result;
  uint32_t cycles;
  uint32_t saturations;
} call;

static const uintptr_t places[] = {RVDLA_RAM_BASE + 0x100000, RVDLA_EXTERNAL_BASE};
static const char* const names[] = {"near.bin", "far.bin"};

/* For rvdla_mov_sliced. The context is the kernel, and then its weights, bias and scales. */
rvdla_status convolve_band(const rvdla_tensor* in, const rvdla_window_config* config,
                           const rvdla_tensor* out, void* const* context) {
  if (in->element_type == RVDLA_TYPE_FX16)
    return ((rvdla_conv2d_fx16*)context[0])(in, context[1], context[2], config, out);
  return ((rvdla_conv2d_sa8*)context[0])(in, context[1], context[2], context[3], config, out);
}

int main(void) {
  int files[2];
  for (int i = 0; i < 2; ++i) {
    files[i] = sys_semihost_open(names[i], SH_OPEN_R_PLUS_B);
    if (sys_semihost_read(files[i], (void*)places[i], sys_semihost_flen(files[i])) != 0) return 1;
  }
  for (call* next = *(call**)places[0]; next->function != NULL; ++next) {
    const uint32_t* a = next->arguments;
    rvdla_saturations = 0;
    const uint32_t start = rvdla_cycles_low();
    next->result = next->function(a[0], a[1], a[2], a[3], a[4], a[5]);
    next->cycles = rvdla_cycles_low() - start;
    next->saturations = rvdla_saturations;
  }
  for (int i = 0; i < 2; ++i) {
    sys_semihost_seek(files[i], 0);
    if (sys_semihost_write(files[i], (void*)places[i], sys_semihost_flen(files[i])) != 0) return 1;
  }
  return 0;
}

/* Hands the calls that a plug-in has claimed to its driver. The linker puts this in front of
 * rvdla_call_kernel, so firmware with no plug-in has none of it. */

#include "runtime/plugins.h"

#include <string.h>

#include "runtime/layers.h"

rvdla_status call_on_core(const rvdla_stage_run* run,
                          const rvdla_loadable_call* call) __asm__("__real_rvdla_call_kernel");
rvdla_status call_on_any_unit(const rvdla_stage_run* run,
                              const rvdla_loadable_call* call) __asm__("__wrap_rvdla_call_kernel");

static rvdla_driver* drivers;

void rvdla_add_driver(rvdla_driver* driver) {
  driver->next = drivers;
  drivers = driver;
}

rvdla_status call_on_any_unit(const rvdla_stage_run* run, const rvdla_loadable_call* call) {
  if (call->kernel != RVDLA_UNIT_PLUGIN_KERNEL) return call_on_core(run, call);
  const rvdla_network* network = run->network;
  const rvdla_plugin_call* claimed = rvdla_in_loadable(network, call->config_offset);
  const char* name = rvdla_in_loadable(network, claimed->name_offset);
  const rvdla_driver* driver = drivers;
  while (driver != NULL && strcmp(driver->plugin, name) != 0) driver = driver->next;
  if (driver == NULL || call->operand_count > RVDLA_LOADABLE_MAX_OPERANDS)
    return RVDLA_BAD_LOADABLE;

  const rvdla_loadable_tensor* records = rvdla_in_loadable(network, call->operands_offset);
  rvdla_tensor operands[RVDLA_LOADABLE_MAX_OPERANDS];
  for (uint32_t i = 0; i < call->operand_count; ++i)
    operands[i] = rvdla_place_tensor(&records[i], run->regions);
  return driver->run(claimed->kernel, operands, call->operand_count,
                     rvdla_in_loadable(network, claimed->config_offset));
}

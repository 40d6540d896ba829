#include "runtime/network.h"

#include <string.h>

#include "drivers/dla.h"
#include "drivers/marker.h"

static void* at_offset(const rvdla_network* network, uint32_t offset) {
  return (uint8_t*)network->loadable + offset;
}

static rvdla_tensor arena_tensor(const rvdla_network* network,
                                 const rvdla_loadable_tensor* tensor) {
  return rvdla_hlp_dense((rvdla_tensor){
      .data = network->arena + tensor->arena_offset,
      .rank = 3,
      .shape = {tensor->height, tensor->width, tensor->channels},
      .element_type = tensor->element_type,
      .fractional_bits = tensor->fractional_bits,
  });
}

static rvdla_status run_convolution(const rvdla_network* network, const rvdla_tensor* in,
                                    const rvdla_loadable_kernel* kernel, const rvdla_tensor* out) {
  const rvdla_tensor weights = rvdla_hlp_dense((rvdla_tensor){
      .data = at_offset(network, kernel->weights_offset),
      .rank = 4,
      .shape = {out->shape[2], kernel->window.kernel_height, kernel->window.kernel_width,
                in->shape[2] / kernel->groups},
      .element_type = in->element_type,
      .fractional_bits = kernel->weight_fractional_bits,
  });
  const rvdla_tensor bias = rvdla_hlp_dense((rvdla_tensor){
      .data = at_offset(network, kernel->bias_offset),
      .rank = 1,
      .shape = {out->shape[2]},
      .element_type = RVDLA_TYPE_INT32,
      .fractional_bits = in->fractional_bits + weights.fractional_bits,
  });
  const rvdla_conv2d_config config = {kernel->window, kernel->groups, kernel->output_min,
                                      kernel->output_max};
  return rvdla_krn_conv2d_nhwc_fx16(in, &weights, &bias, &config, out);
}

static rvdla_status run_on_core(const rvdla_network* network, const rvdla_loadable_layer* layer) {
  const rvdla_loadable_kernel* kernel = at_offset(network, layer->body_offset);
  const rvdla_tensor in = arena_tensor(network, &layer->input);
  const rvdla_tensor out = arena_tensor(network, &layer->output);
  switch (layer->operation) {
    case RVDLA_OPERATION_CONVOLUTION: return run_convolution(network, &in, kernel, &out);
    case RVDLA_OPERATION_POOLING: {
      const rvdla_pool_config config = {kernel->window, kernel->output_min, kernel->output_max};
      return kernel->pool_kind == RVDLA_POOL_MAX ? rvdla_krn_maxpool_nhwc_fx16(&in, &config, &out)
                                                 : rvdla_krn_avepool_nhwc_fx16(&in, &config, &out);
    }
    default: return RVDLA_BAD_LOADABLE;
  }
}

static rvdla_status run_on_accelerator(const rvdla_network* network,
                                       const rvdla_loadable_layer* layer) {
  rvdla_dla_set_region(RVDLA_REGION_LOADABLE, network->loadable);
  rvdla_dla_set_region(RVDLA_REGION_ARENA, network->arena);
  rvdla_dla_start(at_offset(network, layer->body_offset), layer->command_count);
  return rvdla_dla_wait();
}

rvdla_status rvdla_network_open(const void* loadable, void* arena, rvdla_network* network) {
  const rvdla_loadable* header = loadable;
  if (header->magic != RVDLA_LOADABLE_MAGIC || header->version > RVDLA_LOADABLE_VERSION) {
    return RVDLA_BAD_LOADABLE;
  }
  network->loadable = header;
  network->arena = arena;
  network->input = arena_tensor(network, &header->input);
  network->output = arena_tensor(network, &header->output);

  const rvdla_loadable_layer* layers = at_offset(network, header->layers_offset);
  for (uint32_t i = 0; i < header->layer_count; ++i) {
    if (layers[i].unit != RVDLA_UNIT_DLA) continue;
    const rvdla_dla_build built = rvdla_dla_read_build();
    return memcmp(&built, &header->build, sizeof built) == 0 ? RVDLA_OK : RVDLA_WRONG_ACCELERATOR;
  }
  return RVDLA_OK;
}

rvdla_status rvdla_network_run(const rvdla_network* network, uint64_t start) {
  const rvdla_loadable_layer* layers = at_offset(network, network->loadable->layers_offset);
  for (uint32_t i = 0; i < network->loadable->layer_count; ++i) {
    const rvdla_loadable_layer* layer = &layers[i];
    rvdla_mark_layer(at_offset(network, layer->name_offset), i == 0 ? start : rvdla_cycles());
    const rvdla_status status = layer->unit == RVDLA_UNIT_DLA ? run_on_accelerator(network, layer)
                                                              : run_on_core(network, layer);
    if (status != RVDLA_OK) return status;
  }
  return RVDLA_OK;
}

const char* rvdla_network_class_name(const rvdla_network* network, uint32_t index) {
  if (index >= network->loadable->class_count) return NULL;
  const uint32_t* offsets = at_offset(network, network->loadable->classes_offset);
  return at_offset(network, offsets[index]);
}

#include "compiler/operators/traits.hpp"

namespace rvdla::compiler {
namespace {

bool has_formats(const Node& node, KernelFormats formats) {
  const auto* call = node.as<Call>();
  return call != nullptr && kernel_row(call->kernel).formats == formats;
}

bool is_transform(const Node& node, std::uint32_t kernel) {
  return node.as<Transform>() != nullptr && node.as<Transform>()->kernel == kernel;
}

}  // namespace

bool keeps_format(const Node& node) {
  return node.as<Pooling>() != nullptr || node.as<Permute>() != nullptr ||
         node.as<Reshape>() != nullptr || node.as<Pad>() != nullptr ||
         node.as<StridedCopy>() != nullptr || has_formats(node, KernelFormats::Same);
}

bool only_selects(const Node& node) {
  if (const auto* pool = node.as<Pooling>()) return pool->kind == RVDLA_POOL_MAX;
  if (const auto* call = node.as<Call>())
    return call->kernel == RVDLA_KERNEL_GATHER || call->kernel == RVDLA_KERNEL_EXTREME;
  return keeps_format(node) && node.as<Pad>() == nullptr;
}

bool is_conversion(const Node& node) { return is_transform(node, RVDLA_KERNEL_CONVERT); }

bool takes_indices(const Node& node, std::size_t input) {
  return input != 0 &&
         (has_formats(node, KernelFormats::Same) || has_formats(node, KernelFormats::Index));
}

bool gives_indices(const Node& node) { return has_formats(node, KernelFormats::Index); }

bool has_given_formats(const Node& node) { return has_formats(node, KernelFormats::Given); }

bool runs_in(const Node& node, std::uint32_t type) {
  const bool is_basic = type == RVDLA_TYPE_FX16 || type == RVDLA_TYPE_SA8 || type == RVDLA_TYPE_F32;
  return std::visit(
      Overloaded{[&](const Convolution&) { return type != RVDLA_TYPE_INT32; },
                 [&](const Pooling&) { return type != RVDLA_TYPE_INT32; },
                 [&](const Mean&) { return is_basic; }, [&](const Lrn&) { return is_basic; },
                 [&](const Elementwise&) { return is_basic; },
                 [&](const Transform&) { return is_basic; }, [](const Permute&) { return true; },
                 [](const Reshape&) { return true; }, [](const Pad&) { return true; },
                 [](const Concatenate&) { return true; }, [](const StridedCopy&) { return true; },
                 // A function of 8 or 16 bits becomes a table.
                 [&](const Call& call) {
                   return call.kernel == RVDLA_KERNEL_FUNCTION
                              ? is_basic
                              : kernel_row(call.kernel).takes(type);
                 }},
      node.operation);
}

std::optional<Format> fixed_format(const Node& node, std::uint32_t type) {
  if (gives_indices(node)) return Format::int32();
  const bool is_positive =
      is_transform(node, RVDLA_KERNEL_SIGM) || is_transform(node, RVDLA_KERNEL_SOFTMAX);
  const bool is_signed =
      is_transform(node, RVDLA_KERNEL_TANH) || is_transform(node, RVDLA_KERNEL_L2_NORMALIZE);
  if (!is_positive && !is_signed) return std::nullopt;
  if (type == RVDLA_TYPE_F32) return Format::f32();
  if (type == RVDLA_TYPE_FX16) return Format::fx16(15);
  return is_positive ? Format::sa8(0x1p-8F, INT8_MIN) : Format::sa8(0x1p-7F, 0);
}

std::optional<rvdla_function_config> function_of(const Node& node) {
  if (const auto* call = node.as<Call>(); call != nullptr && call->kernel == RVDLA_KERNEL_FUNCTION)
    return std::get<rvdla_function_config>(call->config);
  const auto* transform = node.as<Transform>();
  if (transform == nullptr) return std::nullopt;
  switch (transform->kernel) {
    case RVDLA_KERNEL_CONVERT: return {{RVDLA_FUNCTION_CLAMP, node.range.min, node.range.max}};
    case RVDLA_KERNEL_LEAKY_RELU: return {{RVDLA_FUNCTION_LEAKY_RELU, transform->gain, 0}};
    case RVDLA_KERNEL_SIGM: return {{RVDLA_FUNCTION_SIGMOID, 0, 0}};
    case RVDLA_KERNEL_TANH: return {{RVDLA_FUNCTION_TANH, 0, 0}};
    default: return std::nullopt;
  }
}

std::optional<Call> call_in_f32(const Node& node) {
  const auto binary = [](std::uint32_t operation) {
    return Call{RVDLA_KERNEL_BINARY, rvdla_binary_config{operation}};
  };
  if (const auto* call = node.as<Call>()) return *call;
  if (const auto function = function_of(node)) return Call{RVDLA_KERNEL_FUNCTION, *function};
  if (const auto* mean = node.as<Mean>()) {
    const std::uint32_t reduction = mean->sums ? RVDLA_REDUCTION_SUM : RVDLA_REDUCTION_MEAN;
    return Call{RVDLA_KERNEL_REDUCE, rvdla_reduce_config{reduction, 0}};
  }
  std::uint32_t kernel = 0;
  if (const auto* elementwise = node.as<Elementwise>()) kernel = elementwise->kernel;
  if (const auto* transform = node.as<Transform>()) kernel = transform->kernel;
  switch (kernel) {
    case RVDLA_KERNEL_ELTWISE_ADD: return binary(RVDLA_BINARY_ADD);
    case RVDLA_KERNEL_ELTWISE_SUB: return binary(RVDLA_BINARY_SUB);
    case RVDLA_KERNEL_ELTWISE_MUL: return binary(RVDLA_BINARY_MUL);
    case RVDLA_KERNEL_ELTWISE_MIN: return binary(RVDLA_BINARY_MIN);
    case RVDLA_KERNEL_ELTWISE_MAX: return binary(RVDLA_BINARY_MAX);
    case RVDLA_KERNEL_PRELU: return binary(RVDLA_BINARY_PRELU);
    case RVDLA_KERNEL_L2_NORMALIZE: return Call{RVDLA_KERNEL_L2_NORMALIZE_F32};
    case RVDLA_KERNEL_SOFTMAX:
      return Call{RVDLA_KERNEL_SOFTMAX_F32, rvdla_gain_config{node.as<Transform>()->gain}};
    default: return std::nullopt;
  }
}

}  // namespace rvdla::compiler

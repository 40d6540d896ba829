#pragma once

#include <algorithm>
#include <array>
#include <string_view>

#include "spec/kernels.h"

namespace rvdla::compiler {

struct KernelNames {
  std::uint32_t kernel;
  std::string_view operation;  // For people.
  std::string_view function;   // Between rvdla_krn_ and the format.
  std::string_view sources;    // The files of firmware/kernels that it needs, beyond tensor.c.
};

inline const KernelNames& kernel_names(std::uint32_t kernel) {
  static constexpr std::array<KernelNames, 19> kAll{{
      {RVDLA_KERNEL_CONV2D, "conv", "conv2d_nhwc", "sums convolution"},
      {RVDLA_KERNEL_DEPTHWISE_CONV2D, "conv", "depthwise_conv2d_nhwc", "depthwise"},
      {RVDLA_KERNEL_GROUP_CONV2D, "conv", "group_conv2d_nhwc", "sums convolution"},
      {RVDLA_KERNEL_MAXPOOL, "maxpool", "maxpool_nhwc", "pooling"},
      {RVDLA_KERNEL_AVEPOOL, "avepool", "avepool_nhwc", "pooling"},
      {RVDLA_KERNEL_LRN, "lrn", "lrn_nhwc", "lrn"},
      {RVDLA_KERNEL_PERMUTE, "permute", "permute", "rectifiers diverse"},
      {RVDLA_KERNEL_CONVERT, "convert", "convert", "rectifiers"},
      {RVDLA_KERNEL_LEAKY_RELU, "leaky_relu", "leaky_relu", "rectifiers"},
      {RVDLA_KERNEL_PRELU, "prelu", "prelu", "rectifiers"},
      {RVDLA_KERNEL_SIGM, "sigmoid", "sigm", "squashing"},
      {RVDLA_KERNEL_TANH, "tanh", "tanh", "squashing"},
      {RVDLA_KERNEL_SOFTMAX, "softmax", "softmax", "squashing"},
      {RVDLA_KERNEL_L2_NORMALIZE, "l2_normalize", "l2_normalize", "squashing"},
      {RVDLA_KERNEL_ELTWISE_ADD, "add", "eltwise_add", "eltwise"},
      {RVDLA_KERNEL_ELTWISE_SUB, "sub", "eltwise_sub", "eltwise"},
      {RVDLA_KERNEL_ELTWISE_MUL, "mul", "eltwise_mul", "eltwise"},
      {RVDLA_KERNEL_ELTWISE_MIN, "min", "eltwise_min", "eltwise"},
      {RVDLA_KERNEL_ELTWISE_MAX, "max", "eltwise_max", "eltwise"},
  }};
  return *std::find_if(kAll.begin(), kAll.end(),
                       [kernel](const KernelNames& names) { return names.kernel == kernel; });
}

}  // namespace rvdla::compiler

#pragma once

/* Layers that run on the core, as rvdla_krn_<function>_[layout_]<formats>[_specialisation]. Each
 * takes its inputs, then its configuration, then its outputs, and checks them all before it writes
 * anything. docs/kernels.md has the preconditions and cycles, and docs/arithmetic.md the rounding,
 * which is the accelerator's. The _xdot kernels need a core with the packed dot product. */

#include "kernels/tensor.h"

#ifdef __cplusplus
extern "C" {
#endif

#define RVDLA_KERNEL RVDLA_LIBRARY rvdla_status

/* Convolution. Images are [y][x][channel], and weights [output][ky][kx][input / groups]. The bias
 * is an int32 for each output, at the scale of the sums. `scales` is int32 [outputs or 1][2]: the
 * rvdla_scale from sums to outputs. */
typedef rvdla_status rvdla_conv2d_fx16(const rvdla_tensor* in, const rvdla_tensor* weights,
                                       const rvdla_tensor* bias, const rvdla_window_config* config,
                                       const rvdla_tensor* out);
typedef rvdla_status rvdla_conv2d_sa8(const rvdla_tensor* in, const rvdla_tensor* weights,
                                      const rvdla_tensor* bias, const rvdla_tensor* scales,
                                      const rvdla_window_config* config, const rvdla_tensor* out);

RVDLA_LIBRARY rvdla_conv2d_fx16 rvdla_krn_conv2d_nhwc_fx16, rvdla_krn_conv2d_nhwc_fx16_xdot;
RVDLA_LIBRARY rvdla_conv2d_sa8 rvdla_krn_conv2d_nhwc_sa8, rvdla_krn_conv2d_nhwc_sa8_xdot;
/* The weights' last dimension gives the number of groups. */
RVDLA_LIBRARY rvdla_conv2d_fx16 rvdla_krn_group_conv2d_nhwc_fx16,
    rvdla_krn_group_conv2d_nhwc_fx16_xdot;
RVDLA_LIBRARY rvdla_conv2d_sa8 rvdla_krn_group_conv2d_nhwc_sa8,
    rvdla_krn_group_conv2d_nhwc_sa8_xdot;
/* A group for each input channel, with one output or several. */
RVDLA_LIBRARY rvdla_conv2d_fx16 rvdla_krn_depthwise_conv2d_nhwc_fx16;
RVDLA_LIBRARY rvdla_conv2d_sa8 rvdla_krn_depthwise_conv2d_nhwc_sa8;
/* Input i and tap k add to output i * stride + k * dilation - pad. The pads crop the output. */
RVDLA_LIBRARY rvdla_conv2d_fx16 rvdla_krn_transpose_conv2d_nhwc_fx16;
RVDLA_LIBRARY rvdla_conv2d_sa8 rvdla_krn_transpose_conv2d_nhwc_sa8;

/* Fully connected: in [rows][inputs], weights [outputs][inputs], out [rows][outputs]. */
typedef rvdla_status rvdla_dense_fx16(const rvdla_tensor* in, const rvdla_tensor* weights,
                                      const rvdla_tensor* bias, const rvdla_range* range,
                                      const rvdla_tensor* out);
typedef rvdla_status rvdla_dense_sa8(const rvdla_tensor* in, const rvdla_tensor* weights,
                                     const rvdla_tensor* bias, const rvdla_tensor* scales,
                                     const rvdla_range* range, const rvdla_tensor* out);
RVDLA_LIBRARY rvdla_dense_fx16 rvdla_krn_fully_connected_fx16, rvdla_krn_fully_connected_fx16_xdot;
RVDLA_LIBRARY rvdla_dense_sa8 rvdla_krn_fully_connected_sa8, rvdla_krn_fully_connected_sa8_xdot;

/* The same shapes, with plain sums that wrap at 32 bits. */
typedef rvdla_status rvdla_matmul(const rvdla_tensor* in, const rvdla_tensor* weights,
                                  const rvdla_tensor* out);
RVDLA_LIBRARY rvdla_matmul rvdla_krn_matmul_int32, rvdla_krn_matmul_fx16_fx16_int32,
    rvdla_krn_matmul_fx16_fx16_int32_xdot;

/* Recurrent cells, over a sequence: in [steps][inputs], out [steps][units]. `state` is the output
 * before the first step, [units], in the format of `out`. The weights are [gates * units][inputs or
 * units], each with an int32 bias at the scale of its sums. */
typedef struct {
  const rvdla_tensor* input_weights;
  const rvdla_tensor* input_bias;
  const rvdla_tensor* state_weights;
  const rvdla_tensor* state_bias;
} rvdla_recurrent_weights;

typedef rvdla_status rvdla_cell(const rvdla_tensor* in, const rvdla_tensor* state,
                                const rvdla_recurrent_weights* weights,
                                const rvdla_recurrent_config* config, const rvdla_tensor* out);
RVDLA_LIBRARY rvdla_cell rvdla_krn_rnn_cell_fx16, rvdla_krn_rnn_cell_sa8;
/* The gates are reset, update and new. The reset gate scales the state's sum, bias included. */
RVDLA_LIBRARY rvdla_cell rvdla_krn_gru_cell_fx16, rvdla_krn_gru_cell_sa8;
/* The gates are input, forget, new and output. `cell` is fx16 [units], and is updated in place. */
typedef rvdla_status rvdla_lstm(const rvdla_tensor* in, const rvdla_tensor* state,
                                const rvdla_recurrent_weights* weights,
                                const rvdla_recurrent_config* config, const rvdla_tensor* cell,
                                const rvdla_tensor* out);
RVDLA_LIBRARY rvdla_lstm rvdla_krn_lstm_cell_fx16, rvdla_krn_lstm_cell_sa8;

/* Pooling. The formats of both images are the same, and each window holds an input pixel. */
typedef rvdla_status rvdla_pool(const rvdla_tensor* in, const rvdla_window_config* config,
                                const rvdla_tensor* out);
RVDLA_LIBRARY rvdla_pool rvdla_krn_maxpool_nhwc_fx16, rvdla_krn_maxpool_nhwc_sa8;
RVDLA_LIBRARY rvdla_pool rvdla_krn_avepool_nhwc_fx16, rvdla_krn_avepool_nhwc_sa8;

/* Diverse. The position of the first of the largest elements, in row-major order. */
RVDLA_KERNEL rvdla_krn_argmax_fx16(const rvdla_tensor* in, uint32_t* index);
RVDLA_KERNEL rvdla_krn_argmax_sa8(const rvdla_tensor* in, uint32_t* index);
typedef rvdla_status rvdla_permute(const rvdla_tensor* in, const rvdla_permute_config* config,
                                   const rvdla_tensor* out);
RVDLA_LIBRARY rvdla_permute rvdla_krn_permute_fx16, rvdla_krn_permute_sa8;
/* Local response normalisation. `coefficients` is int32 [config->lrn.coefficients]. */
RVDLA_KERNEL rvdla_krn_lrn_nhwc_fx16(const rvdla_tensor* in, const rvdla_tensor* coefficients,
                                     const rvdla_lrn_config* config, const rvdla_tensor* out);

/* Transforms. `in` and `out` have one shape, any strides and each its own format, and may be the
 * same memory. Softmax and L2 normalisation work along the last dimension. */
typedef rvdla_status rvdla_transform(const rvdla_tensor* in, const rvdla_tensor* out);
typedef rvdla_status rvdla_gain_transform(const rvdla_tensor* in, const rvdla_gain_config* config,
                                          const rvdla_tensor* out);
RVDLA_LIBRARY rvdla_transform rvdla_krn_relu_fx16, rvdla_krn_relu_sa8;
RVDLA_LIBRARY rvdla_transform rvdla_krn_relu6_fx16, rvdla_krn_relu6_sa8;
RVDLA_LIBRARY rvdla_gain_transform rvdla_krn_leaky_relu_fx16, rvdla_krn_leaky_relu_sa8;
RVDLA_LIBRARY rvdla_transform rvdla_krn_sigm_fx16, rvdla_krn_sigm_sa8;
RVDLA_LIBRARY rvdla_transform rvdla_krn_tanh_fx16, rvdla_krn_tanh_sa8;
RVDLA_LIBRARY rvdla_gain_transform rvdla_krn_softmax_fx16, rvdla_krn_softmax_sa8;
RVDLA_LIBRARY rvdla_transform rvdla_krn_l2_normalize_fx16, rvdla_krn_l2_normalize_sa8;
/* A dimension of 1 in `slopes` is broadcast. */
RVDLA_KERNEL rvdla_krn_prelu_fx16(const rvdla_tensor* in, const rvdla_tensor* slopes,
                                  const rvdla_tensor* out);
RVDLA_KERNEL rvdla_krn_prelu_sa8(const rvdla_tensor* in, const rvdla_tensor* slopes,
                                 const rvdla_tensor* out);
/* Copies, broadcasts and clamps into either format. */
typedef rvdla_status rvdla_convert(const rvdla_tensor* in, const rvdla_range* range,
                                   const rvdla_tensor* out);
RVDLA_LIBRARY rvdla_convert rvdla_krn_convert_fx16, rvdla_krn_convert_sa8;

/* Element-wise. All three have one rank, any strides and each its own format. An input's dimension
 * of 1 is broadcast. */
typedef rvdla_status rvdla_eltwise(const rvdla_tensor* first, const rvdla_tensor* second,
                                   const rvdla_range* range, const rvdla_tensor* out);
RVDLA_LIBRARY rvdla_eltwise rvdla_krn_eltwise_add_fx16, rvdla_krn_eltwise_add_sa8;
RVDLA_LIBRARY rvdla_eltwise rvdla_krn_eltwise_sub_fx16, rvdla_krn_eltwise_sub_sa8;
RVDLA_LIBRARY rvdla_eltwise rvdla_krn_eltwise_mul_fx16, rvdla_krn_eltwise_mul_sa8;
RVDLA_LIBRARY rvdla_eltwise rvdla_krn_eltwise_min_fx16, rvdla_krn_eltwise_min_sa8;
RVDLA_LIBRARY rvdla_eltwise rvdla_krn_eltwise_max_fx16, rvdla_krn_eltwise_max_sa8;

#ifdef __cplusplus
}
#endif

/* Recurrent cells. A gate's two sums are each brought to GATE_BITS fractional bits and added. */

#include "kernels/sums.h"
#include "kernels/unit_math.h"

enum { GATE_BITS = 16 };

typedef enum { CELL_RNN = 1, CELL_GRU = 3, CELL_LSTM = 4 } cell_kind; /* By its number of gates. */

/* One of a cell's two matrices, and the vector that it meets in this step. */
typedef struct {
  const rvdla_tensor* weights;
  const int32_t* bias;
  const char* vector;
  rvdla_patch patch;
  rvdla_scale scale; /* sa8 */
  int32_t shift;     /* fx16 */
} projection;

typedef struct {
  projection input;
  projection state;
  int32_t units;
  const rvdla_tensor* out;
  unit_format format;
  rvdla_scale from_gate; /* To the output's steps. */
  rvdla_scale to_unit;   /* From them, to 30 fractional bits. */
} cell_state;

static rvdla_status prepare_projection(const rvdla_tensor* vectors, const rvdla_tensor* weights,
                                       const rvdla_tensor* bias, uint32_t rows,
                                       projection* result) {
  RVDLA_CHECK(is_tensor(weights, 2, vectors->element_type) && is_tensor(bias, 1, RVDLA_TYPE_INT32),
              RVDLA_BAD_TENSOR);
  RVDLA_CHECK(
      weights->shape[0] == rows && bias->shape[0] == rows && weights->shape[1] == vectors->shape[1],
      RVDLA_SHAPE_MISMATCH);
  *result = (projection){.weights = weights,
                         .bias = bias->data,
                         .patch = {.rows = 1,
                                   .runs = 1,
                                   .length = (int32_t)weights->shape[1],
                                   .input_zero_point = vectors->zero_point,
                                   .weight_zero_point = weights->zero_point}};
  if (vectors->element_type == RVDLA_TYPE_SA8) {
    result->scale = rvdla_scale_of_ratio(vectors->scale, weights->scale, 1, GATE_BITS);
    return RVDLA_OK;
  }
  result->shift = bias->fractional_bits - GATE_BITS;
  return bias->fractional_bits == vectors->fractional_bits + weights->fractional_bits &&
                 bias->fractional_bits >= 0
             ? RVDLA_OK
             : RVDLA_BAD_FORMAT;
}

static int32_t project(const projection* how, int32_t row) {
  const char* weights =
      advanced(how->weights, how->weights->data, row * how->weights->mem_stride[0]);
  if (how->weights->element_type == RVDLA_TYPE_SA8) {
    return rescale(
        (int32_t)(plain_sum(&how->patch, how->vector, weights, RVDLA_TYPE_SA8) + how->bias[row]),
        how->scale);
  }
  const int64_t sum =
      plain_sum(&how->patch, how->vector, weights, RVDLA_TYPE_FX16) + how->bias[row];
  return how->shift >= 0 ? shift_wide(sum, how->shift) : shift_left(saturate_32(sum), -how->shift);
}

static int32_t gate_sum(const cell_state* cell, int32_t gate, int32_t unit) {
  const int32_t row = gate * cell->units + unit;
  return saturate_32((int64_t)project(&cell->input, row) + project(&cell->state, row));
}

static int32_t gate_sigmoid(int32_t sum) {
  return unit_sigmoid(shift_left(sum, ARGUMENT_BITS - GATE_BITS));
}
static int32_t gate_tanh(int32_t sum) {
  return unit_tanh(shift_left(sum, ARGUMENT_BITS - GATE_BITS));
}

static int32_t step_rnn(const cell_state* cell, int32_t unit, uint32_t activation) {
  const int32_t sum = gate_sum(cell, 0, unit);
  if (activation == RVDLA_ACTIVATION_TANH) return from_unit(gate_tanh(sum), 0, &cell->format);
  if (activation == RVDLA_ACTIVATION_SIGM) return from_unit(gate_sigmoid(sum), 0, &cell->format);
  const bounds within = bounds_of(cell->out, whole_range(cell->out->element_type));
  return bounded(rescale(activation == RVDLA_ACTIVATION_RELU && sum < 0 ? 0 : sum, cell->from_gate),
                 &within);
}

static int32_t step_gru(const cell_state* cell, int32_t unit) {
  const int32_t reset = gate_sigmoid(gate_sum(cell, 0, unit));
  const int32_t update = gate_sigmoid(gate_sum(cell, 1, unit));
  const int32_t row = 2 * cell->units + unit;
  const int32_t fresh = gate_tanh(saturate_32((int64_t)project(&cell->input, row) +
                                              multiply_q31(reset, project(&cell->state, row))));
  const int32_t element =
      load_element(advanced(cell->out, cell->state.vector, unit), cell->out->element_type);
  const int32_t old = shift_left(rescale(element - cell->out->zero_point, cell->to_unit), 1);
  return from_unit(
      saturate_32((int64_t)multiply_q31(INT32_MAX - update, fresh) + multiply_q31(update, old)), 0,
      &cell->format);
}

static int32_t step_lstm(const cell_state* cell, int32_t unit, const rvdla_tensor* memory) {
  const bounds within = bounds_of(memory, whole_range(RVDLA_TYPE_FX16));
  int16_t* kept = (int16_t*)memory->data + unit;
  const int64_t fresh =
      multiply_q31(gate_sigmoid(gate_sum(cell, 0, unit)), gate_tanh(gate_sum(cell, 2, unit)));
  const int64_t forget = gate_sigmoid(gate_sum(cell, 1, unit));
  *kept = (int16_t)bounded(shift_wide(forget * *kept + fresh * (1 << memory->fractional_bits), 31),
                           &within);
  const int32_t squashed = unit_tanh(shift_left(*kept, ARGUMENT_BITS - memory->fractional_bits));
  return from_unit(multiply_q31(gate_sigmoid(gate_sum(cell, 3, unit)), squashed), 0, &cell->format);
}

/* `memory` is an LSTM's cell. */
static rvdla_status recur(cell_kind kind, uint32_t type, const rvdla_tensor* in,
                          const rvdla_tensor* state, const rvdla_recurrent_weights* weights,
                          const rvdla_recurrent_config* config, const rvdla_tensor* memory,
                          const rvdla_tensor* out) {
  RVDLA_CHECK(is_tensor(in, 2, type) && is_tensor(state, 1, type) && is_tensor(out, 2, type) &&
                  weights != NULL,
              RVDLA_BAD_TENSOR);
  RVDLA_CHECK(config != NULL && config->reversed <= 1 &&
                  (kind == CELL_RNN ? config->activation <= RVDLA_ACTIVATION_SIGM
                                    : config->activation == RVDLA_ACTIVATION_TANH),
              RVDLA_BAD_CONFIG);
  RVDLA_CHECK(out->shape[0] == in->shape[0] && out->shape[1] == state->shape[0],
              RVDLA_SHAPE_MISMATCH);
  RVDLA_CHECK(same_format(state, out), RVDLA_BAD_FORMAT);
  if (kind == CELL_LSTM) {
    RVDLA_CHECK(is_tensor(memory, 1, RVDLA_TYPE_FX16), RVDLA_BAD_TENSOR);
    RVDLA_CHECK(memory->shape[0] == state->shape[0], RVDLA_SHAPE_MISMATCH);
    RVDLA_CHECK(memory->fractional_bits >= 0 && memory->fractional_bits <= 15, RVDLA_BAD_FORMAT);
  }
  const rvdla_tensor gate = {.element_type = RVDLA_TYPE_FX16, .fractional_bits = GATE_BITS};
  cell_state cell = {.units = (int32_t)state->shape[0],
                     .out = out,
                     .format = unit_format_of(out),
                     .from_gate = scale_between(&gate, out),
                     .to_unit = rvdla_scale_of_ratio(float_step_of(out), 1, 1, 30)};
  const uint32_t rows = (uint32_t)kind * state->shape[0];
  RVDLA_TRY(prepare_projection(in, weights->input_weights, weights->input_bias, rows, &cell.input));
  RVDLA_TRY(
      prepare_projection(out, weights->state_weights, weights->state_bias, rows, &cell.state));

  cell.state.vector = state->data;
  for (uint32_t step = 0; step < in->shape[0]; ++step) {
    const int32_t time = (int32_t)(config->reversed ? in->shape[0] - 1 - step : step);
    char* result = advanced(out, out->data, time * out->mem_stride[0]);
    cell.input.vector = advanced(in, in->data, time * in->mem_stride[0]);
    for (int32_t unit = 0; unit < cell.units; ++unit) {
      store_element(advanced(out, result, unit),
                    kind == CELL_RNN   ? step_rnn(&cell, unit, config->activation)
                    : kind == CELL_GRU ? step_gru(&cell, unit)
                                       : step_lstm(&cell, unit, memory),
                    type);
    }
    cell.state.vector = result;
  }
  return RVDLA_OK;
}

#define RVDLA_CELLS(format, type)                                                                \
  rvdla_status rvdla_krn_rnn_cell_##format(                                                      \
      const rvdla_tensor* in, const rvdla_tensor* state, const rvdla_recurrent_weights* weights, \
      const rvdla_recurrent_config* config, const rvdla_tensor* out) {                           \
    return recur(CELL_RNN, type, in, state, weights, config, NULL, out);                         \
  }                                                                                              \
  rvdla_status rvdla_krn_gru_cell_##format(                                                      \
      const rvdla_tensor* in, const rvdla_tensor* state, const rvdla_recurrent_weights* weights, \
      const rvdla_recurrent_config* config, const rvdla_tensor* out) {                           \
    return recur(CELL_GRU, type, in, state, weights, config, NULL, out);                         \
  }                                                                                              \
  rvdla_status rvdla_krn_lstm_cell_##format(                                                     \
      const rvdla_tensor* in, const rvdla_tensor* state, const rvdla_recurrent_weights* weights, \
      const rvdla_recurrent_config* config, const rvdla_tensor* cell, const rvdla_tensor* out) { \
    return recur(CELL_LSTM, type, in, state, weights, config, cell, out);                        \
  }

RVDLA_CELLS(fx16, RVDLA_TYPE_FX16)
RVDLA_CELLS(sa8, RVDLA_TYPE_SA8)

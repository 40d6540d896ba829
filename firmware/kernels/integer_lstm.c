/* TensorFlow Lite's LSTM of 8-bit weights and activations, with 16-bit gates and cell state. */

#include "kernels/short_math.h"

enum { LSTM_INPUT_GATE, LSTM_FORGET_GATE, LSTM_CANDIDATE, LSTM_OUTPUT_GATE, LSTM_GATES };

/* Each array has a part for each gate, but for those of the projection. */
typedef struct {
  const rvdla_integer_lstm_config* config;
  uint32_t inputs;
  uint32_t cells;
  uint32_t outputs;
  const int8_t* input_weights;
  const int8_t* recurrent_weights;
  const int8_t* projection;
  const rvdla_lstm_row* rows;
  const int32_t* projection_bias;
  const rvdla_lstm_gate* gates;
  int16_t* sums;
  int32_t output_zero_point;
} integer_lstm;

static void normalise_gate(int16_t* sums, uint32_t cells, const rvdla_lstm_row* rows,
                           const rvdla_lstm_gate* gate) {
  int64_t total = 0;
  int64_t squares = 0;
  for (uint32_t i = 0; i < cells; ++i) {
    total += sums[i];
    squares += sums[i] * sums[i];
  }
  /* The mean has 10 more fractional bits than the sums. */
  /* NOLINTNEXTLINE(clang-analyzer-core.DivideZero): no valid tensor is empty. */
  const int32_t mean = (int32_t)(total * 1024 / (int32_t)cells);
  const int64_t variance = (squares * ((1 << 20) / cells) - (int64_t)mean * mean) / (1 << 20);
  const rvdla_scale inverse = inverse_root(variance < 1 ? gate->least_variance : (int32_t)variance);
  for (uint32_t i = 0; i < cells; ++i) {
    const uint32_t deviation = (uint32_t)rescale(1024 * sums[i] - mean, inverse);
    const int32_t weighted =
        wrapping_sum((int32_t)(deviation * (uint32_t)rows[i].norm_weight), rows[i].norm_bias);
    sums[i] = (int16_t)saturate_16(rescale(shift_right(weighted, 10), gate->norm));
  }
}

static int32_t add_to_gate(int32_t sum, int32_t term, rvdla_scale scale) {
  return saturate_16(wrapping_sum(sum, rescale(term, scale)));
}

/* What a gate's activation takes, with 12 fractional bits. */
static const int16_t* sum_gate(const integer_lstm* layer, uint32_t which, const int8_t* x,
                               const int8_t* hidden, const int16_t* cell) {
  const uint32_t first = which * layer->cells;
  const rvdla_lstm_gate* gate = &layer->gates[which];
  const rvdla_lstm_row* rows = layer->rows + first;
  int16_t* sums = layer->sums + first;
  for (uint32_t i = 0; i < layer->cells; ++i) {
    const int32_t of_input =
        dot_bytes(x, layer->input_weights + (first + i) * layer->inputs, layer->inputs);
    const int32_t of_hidden =
        dot_bytes(hidden, layer->recurrent_weights + (first + i) * layer->outputs, layer->outputs);
    int32_t sum = add_to_gate(0, wrapping_sum(of_input, rows[i].input_bias), gate->input);
    sum = add_to_gate(sum, wrapping_sum(of_hidden, rows[i].recurrent_bias), gate->recurrent);
    sums[i] = (int16_t)add_to_gate(sum, cell[i] * rows[i].peephole, gate->peephole);
  }
  if (layer->config->normalises != 0) normalise_gate(sums, layer->cells, rows, gate);
  return sums;
}

static void update_cells(const integer_lstm* layer, const int8_t* x, const int8_t* hidden,
                         int16_t* cell) {
  const rvdla_integer_lstm_config* config = layer->config;
  const int16_t* forget = sum_gate(layer, LSTM_FORGET_GATE, x, hidden, cell);
  const int16_t* candidate = sum_gate(layer, LSTM_CANDIDATE, x, hidden, cell);
  const int16_t* input = NULL;
  if (config->couples_gates == 0) input = sum_gate(layer, LSTM_INPUT_GATE, x, hidden, cell);
  for (uint32_t i = 0; i < layer->cells; ++i) {
    const int32_t kept = short_sigmoid(forget[i]);
    const int32_t taken = input != NULL ? short_sigmoid(input[i]) : INT16_MAX - kept;
    const int32_t added = shift_right(taken * short_tanh(candidate[i], 12), 30 - config->cell_bits);
    const int32_t sum = shift_right(kept * cell[i], 15) + added;
    cell[i] = (int16_t)limited(sum, config->cell_range.min, config->cell_range.max);
  }
}

static void integer_lstm_step(const integer_lstm* layer, const int8_t* x, const int8_t* hidden,
                              int16_t* cell, int8_t* y) {
  const rvdla_integer_lstm_config* config = layer->config;
  update_cells(layer, x, hidden, cell);
  const int16_t* gate = sum_gate(layer, LSTM_OUTPUT_GATE, x, hidden, cell);
  /* The input gate's sums are spent by now. */
  int8_t* gated = config->projects != 0 ? (int8_t*)layer->sums : y;
  for (uint32_t i = 0; i < layer->cells; ++i) {
    const int32_t product = short_sigmoid(gate[i]) * short_tanh(cell[i], config->cell_bits);
    const int32_t element = wrapping_sum(rescale(product, config->gated), config->gated_zero_point);
    gated[i] = (int8_t)limited(element, INT8_MIN, INT8_MAX);
  }
  if (config->projects == 0) return;
  for (uint32_t i = 0; i < layer->outputs; ++i) {
    const int32_t sum = dot_bytes(gated, layer->projection + i * layer->cells, layer->cells);
    const int32_t steps = rescale(wrapping_sum(sum, layer->projection_bias[i]), config->projected);
    y[i] = (int8_t)limited(wrapping_sum(steps, layer->output_zero_point),
                           config->projected_range.min, config->projected_range.max);
  }
}

static bool are_lstm_scales(const integer_lstm* layer) {
  bool valid = is_scale(&layer->config->gated) && is_scale(&layer->config->projected);
  for (const rvdla_lstm_gate* gate = layer->gates; gate != layer->gates + LSTM_GATES; ++gate) {
    valid = valid && is_scale(&gate->input) && is_scale(&gate->recurrent) &&
            is_scale(&gate->peephole) && is_scale(&gate->norm);
  }
  return valid;
}

/* `in` is [batch][steps][inputs], and the weights are [gate][cells][inputs or outputs]. */
rvdla_status rvdla_krn_integer_lstm_sa8(
    const rvdla_tensor* in, const rvdla_tensor* hidden, const rvdla_tensor* cell,
    const rvdla_tensor* input_weights, const rvdla_tensor* recurrent_weights,
    const rvdla_tensor* rows, const rvdla_tensor* gates, const rvdla_tensor* projection,
    const rvdla_tensor* projection_bias, const rvdla_integer_lstm_config* config,
    const rvdla_tensor* out, const rvdla_tensor* next_cell, const rvdla_tensor* sums) {
  const rvdla_tensor* const bytes[] = {in,         hidden, input_weights, recurrent_weights,
                                       projection, out};
  const rvdla_tensor* const halves[] = {cell, next_cell, sums};
  const rvdla_tensor* const words[] = {rows, gates, projection_bias};
  for (int i = 0; i < 6; ++i) {
    RVDLA_CHECK(is_packed(bytes[i], RVDLA_TYPE_SA8) && is_packed(halves[i / 2], RVDLA_TYPE_SA16) &&
                    is_packed(words[i / 2], RVDLA_TYPE_INT32),
                RVDLA_BAD_TENSOR);
  }
  RVDLA_CHECK(config != NULL && config->cell_bits >= 9 && config->cell_bits <= 15,
              RVDLA_BAD_CONFIG);
  const uint32_t batch = in->shape[1];
  const uint32_t steps = in->shape[2];
  const uint32_t inputs = in->shape[3];
  const uint32_t cells = cell->shape[3];
  const uint32_t outputs = hidden->shape[3];
  const bool projection_fits = config->projects != 0
                                   ? rvdla_hlp_elements(projection) == outputs * cells &&
                                         rvdla_hlp_elements(projection_bias) == outputs
                                   : outputs == cells;
  RVDLA_CHECK(rvdla_hlp_elements(hidden) == batch * outputs &&
                  rvdla_hlp_elements(cell) == batch * cells &&
                  shapes_agree(cell, next_cell, false) &&
                  rvdla_hlp_elements(out) == batch * steps * outputs && projection_fits &&
                  rvdla_hlp_elements(input_weights) == LSTM_GATES * cells * inputs &&
                  rvdla_hlp_elements(recurrent_weights) == LSTM_GATES * cells * outputs &&
                  rvdla_hlp_elements(sums) == LSTM_GATES * cells &&
                  rvdla_hlp_dense_bytes(rows) == LSTM_GATES * cells * sizeof(rvdla_lstm_row) &&
                  rvdla_hlp_dense_bytes(gates) == LSTM_GATES * sizeof(rvdla_lstm_gate),
              RVDLA_SHAPE_MISMATCH);
  const integer_lstm layer = {.config = config,
                              .inputs = inputs,
                              .cells = cells,
                              .outputs = outputs,
                              .input_weights = input_weights->data,
                              .recurrent_weights = recurrent_weights->data,
                              .projection = projection->data,
                              .rows = rows->data,
                              .projection_bias = projection_bias->data,
                              .gates = gates->data,
                              .sums = sums->data,
                              .output_zero_point = hidden->zero_point};
  RVDLA_CHECK(are_lstm_scales(&layer), RVDLA_BAD_FORMAT);

  const int8_t* x = in->data;
  int8_t* y = out->data;
  for (uint32_t sequence = 0; sequence < batch; ++sequence) {
    const int16_t* first_cell = (const int16_t*)cell->data + sequence * cells;
    int16_t* state = (int16_t*)next_cell->data + sequence * cells;
    for (uint32_t i = 0; i < cells; ++i) state[i] = first_cell[i];
    const int8_t* previous = (const int8_t*)hidden->data + sequence * outputs;
    for (uint32_t step = 0; step < steps; ++step, x += inputs, y += outputs) {
      integer_lstm_step(&layer, x, previous, state, y);
      previous = y;
    }
  }
  return RVDLA_OK;
}

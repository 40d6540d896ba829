/* One direction of a recurrent layer, in floating point. The gates are in this order:
 *
 *   LSTM  input, output, forget, candidate
 *   GRU   update, reset, candidate
 *   RNN   the one */

#include "kernels/reals.h"

/* One step of one sequence of the batch. */
typedef struct {
  const rvdla_cell_config* config;
  uint32_t units;
  const float* weights;
  const float* bias;
  const float* peepholes;
  const float* sums;   /* From the step's input. */
  const float* hidden; /* From the step before. */
  float* cell;
  float* result;
} cell_step;

static float limited_real(float x, float limit) {
  return limit > 0 && real_magnitude(x) > limit ? with_sign_of(limit, x) : x;
}

static float recurrent_sum(const cell_step* step, const float* vector, uint32_t row) {
  const float* weights = step->weights + row * step->units;
  float sum = step->bias[row];
  for (uint32_t i = 0; i < step->units; ++i) sum += weights[i] * vector[i];
  return sum;
}

static float activated(const cell_step* step, const rvdla_function_config* function, float sum) {
  return rvdla_apply_function(function, limited_real(sum, step->config->sum_limit));
}

static float gate_sum(const cell_step* step, uint32_t gate, uint32_t unit) {
  const uint32_t row = gate * step->units + unit;
  return step->sums[row] + recurrent_sum(step, step->hidden, row);
}

static float gru_gate(const cell_step* step, uint32_t gate, uint32_t unit) {
  return activated(step, &step->config->gate, gate_sum(step, gate, unit));
}

static float lstm_gate(const cell_step* step, uint32_t gate, uint32_t unit) {
  const float peep = step->peepholes[gate * step->units + unit] * step->cell[unit];
  return activated(step, &step->config->gate, gate_sum(step, gate, unit) + peep);
}

static void step_rnn(const cell_step* step) {
  for (uint32_t unit = 0; unit < step->units; ++unit)
    step->result[unit] = activated(step, &step->config->candidate, gate_sum(step, 0, unit));
}

/* A GRU has no cell state, so that memory holds its hidden state after the reset. */
static void step_gru(const cell_step* step) {
  const bool resets_first = step->config->cell == RVDLA_CELL_GRU_RESET_FIRST;
  for (uint32_t unit = 0; resets_first && unit < step->units; ++unit)
    step->cell[unit] = gru_gate(step, 1, unit) * step->hidden[unit];
  for (uint32_t unit = 0; unit < step->units; ++unit) {
    const uint32_t row = 2 * step->units + unit;
    const float carried = resets_first
                              ? recurrent_sum(step, step->cell, row)
                              : gru_gate(step, 1, unit) * recurrent_sum(step, step->hidden, row);
    const float candidate = activated(step, &step->config->candidate, step->sums[row] + carried);
    step->result[unit] = candidate + gru_gate(step, 0, unit) * (step->hidden[unit] - candidate);
  }
}

static void step_lstm(const cell_step* step) {
  const rvdla_cell_config* config = step->config;
  for (uint32_t unit = 0; unit < step->units; ++unit) {
    const float input = lstm_gate(step, 0, unit);
    const float forget = config->forgets_what_enters ? 1 - input : lstm_gate(step, 2, unit);
    const float candidate = activated(step, &config->candidate, gate_sum(step, 3, unit));
    step->cell[unit] =
        limited_real(forget * step->cell[unit] + input * candidate, config->cell_limit);
    step->result[unit] =
        lstm_gate(step, 1, unit) * rvdla_apply_function(&config->output, step->cell[unit]);
  }
}

static uint32_t gates_of(uint32_t cell) {
  if (cell == RVDLA_CELL_RNN) return 1;
  return cell == RVDLA_CELL_LSTM ? 4 : 3;
}

static bool has_reals(const rvdla_tensor* tensor, uint64_t count) {
  return is_real(tensor) && is_dense(tensor) && rvdla_hlp_elements(tensor) == count;
}

/* `sums` is [1][steps][batch][gates * units]: the inputs times their weights, with their bias. The
 * weights are [gates * units][units], and the peepholes [3][units]. Each state is [batch][units].
 */
rvdla_status rvdla_krn_recurrent_f32(const rvdla_tensor* sums, const rvdla_tensor* weights,
                                     const rvdla_tensor* bias, const rvdla_tensor* peepholes,
                                     const rvdla_tensor* first_hidden,
                                     const rvdla_tensor* first_cell,
                                     const rvdla_cell_config* config, const rvdla_tensor* sequence,
                                     const rvdla_tensor* last_cell) {
  RVDLA_CHECK(config != NULL && config->cell >= RVDLA_CELL_RNN && config->cell <= RVDLA_CELL_LSTM,
              RVDLA_BAD_CONFIG);
  RVDLA_CHECK(is_real(sequence) && is_dense(sequence), RVDLA_BAD_TENSOR);
  const uint32_t steps = sequence->shape[0] * sequence->shape[1];
  const uint32_t batch = sequence->shape[2];
  const uint32_t units = sequence->shape[3];
  const uint64_t rows = (uint64_t)gates_of(config->cell) * units;
  const uint32_t state = batch * units;
  RVDLA_CHECK(has_reals(sums, rows * steps * batch) && has_reals(weights, rows * units) &&
                  has_reals(bias, rows) && has_reals(peepholes, UINT64_C(3) * units) &&
                  has_reals(first_hidden, state) && has_reals(first_cell, state) &&
                  has_reals(last_cell, state),
              RVDLA_SHAPE_MISMATCH);

  for (uint32_t i = 0; i < state; ++i)
    ((float*)last_cell->data)[i] = ((const float*)first_cell->data)[i];
  for (uint32_t member = 0; member < batch; ++member) {
    cell_step step = {.config = config,
                      .units = units,
                      .weights = weights->data,
                      .bias = bias->data,
                      .peepholes = peepholes->data,
                      .hidden = (const float*)first_hidden->data + member * units,
                      .cell = (float*)last_cell->data + member * units};
    for (uint32_t n = 0; n < steps; ++n) {
      const uint32_t place = (config->reversed ? steps - 1 - n : n) * batch + member;
      step.sums = (const float*)sums->data + place * rows;
      step.result = (float*)sequence->data + place * units;
      switch (config->cell) {
        case RVDLA_CELL_RNN: step_rnn(&step); break;
        case RVDLA_CELL_LSTM: step_lstm(&step); break;
        default: step_gru(&step);
      }
      step.hidden = step.result;
    }
  }
  return RVDLA_OK;
}

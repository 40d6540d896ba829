/* ladder.elf M0 M1 INPUT: times each rung, and checks its output against the first's. */

#include <stdio.h>
#include <string.h>

#include "classifier/classifier.h"
#include "drivers/marker.h"
#include "kernels/common.h"
#include "ladder/ladder.h"

enum { LAYERS = 2, EXIT_ARGUMENT_COUNT = 31 };

/* A rung has one of the two, or else is the tuned kernel. */
typedef struct {
  const char* name;
  matmul_function* assembly;
  const narrow_multiplier* narrow;
} rung;

static const rung rungs[] = {{"RV32I assembly", matmul, NULL},
                             {"hardware multiply", matmul_with_mul, NULL},
                             {"tuned C", NULL, NULL},
                             {"packed dot product", NULL, &with_packed_dot_product},
                             {"accelerator", NULL, &with_accelerator}};

static matrix weights[LAYERS];
static matrix input;
static limb_layer limbs[LAYERS];

static matrix new_matrix(int32_t rows, int32_t columns) {
  return (matrix){allocate((uint32_t)rows, 4 * (uint32_t)columns), rows, columns};
}

static matrix read_file(const char* path) {
  matrix result;
  result.values = read_matrix(path, &result.rows, &result.columns);
  return result;
}

/* A vector is its own transpose, so it needs no copy. */
static matrix transposed(const matrix* from, int32_t* spare) {
  if (from->rows == 1 || from->columns == 1)
    return (matrix){from->values, from->columns, from->rows};
  const int32_t* value = from->values;
  for (int32_t row = 0; row < from->rows; ++row) {
    for (int32_t column = 0; column < from->columns; ++column)
      spare[column * from->rows + row] = *value++;
  }
  return (matrix){spare, from->columns, from->rows};
}

/* Except in assembly, `in` and `out` are transposed, so that each sum runs along two rows. */
static rvdla_status apply(const rung* how, int layer, const matrix* in, const matrix* out) {
  const matrix* m = &weights[layer];
  if (how->narrow != NULL) return multiply_limbs(&limbs[layer], in, out);
  if (how->assembly != NULL) {
    how->assembly(m->values, m->rows, m->columns, in->values, in->rows, in->columns, out->values);
    return RVDLA_OK;
  }
  const rvdla_tensor tensors[] = {
      tensor_of(in->values, in->rows, in->columns, RVDLA_TYPE_INT32),
      tensor_of(m->values, m->rows, m->columns, RVDLA_TYPE_INT32),
      tensor_of(out->values, out->rows, out->columns, RVDLA_TYPE_INT32)};
  return rvdla_krn_matmul_int32(&tensors[0], &tensors[1], &tensors[2]);
}

static rvdla_status climb(const rung* how, matrix* output, uint64_t* cycles) {
  const bool transposes = how->assembly == NULL;
  matrix results[LAYERS];
  for (int i = 0; i < LAYERS; ++i) {
    results[i] = transposes ? new_matrix(input.columns, weights[i].rows)
                            : new_matrix(weights[i].rows, input.columns);
    if (how->narrow != NULL) limbs[i] = prepare_limbs(how->narrow, &weights[i], input.columns);
  }
  int32_t* spare_input = allocate_matrix(input.rows, input.columns);
  int32_t* spare_output = allocate_matrix(weights[1].rows, input.columns);

  const uint64_t start = rvdla_cycles();
  rvdla_mark_phase(how->name, start);
  const matrix in = transposes ? transposed(&input, spare_input) : input;
  RVDLA_TRY(apply(how, 0, &in, &results[0]));
  relu(results[0].values, results[0].rows * results[0].columns);
  RVDLA_TRY(apply(how, 1, &results[0], &results[1]));
  *output = transposes ? transposed(&results[1], spare_output) : results[1];
  const uint64_t end = rvdla_cycles();
  rvdla_mark_phase("set-up", end);
  *cycles = end - start;
  return RVDLA_OK;
}

static void explain_limbs(void) {
  for (int i = 0; i < LAYERS; ++i) {
    const bool inputs = limbs[i].wide_inputs;
    const bool own = limbs[i].weights[1] != NULL;
    if (!inputs && !own) continue;
    printf(
        "Layer %d has %s beyond 16 bits. On 16-bit multipliers they are split into two limbs,\n"
        "and the core adds the sums of %d passes, which is exact.\n",
        i,
        !own     ? "inputs"
        : inputs ? "inputs and weights"
                 : "weights",
        1 + inputs + own);
  }
}

int main(int argc, char** argv) {
  if (argc != 4) {
    puts("the arguments must be M0 M1 INPUT");
    return EXIT_ARGUMENT_COUNT;
  }
  weights[0] = read_file(argv[1]);
  weights[1] = read_file(argv[2]);
  input = read_file(argv[3]);

  matrix expected = {0};
  uint64_t baseline = 0;
  printf("%-20s%14s%10s%8s\n", "", "cycles", "speed-up", "argmax");
  for (const rung* how = rungs; how != rungs + sizeof rungs / sizeof *rungs; ++how) {
    if (how->narrow == &with_packed_dot_product && !rvdla_has_dot_product(RVDLA_CSR_READ(mimpid))) {
      printf("%-20s  skipped: it needs core.isa=rv32imac_xdot\n", how->name);
      continue;
    }
    matrix output;
    uint64_t cycles = 0;
    const rvdla_status status = climb(how, &output, &cycles);
    if (status != RVDLA_OK) {
      printf("%s: %s (status %d)\n", how->name,
             status == RVDLA_NO_ROOM ? "a row does not fit the scratchpads" : "failed", status);
      return 1;
    }
    if (expected.values == NULL) {
      expected = output;
      baseline = cycles;
    }
    const int32_t count = output.rows * output.columns;
    printf("%-20s%14llu%9.1fx%8d\n", how->name, (unsigned long long)cycles,
           (double)baseline / (double)cycles, (int)argmax(output.values, count));
    if (memcmp(output.values, expected.values, 4 * (uint32_t)count) != 0) {
      printf("%s: the output differs from that of %s\n", how->name, rungs->name);
      return 1;
    }
  }
  puts("The outputs are the same, bit for bit.");
  explain_limbs();
  return 0;
}

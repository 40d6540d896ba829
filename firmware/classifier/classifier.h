#pragma once

/* The assembly classifier, for callers in C. Matrices are row-major. Arithmetic wraps at 32 bits. A
 * function that cannot go on exits, with a code that docs/classifier.md lists. */

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

void relu(int32_t* values, int32_t count);

/* The first of the largest. */
int32_t argmax(const int32_t* values, int32_t count);

/* Strides are in elements. */
int32_t dot(const int32_t* a, const int32_t* b, int32_t count, int32_t a_stride, int32_t b_stride);

typedef void matmul_function(const int32_t* a, int32_t a_rows, int32_t a_columns, const int32_t* b,
                             int32_t b_rows, int32_t b_columns, int32_t* product);
matmul_function matmul;
/* The same code, with `mul` in place of shift and add. */
matmul_function matmul_with_mul;

/* Takes its memory from the heap. */
int32_t* allocate_matrix(int32_t rows, int32_t columns);
int32_t* read_matrix(const char* path, int32_t* rows, int32_t* columns);
void write_matrix(const char* path, const int32_t* values, int32_t rows, int32_t columns);

/* argv names M0, M1, INPUT and OUTPUT. Writes M1 * relu(M0 * INPUT), and returns its argmax, which
 * it also prints unless `silent` is set. */
int32_t classify(int argc, char** argv, int silent);

#ifdef __cplusplus
}
#endif

#pragma once

// Operations on arrays of any type, literal or computed. On literals they give literals, which is
// how the arithmetic that exporters do on shapes is folded.
//
// A computed array's host type is its ONNX type. Integers that a model has quantised are held in
// their scaled format, so the Value stands for the reals; all others stand for themselves.

#include "compiler/importers/onnx/types.hpp"

namespace rvdla::compiler::from_onnx {

const Dims& dims_of(const Operand& x);
inline std::int64_t rank_of(const Dims& dims) { return static_cast<std::int64_t>(dims.size()); }
const ElementType& type_of(const Operand& x);
// As Builder::count(), but sizes may be 0.
std::int64_t size_of(const Builder& build, const Dims& dims);
// Of the axes from `first` up to `end`.
std::int64_t size_of(const Builder& build, const Dims& dims, std::int64_t first, std::int64_t end);
// first, first + 1 and so on, up to `end`.
Dims axes_between(std::int64_t first, std::int64_t end);
// With 1s after it, so that in `rank` dimensions it starts at this axis.
Dims aligned(Dims dims, std::int64_t axis, std::int64_t rank);
Dims broadcast_dims(const Builder& build, const Dims& a, const Dims& b);

template <typename Number>
Literal scalar(Number value, std::int32_t type = kFloat) {
  return {{}, type, {static_cast<double>(value)}};
}
Literal integer_vector(const Dims& values);
// For a literal that a node makes from nothing, of which a small model could ask any amount.
Literal filled(const Builder& build, const Dims& dims, std::int32_t type, double value = 0);
// `count` multiples of `step` from 0, as int64.
Literal counting(const Builder& build, std::int64_t count, std::int64_t step = 1);

// As it is held.
Value value_of(Builder& build, const Operand& x);
// With integers standing for themselves, in any format or in int32.
Value numbers_of(Builder& build, const Operand& x);
Value int32_of(Builder& build, const Operand& x);
// Whole numbers, as an array of this type.
Value as_integers(Builder& build, const Value& x, std::int32_t type);

Operand reshaped(Builder& build, const Operand& x, const Dims& dims);
Operand transposed(Builder& build, const Operand& x, const Dims& axes);
Operand sliced(Builder& build, const Operand& x, const std::vector<Positions>& by_axis);
Operand sliced(Builder& build, const Operand& x, std::int64_t axis, const Positions& positions);
Operand gathered(Builder& build, const Operand& x, const Operand& indices, std::int64_t axis);
// As NumPy's take_along_axis.
Operand gathered_elements(Builder& build, const Operand& x, const Operand& indices,
                          std::int64_t axis);
Operand expanded(Builder& build, const Operand& x, const Dims& dims);
Operand tiled(Builder& build, const Operand& x, const Dims& repeats);
Operand joined(Builder& build, const std::vector<Operand>& parts, std::int64_t axis);

// `operation` is a BINARY value. These broadcast.
Operand combined(Builder& build, std::uint32_t operation, const Operand& a, const Operand& b);
Operand chosen(Builder& build, const Operand& condition, const Operand& if_true,
               const Operand& if_false);
// As ONNX's Cast.
Operand converted(Builder& build, const Operand& x, std::int64_t type);

}  // namespace rvdla::compiler::from_onnx

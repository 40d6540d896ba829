#pragma once

// Between reals and quantised integers, whatever the scales and zero points are.

#include "compiler/importers/onnx/operands.hpp"

namespace rvdla::compiler::from_onnx {

// Both broadcast against the array that they are for.
struct Scaling {
  Operand scale;
  Operand zero_point;
};

// Which elements share a scale: those at one position of the axis or, if `block` is not 0, those in
// one block along it. A single scale is for all.
struct Sharing {
  std::int64_t axis = 1;
  std::int64_t block = 0;
};

// One of a Scaling, from the model's own, for an array of `dims`.
Operand spread(Builder& build, const Operand& given, const Dims& dims, const Sharing& sharing);
// From inputs `first` and `first + 1`. Without the second, the zero point is a 0 of `type`.
Scaling scaling_of(const OnnxNode& node, std::size_t first, const Dims& dims,
                   const Sharing& sharing, std::int32_t type);

// (integers - zero point) * scale, in no particular format.
Operand reals_from(Builder& build, const Operand& integers, const Scaling& scaling);
// The same, but with a format or scales where there are any that hold it, for the integer kernels.
Operand dequantised(Builder& build, const Operand& integers, const Scaling& scaling);
// x / scale + zero point, rounded and kept within the zero point's type, but of type int64.
Operand saturated_steps(Builder& build, const Operand& x, const Scaling& scaling);
// The same, of the zero point's type and in a format that the integer kernels take.
Operand quantised(Builder& build, const Operand& reals, const Scaling& scaling);
// As DynamicQuantizeLinear: the uint8 integers, their scale and their zero point.
Operands dynamically_quantised(Builder& build, const Value& x);

}  // namespace rvdla::compiler::from_onnx

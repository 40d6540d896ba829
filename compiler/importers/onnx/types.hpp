#pragma once

// ONNX's element types.

#include "compiler/importers/onnx_node.hpp"

namespace rvdla::compiler::from_onnx {

using namespace onnx_type;

struct ElementType {
  enum class Kind : std::uint8_t { Real, Signed, Unsigned, Boolean };

  std::int32_t number;
  std::string_view name;
  Kind kind;
  int bits;
  // What a computed array of this type is held as. Narrower integers are widened.
  std::uint32_t host_type;

  bool is_real() const { return kind == Kind::Real; }
  // Of an integer type.
  double least() const;
  double greatest() const;
  // What a cast to this type makes of a value.
  double cast(double value) const;
};

// Unsupported for strings, complex numbers and floats of 8 bits or fewer.
const ElementType& element_type(std::int64_t number);
const ElementType& element_type_of_host(std::uint32_t host_type);

// Integers of this type as steps of `scale` from `zero_point`. The type has at most 16 bits.
Format scaled_format(const ElementType& type, double scale, double zero_point);
// In which integers stand for themselves.
Format plain_format(const ElementType& type);

}  // namespace rvdla::compiler::from_onnx

#pragma once

// TensorFlow Lite's integer arithmetic on elements, where the graph's own nodes round otherwise.
// Factors are passed as the reference kernels work them out, often in single precision. Where their
// compiler fuses a product with a sum, as that of conda-forge's build does, so does std::fma here.

#include "compiler/importers/builder.hpp"
#include "support/bytes.hpp"

namespace rvdla::compiler::lite {

// The results of a function of sa8, for the elements from -128 to 127.
using Table = std::vector<std::int8_t>;

Table every_element();
// Of either sign.
rvdla_scale signed_scale(const Builder& build, double factor);

// The `rescaled` kernel, which broadcasts.
Value rescaled(Builder& build, const rvdla_rescaled_config& config, const Value& a, const Value& b,
               const Format& format);

// A straight line on each side of zero, from steps of the input to steps of the output.
struct Rectifier {
  double above = 1;
  double below = 1;
  Range range;
};
Value rectified(Builder& build, const Value& x, const Rectifier& lines, const Format& format);
Table table_of(const Builder& build, const Rectifier& lines, const Format& in, const Format& out);

// Runs one of the firmware's element-wise kernels on the host. A second input has one element.
Table table_of(const Builder& build, const Call& call, const Format& in, const Format& out,
               std::int8_t second = 1);

// A constant int32 operand that holds these records.
template <typename Record>
Value records(Builder& build, const std::vector<Record>& list) {
  const auto words = static_cast<std::int64_t>(list.size() * sizeof(Record) / sizeof(std::int32_t));
  return build.elements({words}, Format::int32(), std::string(bytes_of(list)));
}

}  // namespace rvdla::compiler::lite

#include "compiler/importers/tflite_integers.hpp"

extern "C" {
#include "kernels/dispatch.h"
}

namespace rvdla::compiler::lite {
namespace {

// A rectifier is a PReLU whose one slope is 1.
rvdla_rescaled_config config_of(const Builder& build, const Rectifier& lines, const Format& out) {
  rvdla_rescaled_config config{};
  config.operation = RVDLA_RESCALED_PRELU;
  config.first = signed_scale(build, lines.above);
  config.second = signed_scale(build, lines.below);
  if (out.has_scale()) config.range = in_format(lines.range, out);
  return config;
}

rvdla_tensor vector_of(Table& elements, const Format& format) {
  rvdla_tensor tensor{};
  tensor.data = elements.data();
  tensor.rank = RVDLA_TENSOR_MAX_RANK;
  const Shape shape(1, 1, 1, elements.size());
  std::copy(shape.begin(), shape.end(), tensor.shape);
  tensor.element_type = format.type;
  tensor.scale = format.scale;
  tensor.zero_point = format.zero_point;
  return rvdla_hlp_dense(tensor);
}

}  // namespace

Table every_element() {
  Table elements(RVDLA_TABLE_ENTRIES_8);
  for (int i = INT8_MIN; i <= INT8_MAX; ++i) elements[i - INT8_MIN] = static_cast<std::int8_t>(i);
  return elements;
}

rvdla_scale signed_scale(const Builder& build, double factor) {
  build.require(std::isfinite(factor), "its scales are too far apart");
  rvdla_scale scale = scale_of(std::abs(factor));
  if (factor < 0) scale.multiplier = -scale.multiplier;
  return scale;
}

Value rescaled(Builder& build, const rvdla_rescaled_config& config, const Value& a, const Value& b,
               const Format& format) {
  static constexpr std::array kNames{"add",     "sub",  "squared_difference", "mul", "div",
                                     "rectify", "rsqrt"};
  const Call call{RVDLA_KERNEL_RESCALED, config, kNames.at(config.operation - 1)};
  const Dims dims = build.broadcast_dims(a.dims, b.dims);
  if (dims.size() <= RVDLA_TENSOR_MAX_RANK) return build.call(call, {a, b}, {{dims, format}})[0];
  const Dims flat{static_cast<std::int64_t>(build.count(dims))};
  const auto flattened = [&](const Value& x) {
    if (build.count(x.dims) == 1) return build.reshape(x, {});
    return build.reshape(build.expand(x, dims), flat);
  };
  return build.reshape(build.call(call, {flattened(a), flattened(b)}, {{flat, format}})[0], dims);
}

Value rectified(Builder& build, const Value& x, const Rectifier& lines, const Format& format) {
  const Value one = build.quantised(build.constant({}, {1}), Format::sa8(1, 0));
  return rescaled(build, config_of(build, lines, format), x, one, format);
}

Table table_of(const Builder& build, const Rectifier& lines, const Format& in, const Format& out) {
  return table_of(build, Call{RVDLA_KERNEL_RESCALED, config_of(build, lines, out)}, in, out);
}

Table table_of(const Builder& build, const Call& call, const Format& in, const Format& out,
               std::int8_t second) {
  Table inputs = every_element();
  Table other{second};
  Table results(inputs.size());
  std::vector<rvdla_tensor> operands{vector_of(inputs, in)};
  if (call.kernel == RVDLA_KERNEL_RESCALED) operands.push_back(vector_of(other, Format::sa8(1, 0)));
  operands.push_back(vector_of(results, out));
  const rvdla_status status = rvdla_krn_call(call.kernel, operands.data(), operands.size(),
                                             bytes_of_config(call.config).data());
  build.require(status == RVDLA_OK, "its scales or options are out of range");
  return results;
}

}  // namespace rvdla::compiler::lite

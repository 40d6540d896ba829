// Operators that make a larger array of their inputs.

#include <fmt/format.h>

#include "compiler/importers/tflite_integers.hpp"
#include "compiler/importers/tflite_translators.hpp"

namespace rvdla::compiler::lite {
namespace {

// uint8 is brought to the output's format in single precision, from its unsigned elements.
Table joined_bytes(const Format& in, const Format& out) {
  const float factor = in.scale * (1 / out.scale);
  const float offset = -static_cast<float>(in.zero_point - INT8_MIN) * factor;
  Table table = every_element();
  for (std::int8_t& element : table) {
    const float steps =
        std::round(std::fma(static_cast<float>(element - INT8_MIN), factor, offset));
    const float sum = std::isnan(steps) ? 0 : steps + static_cast<float>(out.zero_point);
    element = static_cast<std::int8_t>(std::clamp<float>(sum, INT8_MIN, INT8_MAX));
  }
  return table;
}

Value joined_part(Operator& op, std::size_t position) {
  if (op.format_if_any(position) == op.result_format_if_any()) return op.raw(position);
  const Value x = op.input(position);
  const Format out = op.result_format();
  if (op.result().type != Type::UINT8) return op.build.quantised(x, out);
  return op.build.table("convert", x, joined_bytes(op.format(position), out), out, OlderForm{});
}

float padding_of(Operator& op) {
  if (!op.has(2)) return 0;
  const std::optional<std::vector<float>> known = known_values(op.build, op.raw(2));
  if (!known || known->size() != 1) throw Unsupported("it pads with no single constant");
  return known->front();
}

// Replaces, along the axes from `axis` on, the part of x that starts at `starts`.
Value updated(Builder& build, const Value& x, const Value& update, const Dims& starts,
              std::int64_t axis) {
  if (x.dims == update.dims) return update;
  const std::int64_t size = update.dims[axis];
  const std::int64_t start = std::clamp<std::int64_t>(starts[axis], 0, x.dims[axis] - size);
  const std::int64_t rest = x.dims[axis] - start - size;
  std::vector<Value> parts;
  if (start != 0) parts.push_back(build.slice(x, axis, {0, 1, start}));
  parts.push_back(updated(build, build.slice(x, axis, {start, 1, size}), update, starts, axis + 1));
  if (rest != 0) parts.push_back(build.slice(x, axis, {start + size, 1, rest}));
  return parts.size() == 1 ? parts[0] : build.concatenate(parts, axis);
}

}  // namespace

Results concatenate(Operator& op) {
  std::vector<Value> parts;
  for (std::size_t i = 0; i < op.inputs(); ++i) {
    if (!std::holds_alternative<EmptyArray>(op.operand(i))) parts.push_back(joined_part(op, i));
  }
  return {op.activated(op.build.concatenate(parts, op.options.integer("axis")))};
}

Results pack(Operator& op) {
  const std::int64_t count = op.options.integer("values_count");
  op.build.require(count > 0 && count == static_cast<std::int64_t>(op.inputs()),
                   "its values_count is {}, and it has {} inputs", count, op.inputs());
  const Value first = op.any(0);
  const std::int64_t axis = op.build.axis(op.options.integer("axis"), first.rank() + 1);
  Dims dims = first.dims;
  dims.insert(dims.begin() + axis, 1);
  std::vector<Value> parts;
  parts.reserve(op.inputs());
  for (std::size_t i = 0; i < op.inputs(); ++i) {
    const Value part = op.raw(i);
    op.build.require(part.dims == first.dims, "a part of shape ({}) does not match the first",
                     fmt::join(part.dims, ", "));
    parts.push_back(op.build.reshape(part, dims));
  }
  return {op.build.concatenate(parts, axis)};
}

Results pad(Operator& op) {
  const Value x = op.raw(0);
  const Dims pads = op.integers(1);
  std::array<Dims, 2> sides;
  for (std::size_t i = 0; i < pads.size(); ++i) {
    op.build.require(pads[i] >= 0, "a pad is negative");
    sides[i % 2].push_back(pads[i]);
  }
  if (op.code != Code::MIRROR_PAD) return {op.build.pad(x, sides[0], sides[1], padding_of(op))};
  switch (static_cast<tflite::MirrorPadMode>(op.options.integer("mode"))) {
    case tflite::MirrorPadMode::REFLECT:
      return {op.build.pad(x, sides[0], sides[1], Border::Reflect)};
    case tflite::MirrorPadMode::SYMMETRIC:
      return {op.build.pad(x, sides[0], sides[1], Border::Symmetric)};
    default: throw Unsupported("its mode is unknown");
  }
}

Results update_slice(Operator& op) {
  const Value x = op.raw(0);
  const Value update = op.raw(1);
  const Dims starts = op.integers(2);
  op.build.require(
      update.rank() == x.rank() && starts.size() == x.dims.size() &&
          std::equal(x.dims.begin(), x.dims.end(), update.dims.begin(), std::greater_equal()),
      "an update of shape ({}) does not suit its input", fmt::join(update.dims, ", "));
  return {updated(op.build, x, update, starts, 0)};
}

}  // namespace rvdla::compiler::lite

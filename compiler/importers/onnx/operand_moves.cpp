// Rearranging operands.

#include <fmt/format.h>

#include "compiler/importers/onnx/operands.hpp"

namespace rvdla::compiler::from_onnx {
namespace {

// Along one axis of a result: the source's axis, and the position on it for each of the result's.
struct Pick {
  std::int64_t axis;
  std::function<std::int64_t(std::int64_t)> position;
};

Literal picked(const Builder& build, const Literal& from, const Dims& dims,
               const std::vector<Pick>& picks) {
  const std::int64_t count = size_of(build, dims);
  Literal result{dims, from.type, {}};
  if (count > static_cast<std::int64_t>(from.values.size()))
    result = filled(build, dims, from.type);
  result.values.resize(count);
  if (count == 0) return result;
  std::vector<Dims> offsets(dims.size());
  for (std::size_t i = 0; i < dims.size(); ++i) {
    const std::int64_t stride = size_of(build, from.dims, picks[i].axis + 1, rank_of(from.dims));
    offsets[i].resize(dims[i]);
    for (std::int64_t at = 0; at < dims[i]; ++at) offsets[i][at] = picks[i].position(at) * stride;
  }
  Dims at(dims.size());
  for (double& value : result.values) {
    std::int64_t source = 0;
    for (std::size_t i = 0; i < at.size(); ++i) source += offsets[i][at[i]];
    value = from.values[source];
    for (std::size_t i = at.size(); i-- > 0;) {
      at[i] = at[i] + 1 == dims[i] ? 0 : at[i] + 1;
      if (at[i] != 0) break;
    }
  }
  return result;
}

std::vector<Pick> whole_axes(const Dims& axes) {
  std::vector<Pick> picks;
  picks.reserve(axes.size());
  for (const std::int64_t axis : axes) picks.push_back({axis, [](std::int64_t at) { return at; }});
  return picks;
}

// Each axis starts again where it ends, which both broadcasts and tiles.
Literal repeated(const Builder& build, const Literal& from, const Dims& dims) {
  std::vector<Pick> picks;
  picks.reserve(dims.size());
  for (std::int64_t i = 0; i < rank_of(dims); ++i)
    picks.push_back({i, [size = from.dims[i]](std::int64_t at) { return at % size; }});
  return picked(build, from, dims, picks);
}

// The graph has no empty tensors, and what is empty is known.
Literal empty_like(const Operand& x, const Dims& dims) { return {dims, type_of(x).number, {}}; }

Literal joined_literals(const Builder& build, const std::vector<Operand>& parts, const Dims& dims,
                        std::int64_t axis) {
  Literal result{dims, type_of(parts[0]).number, {}};
  result.values.reserve(size_of(build, dims));
  const std::int64_t rows = size_of(build, dims, 0, axis);
  for (std::int64_t row = 0; row < rows; ++row) {
    for (const Operand& part : parts) {
      const std::vector<double>& values = std::get<Literal>(part).values;
      const std::int64_t length = static_cast<std::int64_t>(values.size()) / rows;
      const auto first = values.begin() + row * length;
      result.values.insert(result.values.end(), first, first + length);
    }
  }
  return result;
}

Value joined_values(Builder& build, const std::vector<Operand>& parts, std::int64_t axis) {
  std::vector<Value> values;
  values.reserve(parts.size());
  for (const Operand& part : parts) values.push_back(value_of(build, part));
  if (type_of(parts[0]).is_real()) return build.concatenate(values, axis);
  const auto is_held_alike = [&](const Value& value) {
    return build.tensor(value).format == build.tensor(values[0]).format;
  };
  if (!std::all_of(values.begin(), values.end(), is_held_alike)) {
    for (std::size_t i = 0; i < parts.size(); ++i) values[i] = int32_of(build, parts[i]);
  }
  return build.concatenate(values, axis);
}

}  // namespace

Operand reshaped(Builder& build, const Operand& x, const Dims& dims) {
  if (const auto* value = std::get_if<Value>(&x)) return build.reshape(*value, dims);
  Literal result = std::get<Literal>(x);
  build.require(size_of(build, dims) == size_of(build, result.dims),
                "({}) cannot be reshaped to ({})", fmt::join(result.dims, ", "),
                fmt::join(dims, ", "));
  result.dims = dims;
  return result;
}

Operand transposed(Builder& build, const Operand& x, const Dims& axes) {
  if (const auto* value = std::get_if<Value>(&x)) return build.transpose(*value, axes);
  const Dims& from = dims_of(x);
  const Value shape_only{0, from, axes_between(0, rank_of(from)), 0, {}, -1};
  const Dims dims = build.transpose(shape_only, axes).dims;
  return picked(build, std::get<Literal>(x), dims, whole_axes(axes));
}

Operand sliced(Builder& build, const Operand& x, const std::vector<Positions>& by_axis) {
  Dims dims;
  std::vector<Pick> picks;
  dims.reserve(by_axis.size());
  picks.reserve(by_axis.size());
  for (const Positions& each : by_axis) {
    picks.push_back(
        {rank_of(dims), [each](std::int64_t at) { return each.start + at * each.step; }});
    dims.push_back(each.count);
  }
  if (size_of(build, dims) == 0) return empty_like(x, dims);
  if (const auto* value = std::get_if<Value>(&x)) return build.slice(*value, by_axis);
  return picked(build, std::get<Literal>(x), dims, picks);
}

Operand sliced(Builder& build, const Operand& x, std::int64_t axis, const Positions& positions) {
  std::vector<Positions> by_axis;
  by_axis.reserve(dims_of(x).size());
  for (const std::int64_t size : dims_of(x)) by_axis.push_back({0, 1, size});
  by_axis[build.axis(axis, rank_of(dims_of(x)))] = positions;
  return sliced(build, x, by_axis);
}

Operand gathered(Builder& build, const Operand& x, const Operand& indices, std::int64_t axis) {
  const Dims& from = dims_of(x);
  axis = build.axis(axis, rank_of(from));
  build.require(!type_of(indices).is_real(), "its indices are not integers");
  Dims dims = from;
  dims.insert(dims.erase(dims.begin() + axis), dims_of(indices).begin(), dims_of(indices).end());
  if (size_of(build, dims) == 0) return empty_like(x, dims);

  const auto* literal = std::get_if<Literal>(&x);
  if (literal == nullptr || !std::holds_alternative<Literal>(indices)) {
    const Value value = value_of(build, x);
    return build.gather(value, value_of(build, converted(build, indices, kInt64)), axis);
  }
  Dims rows = std::get<Literal>(indices).integers();
  for (std::int64_t& row : rows) {
    build.require(row >= -from[axis] && row < from[axis], "the index {} lies outside an axis of {}",
                  row, from[axis]);
    if (row < 0) row += from[axis];
  }
  Dims flat = from;
  flat[axis] = rank_of(rows);
  std::vector<Pick> picks = whole_axes(axes_between(0, rank_of(from)));
  picks[axis].position = [&rows](std::int64_t at) { return rows[at]; };
  return reshaped(build, picked(build, *literal, flat, picks), dims);
}

Operand expanded(Builder& build, const Operand& x, const Dims& dims) {
  const Dims whole = broadcast_dims(build, dims_of(x), dims);
  if (whole == dims_of(x)) return x;
  if (size_of(build, whole) == 0) return empty_like(x, whole);
  if (const auto* value = std::get_if<Value>(&x)) return build.expand(*value, whole);
  Literal from = std::get<Literal>(x);
  from.dims = with_rank(from.dims, whole.size());
  return repeated(build, from, whole);
}

Operand tiled(Builder& build, const Operand& x, const Dims& repeats) {
  Dims dims = dims_of(x);
  build.require(repeats.size() == dims.size(), "it has {} repeats for {} dimensions",
                repeats.size(), dims.size());
  size_of(build, repeats);
  for (std::size_t i = 0; i < dims.size(); ++i) dims[i] *= repeats[i];
  if (size_of(build, dims) == 0) return empty_like(x, dims);
  if (const auto* value = std::get_if<Value>(&x)) return build.tile(*value, repeats);
  return repeated(build, std::get<Literal>(x), dims);
}

Operand joined(Builder& build, const std::vector<Operand>& parts, std::int64_t axis) {
  build.require(!parts.empty(), "it has no input");
  std::vector<Operand> kept;
  std::copy_if(parts.begin(), parts.end(), std::back_inserter(kept),
               [&build](const Operand& part) { return size_of(build, dims_of(part)) != 0; });
  if (kept.empty()) kept = parts;
  Dims dims = dims_of(kept[0]);
  axis = build.axis(axis, rank_of(dims));
  if (kept.size() == 1) return kept[0];

  dims[axis] = 0;
  bool is_known = true;
  for (const Operand& part : kept) {
    Dims others = dims_of(part);
    if (others.size() == dims.size()) others[axis] = dims[axis];
    build.require(others == dims, "a part of shape ({}) does not match the first",
                  fmt::join(dims_of(part), ", "));
    build.require(type_of(part).host_type == type_of(kept[0]).host_type,
                  "its parts differ in type");
    dims[axis] += dims_of(part)[axis];
    is_known = is_known && std::holds_alternative<Literal>(part);
  }
  if (is_known) return joined_literals(build, kept, dims, axis);
  return joined_values(build, kept, axis);
}

}  // namespace rvdla::compiler::from_onnx

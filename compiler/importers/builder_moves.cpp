// Operators that only move elements.

#include <fmt/format.h>

#include "compiler/importers/builder.hpp"

namespace rvdla::compiler {
namespace {

// Which of an axis's `size` positions stands for one that may lie outside them.
std::int64_t source_of(std::int64_t position, std::int64_t size, Border border) {
  const auto wrapped = [position](std::int64_t period) {
    return (position % period + period) % period;
  };
  if (border == Border::Edge || size == 1) return std::clamp<std::int64_t>(position, 0, size - 1);
  if (border == Border::Wrap) return wrapped(size);
  if (border == Border::Reflect) {
    const std::int64_t phase = wrapped(2 * size - 2);
    return std::min(phase, 2 * size - 2 - phase);
  }
  const std::int64_t phase = wrapped(2 * size);
  return std::min(phase, 2 * size - 1 - phase);
}

// If the indices are evenly spaced.
std::optional<Positions> as_positions(const Dims& indices) {
  const std::int64_t step = indices.size() > 1 ? indices[1] - indices[0] : 1;
  for (std::size_t i = 1; i < indices.size(); ++i) {
    if (indices[i] - indices[i - 1] != step) return std::nullopt;
  }
  return Positions{indices[0], step, static_cast<std::int64_t>(indices.size())};
}

void check_pads(const Builder& builder, const Value& x, const Dims& before, const Dims& after) {
  builder.require(before.size() == x.dims.size() && after.size() == x.dims.size(),
                  "it needs two pads for each of {} dimensions", x.rank());
  for (std::size_t i = 0; i < before.size(); ++i) {
    builder.require(before[i] <= kMaxSize && after[i] <= kMaxSize, "a pad is more than {}",
                    kMaxSize);
    builder.require(before[i] > -x.dims[i] && after[i] > -x.dims[i] - std::min(before[i], 0L),
                    "its negative pads leave nothing of ({})", fmt::join(x.dims, ", "));
  }
}

}  // namespace

Value Builder::slice(const Value& x, const std::vector<Positions>& by_axis) {
  require(by_axis.size() == x.dims.size(), "it slices {} of {} dimensions", by_axis.size(),
          x.rank());
  Dims strides = strides_of(x);
  Dims dims;
  std::int64_t offset = 0;
  for (std::size_t i = 0; i < by_axis.size(); ++i) {
    const auto [start, given_step, positions] = by_axis[i];
    const std::int64_t step = positions == 1 ? 1 : given_step;
    require(positions > 0, "its slice of ({}) is empty", fmt::join(x.dims, ", "));
    // As a real, which cannot overflow.
    const double last =
        static_cast<double>(start) + static_cast<double>(step) * static_cast<double>(positions - 1);
    require(start >= 0 && start < x.dims[i] && last >= 0 && last < static_cast<double>(x.dims[i]),
            "its slice lies outside ({})", fmt::join(x.dims, ", "));
    offset += start * strides[i];
    strides[i] *= step;
    dims.push_back(positions);
  }
  Value result = strided(x, offset, dims, strides, x.order);
  if (x.scale_axis >= 0) {
    const Positions& kept = by_axis[x.scale_axis];
    result.scale_axis = x.scale_axis;
    for (std::int64_t i = 0; i < kept.count; ++i)
      result.scales.push_back(x.scales[kept.start + i * kept.step]);
  }
  return result;
}

Value Builder::slice(const Value& x, std::int64_t along, const Positions& positions) {
  std::vector<Positions> by_axis(x.dims.size());
  for (std::size_t i = 0; i < by_axis.size(); ++i) by_axis[i].count = x.dims[i];
  by_axis[axis(along, x.rank())] = positions;
  return slice(x, by_axis);
}

Value Builder::expand(const Value& x, const Dims& dims) {
  const std::size_t rank = std::max(x.dims.size(), dims.size());
  const Value source = reshape(x, with_rank(x.dims, rank));
  const Dims result = broadcast_dims(source.dims, dims);
  Dims strides = strides_of(source);
  for (std::size_t i = 0; i < rank; ++i) {
    if (source.dims[i] == 1) strides[i] = 0;
  }
  return strided(source, 0, result, strides, source.order);
}

Value Builder::tile(const Value& x, const Dims& repeats) {
  require(repeats.size() == x.dims.size(), "it has {} repeats for {} dimensions", repeats.size(),
          x.rank());
  Value result = like(x, x.tensor);
  for (std::int64_t i = 0; i < x.rank(); ++i) {
    const Shape parts = around(result, i);
    const auto block = static_cast<std::int64_t>(parts.elements(kWidth));
    const Dims copies{parts[kHeight], repeats[i], block};
    result.tensor = strided(result, 0, copies, {block, 0, 1}, {0, 1, 2}).tensor;
    result.dims[i] *= repeats[i];
  }
  return result;
}

Value Builder::gather(const Value& x, const Value& indices, std::int64_t along) {
  along = axis(along, x.rank());
  Dims dims(x.dims.begin(), x.dims.begin() + along);
  dims.insert(dims.end(), indices.dims.begin(), indices.dims.end());
  dims.insert(dims.end(), x.dims.begin() + along + 1, x.dims.end());

  const TensorId list = dense(indices);
  const auto size = static_cast<float>(x.dims[along]);
  Dims known;
  for (const float index : graph_.tensors[list].real) {
    require(index >= -size && index < size, "the index {} lies outside an axis of {}", index, size);
    known.push_back(static_cast<std::int64_t>(index < 0 ? index + size : index));
  }
  const std::optional<Positions> even = known.empty() ? std::nullopt : as_positions(known);
  if (even) return reshape(slice(x, along, *even), dims);

  Value result = like(x, 0);
  result.dims[along] = static_cast<std::int64_t>(count(indices.dims));
  const TensorId source = view(x.tensor, around(x, along));
  result.tensor = add(Call{RVDLA_KERNEL_GATHER}, {source, list}, around(result, along));
  return reshape(result, dims);
}

Value Builder::pad(const Value& x, const Dims& before, const Dims& after, float value) {
  check_pads(*this, x, before, after);
  std::vector<Positions> kept(x.dims.size());
  Dims added_before = before;
  Dims added_after = after;
  for (std::size_t i = 0; i < kept.size(); ++i) {
    kept[i].start = std::max(-before[i], 0L);
    kept[i].count = x.dims[i] - kept[i].start + std::min(after[i], 0L);
    added_before[i] = std::max(before[i], 0L);
    added_after[i] = std::max(after[i], 0L);
  }
  Value result = slice(x, kept);
  if (x.rank() <= RVDLA_TENSOR_MAX_RANK) return padded(result, added_before, added_after, value);

  for (std::int64_t i = 0; i < x.rank(); ++i) {
    const Shape parts = around(result, i);
    const Value flat = natural(result.tensor, {parts[kHeight], parts[kWidth], parts[kChannels]});
    result =
        like(result, padded(flat, {0, added_before[i], 0}, {0, added_after[i], 0}, value).tensor);
    result.dims[i] += added_before[i] + added_after[i];
  }
  return result;
}

Value Builder::padded(const Value& x, const Dims& before, const Dims& after, float value) {
  Value result = like(x, 0);
  for (std::size_t i = 0; i < before.size(); ++i) result.dims[i] += before[i] + after[i];
  if (result.dims == x.dims) return x;
  // A convolution usually follows, and can take the padding over if the channels are innermost.
  if (x.rank() == 4 && x.order == Dims{0, 1, 2, 3} && before[1] + after[1] == 0 &&
      before[3] + after[3] != 0 && before[2] + after[2] != 0)
    result.order = {0, 2, 3, 1};
  Pad operation;
  const Dims pads = in_memory(before, result.order);
  std::copy(pads.rbegin(), pads.rend(), operation.before.rbegin());
  const TensorId input = operand(x, result.order);
  result.tensor = add(operation, {input, constant({}, {value}).tensor},
                      shape_of(in_memory(result.dims, result.order)));
  return result;
}

Value Builder::pad(const Value& x, const Dims& before, const Dims& after, Border border) {
  check_pads(*this, x, before, after);
  Value result = x;
  for (std::int64_t i = 0; i < x.rank(); ++i) {
    if (before[i] == 0 && after[i] == 0) continue;
    const std::int64_t first = std::max(-before[i], 0L);
    const std::int64_t size = x.dims[i] - first + std::min(after[i], 0L);
    std::vector<float> sources(x.dims[i] + before[i] + after[i]);
    for (std::size_t at = 0; at < sources.size(); ++at) {
      const std::int64_t position = static_cast<std::int64_t>(at) - std::max(before[i], 0L);
      sources[at] = static_cast<float>(first + source_of(position, size, border));
    }
    const Dims length{static_cast<std::int64_t>(sources.size())};
    result = gather(result, constant(length, std::move(sources)), i);
  }
  return result;
}

Value Builder::concatenate(const std::vector<Value>& parts, std::int64_t along) {
  require(!parts.empty(), "it has no input");
  // Constants take any order at no cost.
  const auto computed = std::find_if(parts.begin(), parts.end(), [this](const Value& part) {
    return !tensor(part).is_constant();
  });
  Value result = like(computed != parts.end() ? *computed : parts[0], 0);
  along = axis(along, result.rank());
  const bool merges_axes = result.rank() > RVDLA_TENSOR_MAX_RANK;
  result.dims[along] = 0;
  std::vector<TensorId> inputs;
  for (const Value& part : parts) {
    Dims others = part.dims;
    if (part.rank() == result.rank()) others[along] = result.dims[along];
    require(others == result.dims, "a part of shape ({}) does not match the first",
            fmt::join(part.dims, ", "));
    result.dims[along] += part.dims[along];
    const Value moved = arranged(part, result.order);
    inputs.push_back(merges_axes ? view(moved.tensor, around(moved, along))
                                 : operand(moved, result.order));
  }
  if (merges_axes) {
    result.tensor = add(Concatenate{kWidth}, inputs, around(result, along));
    return result;
  }
  const std::size_t from_end =
      result.order.end() - std::find(result.order.begin(), result.order.end(), along);
  result.tensor = add(Concatenate{RVDLA_TENSOR_MAX_RANK - from_end}, inputs,
                      shape_of(in_memory(result.dims, result.order)));
  return result;
}

}  // namespace rvdla::compiler

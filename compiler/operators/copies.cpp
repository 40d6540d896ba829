#include "compiler/operators/copies.hpp"

#include <algorithm>

namespace rvdla::compiler {
namespace {

Format format_of(const View& view) {
  const rvdla_loadable_tensor& record = view.record;
  return {record.element_type, record.fractional_bits, record.scale, record.zero_point};
}

// Axes that follow on in both tensors become one.
std::vector<CopyAxis> merged(const std::vector<CopyAxis>& axes) {
  std::vector<CopyAxis> result;
  for (const CopyAxis& axis : axes) {
    if (axis.size == 1) continue;
    const bool follows = !result.empty() &&
                         result.back().from_stride == axis.size * axis.from_stride &&
                         result.back().to_stride == axis.size * axis.to_stride;
    if (follows) {
      result.back() = {result.back().size * axis.size, axis.from_stride, axis.to_stride};
    } else {
      result.push_back(axis);
    }
  }
  return result;
}

View advanced(View view, std::int64_t elements) {
  view.record.offset += elements * static_cast<std::int64_t>(format_of(view).bytes());
  return view;
}

// A kernel takes four axes. Each one beyond those, the shortest first, is a loop of calls.
void append_calls(View from, View to, std::vector<CopyAxis> axes, std::vector<KernelCall>& calls) {
  if (axes.size() > RVDLA_TENSOR_MAX_RANK) {
    const auto shortest =
        std::min_element(axes.begin(), axes.end() - 1,
                         [](const CopyAxis& a, const CopyAxis& b) { return a.size < b.size; });
    const CopyAxis outer = *shortest;
    axes.erase(shortest);
    for (std::int64_t i = 0; i < outer.size; ++i)
      append_calls(advanced(from, i * outer.from_stride), advanced(to, i * outer.to_stride), axes,
                   calls);
    return;
  }
  axes.insert(axes.begin(), RVDLA_TENSOR_MAX_RANK - axes.size(), {1, 0, 0});
  for (std::size_t i = 0; i < axes.size(); ++i) {
    from.record.shape[i] = to.record.shape[i] = axes[i].size;
    from.record.mem_stride[i] = static_cast<std::int32_t>(axes[i].from_stride);
    to.record.mem_stride[i] = static_cast<std::int32_t>(axes[i].to_stride);
  }
  from.record.rank = to.record.rank = RVDLA_TENSOR_MAX_RANK;
  calls.push_back({RVDLA_KERNEL_CONVERT, {from, to}, in_format(Range(), format_of(to))});
}

}  // namespace

View as_fx16(View view) {
  rvdla_loadable_tensor& record = view.record;
  record.element_type = RVDLA_TYPE_FX16;
  record.fractional_bits = record.zero_point = 0;
  record.scale = 0;
  return view;
}

void append_copy(View from, View to, std::vector<CopyAxis> axes, std::vector<KernelCall>& calls) {
  const std::size_t bytes = format_of(to).bytes();
  if (bytes == 4) {
    // Each element moves as two halves.
    for (CopyAxis& axis : axes) axis = {axis.size, 2 * axis.from_stride, 2 * axis.to_stride};
    axes.push_back({2, 1, 1});
  }
  if (bytes != 1) {
    from = as_fx16(from);
    to = as_fx16(to);
  }
  append_calls(from, to, merged(axes), calls);
}

}  // namespace rvdla::compiler

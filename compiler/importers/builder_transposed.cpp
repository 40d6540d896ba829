// A transposed convolution is an ordinary one that gives, as channels, each of the stride x stride
// outputs that lie between two inputs. A move then puts those in their places. The accelerator can
// do that, and it multiplies by none of the zeros that would otherwise lie between the inputs.

#include <fmt/format.h>

#include "compiler/importers/builder.hpp"

namespace rvdla::compiler {
namespace {

std::int64_t floor_div(std::int64_t a, std::int64_t b) { return a / b - (a % b < 0); }

// One axis. Output q * stride + phase takes the inputs q + offset.
class Phases {
 public:
  Phases(const WindowAxis& given, std::int64_t inputs, std::int64_t outputs)
      : given_(given), first_offset_(std::min(offset_of(given.kernel - 1), 0L)) {
    window.kernel = offset_of(0) - first_offset_ + 1;
    window.before = -first_offset_;
    const std::int64_t needed = (outputs + given.stride - 1) / given.stride;
    window.after = std::max(needed + offset_of(0) - inputs, 0L);
  }

  // Where one of the given taps goes.
  std::int64_t phase_of(std::int64_t tap) const {
    return tap * given_.dilation - given_.before + offset_of(tap) * given_.stride;
  }
  std::int64_t tap_of(std::int64_t tap) const { return offset_of(tap) - first_offset_; }

  WindowAxis window;

 private:
  std::int64_t offset_of(std::int64_t tap) const {
    return -floor_div(tap * given_.dilation - given_.before, given_.stride);
  }

  WindowAxis given_;
  std::int64_t first_offset_;
};

// Each of `groups` equal parts, `times` times over.
template <typename Sequence>
Sequence repeated(const Sequence& all, std::int64_t groups, std::int64_t times) {
  const auto each = static_cast<std::int64_t>(all.size()) / groups;
  Sequence result;
  for (std::int64_t i = 0; i < groups * times; ++i) {
    const auto first = all.begin() + i / times * each;
    result.insert(result.end(), first, first + each);
  }
  return result;
}

bool is_in_range(const WindowAxis& axis, std::int64_t size) {
  const auto within = [](std::int64_t value) { return value >= 1 && value <= kMaxSize; };
  return within(axis.kernel) && within(axis.stride) && within(axis.dilation) && within(size) &&
         axis.before >= -std::int64_t{kMaxSize} && axis.before <= kMaxSize;
}

}  // namespace

Value Builder::transposed_convolution(const Value& x, const Value& weights,
                                      const std::optional<Value>& bias, const WindowAxes& axes,
                                      const std::array<std::int64_t, 2>& sizes,
                                      Convolution operation,
                                      const std::function<Value(const Value&)>& finish) {
  require(x.rank() == 4, "it needs 4 dimensions, and has ({})", fmt::join(x.dims, ", "));
  require(is_in_range(axes[0], sizes[0]) && is_in_range(axes[1], sizes[1]),
          "kernels, strides, dilations and sizes must be from 1 to {}", kMaxSize);
  const Tensor& given = graph_.tensors[image(weights)];
  if (!given.is_constant()) throw Unsupported("its weights are computed");
  if (bias && !tensor(*bias).is_constant()) throw Unsupported("its bias is computed");
  const std::int64_t groups = operation.groups;
  const std::int64_t outputs = weights.dims[0];
  require(groups != 0 && outputs % groups == 0 && weights.dims[kHeight] == axes[0].kernel &&
              weights.dims[kWidth] == axes[1].kernel,
          "weights of ({}) do not suit its kernel and {} groups", fmt::join(weights.dims, ", "),
          groups);

  // The new outputs are [group][phase of y][phase of x][output of the group].
  const Phases down(axes[0], x.dims[kHeight], sizes[0]);
  const Phases across(axes[1], x.dims[kWidth], sizes[1]);
  const std::int64_t phases = axes[0].stride * axes[1].stride;
  const std::int64_t each = outputs / groups;
  const std::int64_t inputs = weights.dims[kChannels];
  const Dims dims{outputs * phases, down.window.kernel, across.window.kernel, inputs};
  std::vector<float> values(count(dims));
  auto from = given.real.begin();
  for (std::int64_t output = 0; output < outputs; ++output) {
    for (std::int64_t ky = 0; ky < axes[0].kernel; ++ky) {
      for (std::int64_t kx = 0; kx < axes[1].kernel; ++kx, from += inputs) {
        const std::int64_t phase = down.phase_of(ky) * axes[1].stride + across.phase_of(kx);
        const std::int64_t channel = (output / each * phases + phase) * each + output % each;
        const std::int64_t tap =
            (channel * dims[kHeight] + down.tap_of(ky)) * dims[kWidth] + across.tap_of(kx);
        std::copy_n(from, inputs, values.begin() + tap * inputs);
      }
    }
  }
  Value filters = constant(dims, std::move(values));
  tensor(filters).format = given.format;
  if (weights.scale_axis == 0) {
    filters.scales = repeated(weights.scales, groups, phases);
    filters.scale_axis = 0;
  }
  const Tensor& given_bias = graph_.tensors[bias_for(bias, outputs)];
  const Value offsets = constant({dims[0]}, repeated(given_bias.real, groups, phases));
  tensor(offsets).elements = repeated(given_bias.elements, groups, phases);

  Value sums = convolution(x, filters, offsets, {down.window, across.window}, std::move(operation));
  if (finish) sums = finish(sums);
  const std::int64_t batch = sums.dims[kBatch];
  const std::int64_t rows = sums.dims[kHeight];
  const std::int64_t columns = sums.dims[kWidth];
  const Value split =
      reshape(sums, {batch, rows, columns, groups, axes[0].stride, axes[1].stride, each});
  const Value whole = reshape(transpose(split, {0, 1, 4, 2, 5, 3, 6}),
                              {batch, rows * axes[0].stride, columns * axes[1].stride, outputs});
  return slice(whole, {{0, 1, batch}, {0, 1, sizes[0]}, {0, 1, sizes[1]}, {0, 1, outputs}});
}

}  // namespace rvdla::compiler

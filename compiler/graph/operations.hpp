#pragma once

// What a node can do. Images are [batch][y][x][channel].

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "compiler/graph/format.hpp"
#include "compiler/graph/kernel_table.hpp"

namespace rvdla::compiler {

enum Dimension : std::size_t { kBatch, kHeight, kWidth, kChannels };

// Of a dense tensor, outermost first.
struct Shape : std::array<std::uint32_t, RVDLA_TENSOR_MAX_RANK> {
  Shape() : array{1, 1, 1, 1} {}
  Shape(std::uint32_t batch, std::uint32_t height, std::uint32_t width, std::uint32_t channels)
      : array{batch, height, width, channels} {}

  // In the dimensions from `first` on.
  std::uint64_t elements(std::size_t first = kBatch) const {
    std::uint64_t count = 1;
    for (std::size_t i = first; i < size(); ++i) count *= (*this)[i];
    return count;
  }
  std::uint64_t stride(std::size_t dimension) const { return elements(dimension + 1); }
};

// Inputs: the image, weights [output][ky][kx][input / groups] and a bias [output][1][1][1]. In sa8,
// quantising adds the scales, [output][1][1][2]. A fully connected layer is a 1 x 1 convolution.
struct Convolution {
  enum Input : std::size_t { kImage, kWeights, kBias, kScales };

  rvdla_window window{};
  std::uint32_t groups = 1;
  std::vector<float> weight_scales;   // sa8: of each output channel, if they differ.
  bool rounds_scale_product = false;  // TensorFlow Lite's fully connected layers do, to a float.
};

struct Pooling {
  rvdla_window window{};
  std::uint32_t kind = RVDLA_POOL_MAX;
  bool ties_up = false;  // An average of quantised values rounds so, as those of uint8 do.
};

// Over the rows and columns. It becomes a convolution once its formats are known.
struct Mean {
  bool sums = false;  // Without dividing by the count.
};

// x * (k + alpha / n * the sum of n squares)^-beta. A pass adds the coefficients as a second input.
struct Lrn {
  std::uint32_t size = 1;
  bool within_channel = false;
  double alpha = 0;
  double beta = 0;
  double k = 1;
  std::uint32_t degree = 0;  // Of a binomial series. 0: a table.
  rvdla_lrn fixed{};
};

// One of the ELTWISE kernels, on two inputs whose dimensions of 1 are broadcast.
struct Elementwise {
  std::uint32_t kernel = RVDLA_KERNEL_ELTWISE_ADD;
};

// A kernel that keeps the shape. CONVERT applies only the node's range; PRELU has its slopes as a
// second input.
struct Transform {
  std::uint32_t kernel = RVDLA_KERNEL_CONVERT;
  float gain = 1;
};

struct Permute {
  std::array<std::uint8_t, RVDLA_TENSOR_MAX_RANK> order{};
};

// Another shape for the same memory.
struct Reshape {};

// Its second input is the one value to pad with.
struct Pad {
  Shape before{0, 0, 0, 0};
};

struct Concatenate {
  std::size_t dimension = kChannels;
};

// The output is, in row-major order, the input's elements at offset + the sum of position * stride
// over the axes. Slices, broadcasts and transpositions of any rank are all this.
struct StridedCopy {
  struct Axis {
    std::int64_t size;
    std::int64_t stride;  // In elements.
  };

  std::int64_t offset = 0;
  std::vector<Axis> axes;
};

// A kernel of version 1 that does what a table does, but for the rounding.
struct OlderForm {
  Transform transform;
  Range range{};
};

// One call of any row of spec/kernels.toml, on the node's whole tensors.
struct Call {
  std::uint32_t kernel = 0;
  KernelConfig config{};
  std::string name{};  // Empty: that of the kernel.
  std::optional<OlderForm> older{};
};

using Operation = std::variant<Convolution, Pooling, Mean, Lrn, Elementwise, Transform, Permute,
                               Reshape, Pad, Concatenate, StridedCopy, Call>;

// Such as "conv" or "softmax".
std::string name_of(const Operation& operation);

// What an LRN sums over, in one channel.
rvdla_window window_of(const Lrn& lrn, const Shape& image);

// For std::visit.
template <typename... Cases>
struct Overloaded : Cases... {
  using Cases::operator()...;
};
template <typename... Cases>
Overloaded(Cases...) -> Overloaded<Cases...>;

}  // namespace rvdla::compiler

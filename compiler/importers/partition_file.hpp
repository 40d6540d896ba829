#pragma once

// The JSON files in which the current fpgaConvNet saves a design. docs/partitions.md has the
// fields.

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "spec/units.hpp"

namespace rvdla::compiler {

struct ImageSize {
  std::uint64_t rows = 1;
  std::uint64_t columns = 1;
  std::uint64_t channels = 1;

  std::uint64_t pixels() const { return rows * columns; }
  std::uint64_t elements() const { return pixels() * channels; }
};

struct PartitionLayer {
  enum class Kind : std::uint8_t {
    Convolution,
    InnerProduct,
    Pooling,
    Elementwise,
    Fused,  // An activation, a rescaling or a stream's adapter, which our layers do in passing.
    Other
  };

  std::string name;
  std::string type;
  Kind kind = Kind::Other;
  std::string place;               // For messages.
  std::vector<std::string> hints;  // Names that it may have in the model.

  // Of one run of the partition, so with weight reloading only a share of some layers' channels.
  ImageSize in;
  ImageSize out;
  std::array<std::uint64_t, 2> kernel{1, 1};  // Rows and columns.
  std::array<std::uint64_t, 2> stride{0, 0};  // 0 where the file does not say.
  std::uint64_t groups = 1;

  std::uint32_t coarse_in = 1;
  std::uint32_t coarse_out = 1;
  std::uint32_t coarse_group = 1;
  std::uint32_t fine = 1;
  std::uint32_t coarse = 1;

  bool has_weights() const { return kind == Kind::Convolution || kind == Kind::InnerProduct; }
  // For which fpgaConvNet expects it to occupy its own hardware, in one run of the partition.
  Cycles estimate() const;
};

// One bitstream, or one FPGA.
struct Partition {
  std::string place;
  std::uint32_t batch = 1;
  // It runs this often, each time with another share of one layer's filters.
  std::uint32_t runs = 1;
  std::size_t reloaded = 0;  // That layer, if there are several runs.
  std::vector<PartitionLayer> layers;
};

struct PartitionFile {
  std::string path;
  std::vector<Partition> partitions;
};

PartitionFile parse_partitions(const std::string& text, const std::string& path);

}  // namespace rvdla::compiler

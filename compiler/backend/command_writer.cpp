// The list for slices 0, 1, 2 ... is
//
//   loads 0, compute 0, loads 1, compute 1, store 0, loads 2, compute 2, store 1, ...
//
// A computation starts only when the one before it has ended. So once compute n has started, store
// n - 1 may read its results and loads n + 1 may overwrite its operands, and only the last store
// has to wait.

#include "compiler/backend/command_writer.hpp"

#include <map>
#include <vector>

#include "support/bytes.hpp"

namespace rvdla::compiler {
namespace {

// Which slice of an operand is in its scratchpad, and in which half.
class DoubleBuffer {
 public:
  DoubleBuffer(std::uint32_t half, std::initializer_list<Dim> dims) : half_(half), dims_(dims) {}

  // Returns true if the slice needs other contents, which then go in the other half.
  bool switch_to(const Slice& slice) {
    Sizes key{};
    for (const Dim dim : dims_) key[dim] = slice.first[dim];
    if (key == key_) return false;
    if (key_) offset_ = half_ - offset_;
    key_ = key;
    return true;
  }

  std::uint32_t offset() const { return offset_; }
  const Sizes& key() const { return key_.value(); }

 private:
  std::uint32_t half_;
  std::vector<Dim> dims_;
  std::optional<Sizes> key_;
  std::uint32_t offset_ = 0;
};

class Writer {
 public:
  Writer(const SlicedLayer& layer, Image& image)
      : layer_(layer),
        problem_(layer.problem),
        image_(image),
        sizes_(problem_.sizes()),
        input_(half_of(layer.build.input_bytes),
               {kGroups, kRows, kColumns, kInputs, kKernelRows, kKernelColumns}),
        weights_(layer.build.weight_lines / 2,
                 {kGroups, kOutputs, kInputs, kKernelRows, kKernelColumns}),
        bias_(half_of(layer.build.channel_bytes), {kGroups, kOutputs}),
        output_(half_of(layer.build.output_bytes), {kGroups, kOutputs, kRows, kColumns}) {
    if (layer.convolution != nullptr) {
      bias_offset_ = image.append(bytes_of(layer.convolution->bias.quantised));
    }
  }

  std::string write() {
    const SliceCounts counts(problem_, layer_.tiling.tile);
    Image::check_size(counts.of_output() * counts.reductions * RVDLA_DLA_COMMAND_BYTES);
    Slice slice;
    do {
      for (std::size_t dim = 0; dim < kDims; ++dim) {
        slice.size[dim] = std::min(layer_.tiling.tile[dim], sizes_[dim] - slice.first[dim]);
      }
      write_step(slice);
    } while (advance(slice.first));
    store_.value().flags = RVDLA_DLA_FLAG_WAIT_ENGINE;
    add(store_.value());
    return std::move(commands_);
  }

 private:
  bool advance(Sizes& first) const {
    // Innermost first.
    constexpr std::array<Dim, kDims> kWeightsOutermost{
        kKernelColumns, kKernelRows, kInputs, kColumns, kRows, kOutputs, kGroups};
    constexpr std::array<Dim, kDims> kPixelsOutermost{
        kKernelColumns, kKernelRows, kInputs, kOutputs, kColumns, kRows, kGroups};
    for (const Dim dim : layer_.tiling.weights_outermost ? kWeightsOutermost : kPixelsOutermost) {
      first[dim] += layer_.tiling.tile[dim];
      if (first[dim] < sizes_[dim]) return true;
      first[dim] = 0;
    }
    return false;
  }

  void write_step(const Slice& slice) {
    const auto& [first, size] = slice;
    const AxisSlice y(problem_.y, first[kRows], size[kRows], first[kKernelRows], size[kKernelRows]);
    const AxisSlice x(problem_.x, first[kColumns], size[kColumns], first[kKernelColumns],
                      size[kKernelColumns]);
    bool starts_sums = true;
    bool ends_sums = true;
    for (const Dim dim : {kInputs, kKernelRows, kKernelColumns}) {
      starts_sums &= first[dim] == 0;
      ends_sums &= first[dim] + size[dim] == sizes_[dim];
    }
    if (input_.switch_to(slice)) load_input(slice, y, x);
    output_.switch_to(slice);

    const rvdla_window window = dla::window_of(y.axis, x.axis);
    if (problem_.pool_kind) {
      add_computation(pool_command(problem_, size, window));
    } else {
      rvdla_dla_convolve command = convolve_command(problem_, size, window);
      if (weights_.switch_to(slice)) load_weights(slice, command);
      if (bias_.switch_to(slice)) load_bias(slice);
      command.flags = starts_sums ? RVDLA_DLA_FLAG_ADD_BIAS : RVDLA_DLA_FLAG_ADD_SUMS;
      command.result = ends_sums ? RVDLA_DLA_RESULT_ELEMENTS : RVDLA_DLA_RESULT_SUMS;
      command.weight_line = weights_.offset();
      command.bias_offset = bias_.offset();
      add_computation(command);
    }
    if (store_) add(*store_);
    store_ = ends_sums ? std::optional(store_output(slice)) : std::nullopt;
  }

  template <typename Command>
  void add_computation(Command command) {
    command.input.offset = input_.offset();
    command.output.offset = output_.offset();
    add(command);
  }

  void load_input(const Slice& slice, const AxisSlice& y, const AxisSlice& x) {
    if (y.axis.input == 0 || x.axis.input == 0) return;
    const std::uint32_t channels = problem_.groups * problem_.inputs;
    const std::uint64_t element = (y.first_input * problem_.x.input + x.first_input) * channels +
                                  std::uint64_t{slice.first[kGroups]} * problem_.inputs +
                                  slice.first[kInputs];
    add(placed(box_move(y.axis.input, x.axis.input, slice.size[kGroups] * slice.size[kInputs],
                        problem_.x.input, channels),
               RVDLA_DLA_PAD_INPUT, input_.offset(),
               layer_.input_offset + element * dla::kElementBytes));
  }

  std::uint64_t first_output_channel(const Slice& slice) const {
    return std::uint64_t{slice.first[kGroups]} * problem_.outputs + slice.first[kOutputs];
  }

  rvdla_dla_move store_output(const Slice& slice) const {
    const auto& [first, size] = slice;
    const std::uint32_t channels = problem_.groups * problem_.outputs;
    const std::uint64_t element =
        (std::uint64_t{first[kRows]} * sizes_[kColumns] + first[kColumns]) * channels +
        first_output_channel(slice);
    return placed(box_move(size[kRows], size[kColumns], size[kGroups] * size[kOutputs],
                           sizes_[kColumns], channels),
                  RVDLA_DLA_PAD_OUTPUT, output_.offset(),
                  layer_.output_offset + element * dla::kElementBytes);
  }

  void load_bias(const Slice& slice) {
    rvdla_dla_move move{};
    move.run_bytes = dla::kBiasBytes * slice.size[kGroups] * slice.size[kOutputs];
    move.rows = move.planes = 1;
    add(placed(move, RVDLA_DLA_PAD_CHANNEL, bias_.offset(),
               bias_offset_ + first_output_channel(slice) * dla::kBiasBytes));
  }

  void load_weights(const Slice& slice, const rvdla_dla_convolve& command) {
    const auto [packed, is_new] = packed_weights_.try_emplace(weights_.key());
    if (is_new) packed->second = image_.append(bytes_of(pack_weights(slice, command)));
    add(placed(weight_move(layer_.build, command), RVDLA_DLA_PAD_WEIGHTS,
               weights_.offset() * dla::line_stride(layer_.build), packed->second));
  }

  std::vector<std::int16_t> pack_weights(const Slice& slice,
                                         const rvdla_dla_convolve& command) const {
    const auto& [first, size] = slice;
    const dla::Steps steps(command);
    // In memory a line is that of an array with only the convolvers and multipliers in use.
    rvdla_dla_build used = layer_.build;
    used.convolvers = command.convolvers;
    used.multipliers = command.multipliers;
    std::vector<std::int16_t> packed(steps.weight_lines() * dla::array_size(used));

    for (std::uint64_t channel = 0; channel < std::uint64_t{size[kGroups]} * size[kOutputs];
         ++channel) {
      const std::uint64_t group = channel / size[kOutputs];
      const std::uint64_t output = channel % size[kOutputs];
      for (std::uint64_t tap = 0; tap < steps.kernel_taps; ++tap) {
        const std::uint64_t ky = first[kKernelRows] + tap % size[kKernelRows];
        const std::uint64_t kx = first[kKernelColumns] + tap / size[kKernelRows];
        const std::uint64_t row =
            (first_output_channel(slice) + channel) * sizes_[kKernelRows] + ky;
        const std::int16_t* source =
            &layer_.convolution->weights
                 .quantised[(row * sizes_[kKernelColumns] + kx) * problem_.inputs + first[kInputs]];
        for (std::uint64_t step = 0; step < steps.input; ++step) {
          const std::uint64_t input = step * command.workers;
          const std::uint64_t line =
              steps.line(group, output / command.convolvers, step, tap / command.multipliers);
          const std::uint64_t lane =
              dla::lane(used, tap % command.multipliers, output % command.convolvers, 0);
          std::copy_n(source + input,
                      std::min<std::uint64_t>(command.workers, size[kInputs] - input),
                      &packed[line * dla::array_size(used) + lane]);
        }
      }
    }
    return packed;
  }

  static rvdla_dla_move placed(rvdla_dla_move move, std::uint8_t scratchpad,
                               Bytes scratchpad_offset, Bytes memory_offset) {
    const bool is_store = scratchpad == RVDLA_DLA_PAD_OUTPUT;
    move.opcode = is_store ? RVDLA_DLA_OP_STORE : RVDLA_DLA_OP_LOAD;
    move.scratchpad = scratchpad;
    move.region =
        is_store || scratchpad == RVDLA_DLA_PAD_INPUT ? RVDLA_REGION_ARENA : RVDLA_REGION_LOADABLE;
    move.scratchpad_offset = scratchpad_offset;
    move.memory_offset = memory_offset;
    return move;
  }

  template <typename Command>
  void add(const Command& command) {
    commands_ += bytes_of(command);
  }

  const SlicedLayer& layer_;
  const Problem& problem_;
  Image& image_;
  const Sizes sizes_;
  DoubleBuffer input_;
  DoubleBuffer weights_;  // Counted in lines.
  DoubleBuffer bias_;
  DoubleBuffer output_;
  std::uint32_t bias_offset_ = 0;
  std::map<Sizes, std::uint32_t> packed_weights_;
  std::optional<rvdla_dla_move> store_;  // Of the slice being computed.
  std::string commands_;
};

}  // namespace

std::string write_commands(const SlicedLayer& layer, Image& image) {
  return Writer(layer, image).write();
}

}  // namespace rvdla::compiler

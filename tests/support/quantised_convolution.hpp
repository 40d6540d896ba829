#pragma once

#include "tests/support/matrix_product.hpp"

namespace rvdla::test {

// A random sa8 convolution with zero points and raw sums, written without the compiler. Its weight
// lines are random throughout, also in the places that no weight takes.
class QuantisedConvolution {
 public:
  static constexpr dla::CommandList kList{0, 4, {}};

  // Puts the commands and their data in the rig's memory.
  explicit QuantisedConvolution(Random& random) : rig(kDefaultBuild) {
    choose_command(random);
    input_ = random.values<std::int8_t>(kSide * kSide * command_.input.pixel_stride, 8);
    lines_ = random.values<std::int8_t>(kMaxLines * kLineBytes, 8);
    rig.put(kInput, bytes_of(input_));
    rig.put(kWeights, bytes_of(lines_));

    std::string list(bytes_of(move(RVDLA_DLA_PAD_INPUT, kInput, input_.size())));
    list += bytes_of(move(RVDLA_DLA_PAD_WEIGHTS, kWeights, used_lines() * kLineBytes));
    list += bytes_of(command_);
    list += bytes_of(move(RVDLA_DLA_PAD_OUTPUT, kResult, sum_count() * sizeof(std::int32_t)));
    rig.put(kList.address, list);
  }

  std::vector<std::int64_t> result() const {
    const auto sums = rig.get<std::int32_t>(kResult, sum_count());
    return {sums.begin(), sums.end()};
  }

  std::vector<std::int64_t> expected() const {
    Values input(input_.begin(), input_.end());
    for (std::int16_t& value : input) {
      value = static_cast<std::int16_t>(value - command_.input_zero_point);
    }
    const rvdla_window& window = command_.window;
    const unsigned inputs = depthwise() ? 1 : command_.input_channels;
    Values weights;
    for (unsigned output = 0; output < outputs(); ++output) {
      for (unsigned ky = 0; ky < window.kernel_height; ++ky) {
        for (unsigned kx = 0; kx < window.kernel_width; ++kx) {
          for (unsigned i = 0; i < inputs; ++i) {
            const std::size_t at = place(output, kx * window.kernel_height + ky, i);
            weights.push_back(static_cast<std::int16_t>(lines_[at] - command_.weight_zero_point));
          }
        }
      }
    }
    const int groups = depthwise() ? static_cast<int>(outputs()) : command_.groups;
    return reference_sums(window, groups, input, weights, std::vector<std::int32_t>(outputs()));
  }

  AcceleratorRig rig;

 private:
  static constexpr Address kInput = 0x1000;
  static constexpr Address kResult = 0x2000;
  static constexpr Address kWeights = 0x4000;
  static constexpr std::uint16_t kSide = 5;
  static constexpr std::size_t kMaxLines = 72;  // Two steps on each axis, two groups and nine taps.
  static constexpr std::size_t kLineBytes = 512;

  void choose_command(Random& random) {
    const auto some = [&](unsigned most) {
      return static_cast<std::uint16_t>(random.between(1, most));
    };
    const auto zero_point = [&] {
      return random.pick<std::int16_t>({-128, 127, random.values<std::int16_t>(1, 8)[0]});
    };
    command_.opcode = RVDLA_DLA_OP_CONVOLVE;
    command_.element_type = RVDLA_TYPE_SA8;
    command_.result = RVDLA_DLA_RESULT_RAW32;
    command_.window = {kSide, kSide, some(3), some(3), some(2), some(2), 1, 1, 1, 0, 0, 2};
    command_.input_zero_point = zero_point();
    command_.weight_zero_point = zero_point();
    command_.groups = some(2);
    command_.workers = some(kDefaultBuild.workers);
    command_.convolvers = some(kDefaultBuild.convolvers);
    command_.multipliers = some(kDefaultBuild.multipliers);
    command_.input_channels = some(2 * command_.workers);
    command_.output_channels = some(2 * command_.convolvers);
    if (random.one_in(3)) {
      command_.flags = RVDLA_DLA_FLAG_DEPTHWISE;
      command_.convolvers = command_.workers;
      command_.output_channels = command_.input_channels;
    } else if (random.one_in(2)) {
      command_.packed_steps = ceil_div(taps() * input_steps(), command_.multipliers);
    }
    const std::uint32_t input_pixel = command_.groups * command_.input_channels;
    const std::uint32_t output_pixel = outputs() * sizeof(std::int32_t);
    command_.input = {0, input_pixel, kSide * input_pixel};
    command_.output = {0, output_pixel, output_width(command_.window) * output_pixel};
  }

  bool depthwise() const { return command_.flags == RVDLA_DLA_FLAG_DEPTHWISE; }
  std::size_t outputs() const { return std::size_t{command_.groups} * command_.output_channels; }
  std::size_t sum_count() const {
    return outputs() * output_height(command_.window) * output_width(command_.window);
  }

  // The rest follows the description of dla_convolve in spec/commands.toml.
  std::size_t taps() const {
    return std::size_t{command_.window.kernel_height} * command_.window.kernel_width;
  }
  std::size_t tap_steps() const { return ceil_div(taps(), command_.multipliers); }
  std::size_t input_steps() const { return ceil_div(command_.input_channels, command_.workers); }
  std::size_t output_steps() const {
    return ceil_div(command_.output_channels, command_.convolvers);
  }
  std::size_t lines_of_output_step() const {
    if (command_.packed_steps != 0) return command_.packed_steps;
    if (depthwise()) return tap_steps();
    return input_steps() * tap_steps();
  }
  std::size_t used_lines() const {
    return command_.groups * output_steps() * lines_of_output_step();
  }

  std::size_t place(std::size_t output, std::size_t tap, std::size_t input) const {
    const std::size_t group = output / command_.output_channels;
    const std::size_t channel = output % command_.output_channels;
    const std::size_t input_step = input / command_.workers;
    std::size_t line =
        (group * output_steps() + channel / command_.convolvers) * lines_of_output_step();
    std::size_t vector = tap;
    if (command_.packed_steps != 0) {
      vector = tap * input_steps() + input_step;
    } else {
      line += input_step * tap_steps();
    }
    line += vector / command_.multipliers;
    std::size_t element =
        vector % command_.multipliers * kDefaultBuild.convolvers + channel % command_.convolvers;
    if (!depthwise()) element = element * kDefaultBuild.workers + input % command_.workers;
    return line * kLineBytes + element;
  }

  rvdla_dla_convolve command_{};
  std::vector<std::int8_t> input_;
  std::vector<std::int8_t> lines_;
};

}  // namespace rvdla::test

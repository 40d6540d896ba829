#include "compiler/dla/weight_packing.hpp"

#include <cstring>
#include <vector>

namespace rvdla::compiler {

std::string pack_weights(const Problem& problem, const rvdla_dla_build& build,
                         std::string_view weights, const Slice& slice,
                         const rvdla_dla_convolve& command) {
  const auto& [first, size] = slice;
  const Sizes whole = problem.sizes();
  const Bytes element = problem.element_bytes();
  const dla::Steps steps(command);
  // In memory a line is that of an array with only the convolvers and multipliers in use.
  dla::LineLayout layout(build, steps);
  layout.convolvers = command.convolvers;
  const Bytes line = layout.place(command.multipliers, 0) * element;

  // What is the same for every output channel.
  struct Run {
    Bytes from;
    Bytes to;
    Bytes bytes;
  };
  std::vector<Run> runs;
  for (std::uint64_t tap = 0; tap < steps.kernel_taps; ++tap) {
    const std::uint64_t ky = first[kKernelRows] + tap % size[kKernelRows];
    const std::uint64_t kx = first[kKernelColumns] + tap / size[kKernelRows];
    for (std::uint64_t input = 0, step = 0; input < size[kInputs];
         input += command.workers, ++step) {
      const dla::Steps::Slot slot = steps.slot(tap, step);
      runs.push_back(
          {((ky * whole[kKernelColumns] + kx) * problem.inputs + first[kInputs] + input) * element,
           slot.line * line + layout.place(slot.multiplier, 0) * element,
           std::min<std::uint64_t>(command.workers, size[kInputs] - input) * element});
    }
  }

  std::string packed(steps.weight_lines() * line, '\0');
  const Bytes each = element * whole[kKernelRows] * whole[kKernelColumns] * problem.inputs;
  const char* from =
      &weights[(std::uint64_t{first[kGroups]} * problem.outputs + first[kOutputs]) * each];
  for (std::uint64_t group = 0; group < command.groups; ++group) {
    for (std::uint64_t output = 0; output < command.output_channels; ++output, from += each) {
      char* to = &packed[steps.first_line(group, output / command.convolvers) * line +
                         layout.place(0, output % command.convolvers) * element];
      for (const Run& run : runs) std::memcpy(to + run.to, from + run.from, run.bytes);
    }
  }
  return packed;
}

}  // namespace rvdla::compiler

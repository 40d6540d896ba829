#include "tools/optimize/axes.hpp"

#include <string>

#include "compiler/target/target.hpp"

namespace rvdla::tools {

// With 4 for each doubling: 1 to 8, 10, 12, 14, 16, 20, 24 and so on.
std::vector<std::uint64_t> AxisRow::values() const {
  std::vector<std::uint64_t> all;
  std::uint64_t step = unit;
  for (std::uint64_t value = unit; value <= most; value += step) {
    if (value >= least) all.push_back(value);
    if (value == 2 * step * per_octave) step *= 2;
  }
  return all;
}

const AxisRow* find_axis(std::string_view key) {
  for (const AxisRow& row : kAxes) {
    if (row.key == key) return &row;
  }
  return nullptr;
}

std::uint32_t rvdla_dla_build::*build_member(std::string_view key) {
  for (const compiler::BuildField& field : compiler::kBuildFields) {
    if (key == std::string("accelerator.") + field.name) return field.member;
  }
  return nullptr;
}

}  // namespace rvdla::tools

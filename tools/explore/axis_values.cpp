#include "tools/explore/axis_values.hpp"

#include <boost/json/value.hpp>

#include "support/error.hpp"

namespace rvdla::tools {
namespace {

namespace json = boost::json;

constexpr std::size_t kMaxAxisValues = 100'000;

void check_axis_length(std::uint64_t steps) {
  if (steps >= kMaxAxisValues)
    throw InputError("an axis can have at most {} values", kMaxAxisValues);
}

json::array values_of_range(const sweep::Axis& axis) {
  if (!axis.has_from() || axis.to() < axis.from() || axis.step() == 0)
    throw InputError("a range needs from, a to that is no less, and a step above 0");
  const std::uint64_t steps = (axis.to() - axis.from()) / axis.step();
  check_axis_length(steps);
  json::array values;
  for (std::uint64_t i = 0; i <= steps; ++i) values.emplace_back(axis.from() + i * axis.step());
  return values;
}

}  // namespace

json::array values_of(const sweep::Axis& axis) {
  const bool is_range = axis.has_from() || axis.has_to() || axis.has_step();
  const int forms = int{!axis.values().empty()} + int{!axis.words().empty()} + int{is_range};
  if (forms != 1) throw InputError("an axis needs one of: values, words, or from and to");
  if (is_range) return values_of_range(axis);
  json::array values(axis.values().begin(), axis.values().end());
  for (const std::string& word : axis.words()) values.emplace_back(word);
  check_axis_length(values.size() - 1);
  return values;
}

}  // namespace rvdla::tools

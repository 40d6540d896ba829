#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "tools/record/marks.hpp"

namespace rvdla::tools {

// Adds up the time between marks, by name, in the order that the names first came.
class Timeline {
 public:
  // Ends the current interval, and starts one of this name.
  void begin(std::string_view name, Cycles at);
  void end(Cycles at);

  bool is_open() const { return current_.has_value(); }
  // Of the current interval.
  const std::string& name() const { return totals_[current_.value()].name; }
  Cycles since() const { return since_; }
  const std::vector<Interval>& totals() const { return totals_; }

 private:
  std::vector<Interval> totals_;
  std::map<std::string, std::size_t, std::less<>> positions_;
  std::optional<std::size_t> current_;
  Cycles since_ = 0;
};

}  // namespace rvdla::tools

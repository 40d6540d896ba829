#include "tools/host/timeline.hpp"

namespace rvdla::tools {

void Timeline::begin(std::string_view name, Cycles at) {
  end(at);
  auto position = positions_.find(name);
  if (position == positions_.end()) {
    position = positions_.emplace(name, totals_.size()).first;
    totals_.push_back({position->first});
  }
  current_ = position->second;
  since_ = at;
}

void Timeline::end(Cycles at) {
  if (current_) totals_[*current_].cycles += at - since_;
  current_.reset();
}

}  // namespace rvdla::tools

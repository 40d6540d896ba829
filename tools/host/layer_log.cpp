#include "tools/host/layer_log.hpp"

namespace rvdla::tools {

void LayerLog::begin(std::size_t engine, const std::string& name, Cycles at,
                     const Counters& counters) {
  const auto [position, is_new] = positions_.try_emplace(name, totals_.size());
  if (is_new) totals_.push_back({name, {}, {}, at});
  CurrentLayer& current = current_[engine];
  current = {position->second, at, 0, counters.value_or(current.seen)};
  latest_ = engine;
}

const LayerTotals& LayerLog::end(std::size_t engine, Cycles at, const Counters& counters) {
  CurrentLayer& current = current_[engine];
  LayerTotals& layer = totals_[current.layer.value()];
  rvdla_dla_counters gained = counters.value_or(current.seen) - current.seen;
  gained.saturations += current.saturations;
  const auto add_to = [&](Work& work) {
    ++work.runs;
    work.cycles += at - current.since;
    work.counters = work.counters + gained;
  };
  add_to(layer.all);
  if (layer.all.runs > warm_up_) add_to(layer.steady);
  if (layer.all.runs == 1) layer.first_end = at;
  if (layer.all.runs == warm_up_) layer.steady_since = at;
  layer.last_end = at;
  current = {std::nullopt, at, 0, counters.value_or(current.seen)};
  return layer;
}

}  // namespace rvdla::tools

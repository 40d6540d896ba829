#include "tools/host/layer_log.hpp"

namespace rvdla::tools {

void LayerLog::begin(std::size_t engine, const std::string& name, Cycles at,
                     const Counters& counters) {
  const auto [position, is_new] = positions_.try_emplace(name, totals_.size());
  if (is_new) totals_.push_back({name, {}, {}, at});
  Engine& track = tracks_[engine];
  track = {position->second, at, 0, counters.value_or(track.seen)};
  latest_ = engine;
}

const LayerTotals& LayerLog::end(std::size_t engine, Cycles at, const Counters& counters) {
  Engine& track = tracks_[engine];
  LayerTotals& layer = totals_[track.layer.value()];
  rvdla_dla_counters gained = counters.value_or(track.seen) - track.seen;
  gained.saturations += track.saturations;
  const auto add_to = [&](Work& work) {
    work = {work.runs + 1, work.cycles + at - track.since, work.counters + gained};
  };
  add_to(layer.all);
  if (layer.all.runs > warm_up_) add_to(layer.steady);
  if (layer.all.runs == 1) layer.first_end = at;
  if (layer.all.runs == warm_up_) layer.steady_since = at;
  layer.last_end = at;
  track = {std::nullopt, at, 0, counters.value_or(track.seen)};
  return layer;
}

}  // namespace rvdla::tools

#include "tools/host/mark_log.hpp"

#include <fmt/format.h>

namespace rvdla::tools {
namespace {

// So that firmware cannot fill the host's memory with marks.
constexpr std::size_t kMaxNameBytes = 256;
constexpr std::size_t kMaxNames = 1 << 16;

}  // namespace

MarkLog::MarkLog(sim::Platform& platform, std::uint64_t inputs, LayerObserver on_layer_end)
    : platform_(platform), on_layer_end_(std::move(on_layer_end)), layers_(inputs) {
  phases_.begin("startup", 0);
}

void MarkLog::keep_timeline(bool with_commands) {
  platform_.attach(activity_);
  keeps_timeline_ = true;
  sees_commands_ = with_commands;
}

std::optional<std::string> MarkLog::name_at(Address address) const {
  for (std::string text;; ++address) {
    const auto letter = platform_.read(address, 1);
    if (!letter || text.size() == kMaxNameBytes) return std::nullopt;
    if (letter->front() == '\0') return text;
    const bool printable = letter->front() >= ' ' && letter->front() <= '~';
    text += printable ? letter->front() : '?';
  }
}

bool MarkLog::mark_phase(Address name, Cycles at) {
  const std::optional<std::string> text = name_at(name);
  if (!text || phases_.totals().size() == kMaxNames) return false;
  end_phase(at);
  phases_.begin(*text, at);
  on_mark(*text);
  return true;
}

bool MarkLog::mark_layer(std::size_t engine, Address name, Cycles at) {
  const std::optional<std::string> text = name_at(name);
  if (name != 0 && (!text || layers_.totals().size() == kMaxNames)) return false;
  end_layer(engine, at);
  activity_.take_exposed_moves(engine);
  if (!text) return true;
  layers_.begin(engine, *text, at, platform_.counters(engine));
  on_mark(*text);
  return true;
}

bool MarkLog::mark_task(Address name, Cycles at) {
  const std::optional<std::string> text = name_at(name);
  if (!text || tasks_.totals().size() == kMaxNames) return false;
  // A scheduler may say so again at each tick.
  if (tasks_.is_open() && tasks_.name() == *text) return true;
  end_task(at);
  tasks_.begin(*text, at);
  return true;
}

void MarkLog::end_task(Cycles at) {
  if (!tasks_.is_open()) return;
  // A core with an execute stage can make a store after the cycle that it has reached.
  at = std::max(at, tasks_.since());
  activity_.add("tasks", tasks_.name(), tasks_.since(), at);
  tasks_.end(at);
}

void MarkLog::restart(Cycles at) {
  end_task(at);
  end_phase(at);
  phases_.begin("startup", at);
}

void MarkLog::end_layer(std::size_t engine, Cycles at) {
  if (!layers_.is_open(engine)) return;
  const Cycles since = layers_.since(engine);
  const LayerTotals& ended = layers_.end(engine, at, platform_.counters(engine));
  activity_.add(engine == 0 ? "layers" : fmt::format("layers {}", engine), ended.name, since, at);
  exposed_moves_[ended.name] += activity_.take_exposed_moves(engine);
  if (on_layer_end_) on_layer_end_(ended);
}

void MarkLog::end_phase(Cycles at) {
  activity_.add("phases", phases_.name(), phases_.since(), at);
  phases_.end(at);
  for (std::size_t engine = 0; engine < RVDLA_MARKER_ENGINE_LAYER_COUNT; ++engine)
    end_layer(engine, at);
}

void MarkLog::mark_result(Cycles at) {
  if (results_.count == 0) {
    const std::vector<LayerTotals>& layers = layers_.totals();
    results_.first = at;
    results_.in_batches =
        platform_.capture_statistics().frames > 1 || (!layers.empty() && layers[0].all.runs > 1);
  }
  results_.last = at;
  ++results_.count;
}

void MarkLog::finish(Cycles end, RunRecord& record) {
  // A layer that is cut short has no output to observe.
  on_layer_end_ = nullptr;
  end_phase(end);
  end_task(end);
  record.tasks = tasks_.totals();
  record.phases = phases_.totals();
  // Firmware that marks no phase is not starting up all the time.
  if (record.phases.size() == 1) record.phases[0].name = "run";
  for (const LayerTotals& layer : layers_.totals()) {
    record.layers.push_back({layer, std::nullopt, std::nullopt, std::nullopt});
    if (sees_commands_) record.layers.back().exposed_moves = exposed_moves_[layer.name];
  }
  record.results = results_;
  record.inputs = results_.count;
  if (!keeps_timeline_) return;
  record.timeline = activity_.finish(end);
  if (record.phases.size() != 1) return;
  for (Track::Span& span : record.timeline["phases"].spans) span.name = record.phases[0].name;
}

}  // namespace rvdla::tools

#include "tools/html/charts.hpp"

#include <boost/algorithm/string/replace.hpp>
#include <boost/json/serialize.hpp>

#include "tools/report/run_view.hpp"

namespace rvdla::tools {
namespace {

// JSON has no NaN and no infinity.
void keep_finite(json::value& value) {
  if (value.is_double() && !std::isfinite(value.get_double())) value = nullptr;
  if (value.is_array()) {
    for (json::value& each : value.get_array()) keep_finite(each);
  }
  if (value.is_object()) {
    for (auto& each : value.get_object()) keep_finite(each.value());
  }
}

}  // namespace

Html chart(std::string_view kind, std::string_view title, const json::value& data) {
  json::value finite = data;
  keep_finite(finite);
  Html text;
  // So that no name can end the script.
  text.source = boost::replace_all_copy(json::serialize(finite), "<", "\\u003c");
  return markup(R"(<figure data-chart="{}" aria-label="{}">)"
                R"(<script type="application/json">{}</script></figure>)",
                kind, title, text);
}

Html draw_timeline(const json::object& run, double first, double end) {
  json::array tracks;
  for (const json::value& track : list_of(field(run, "timeline"))) {
    json::array spans;
    for (const json::value& entry : list_of(field(track, "spans"))) {
      const json::array& span = list_of(entry);
      if (span.size() == 3 && span[1].is_number() && span[2].is_number())
        spans.push_back(json::array{text_of(span[0]), span[1], span[2]});
    }
    tracks.push_back(json::object{{"name", text_of(field(track, "track"))},
                                  {"cut", field(track, "cut") == true},
                                  {"spans", std::move(spans)}});
  }
  return chart("timeline", "Timeline",
               json::object{{"tracks", std::move(tracks)},
                            {"cycles", number_of(field(run, "cycles"))},
                            {"hertz", number_of(field(run, "clock_hz"))},
                            {"first", first},
                            {"end", end}});
}

Html draw_roofline(const json::object& run) {
  const json::value& accelerator = field(run, "accelerator");
  double multipliers = 0;  // Of the largest array.
  for (const json::value& stage : list_of(field(run, "stages")))
    multipliers = std::max(multipliers, number_of(field(stage, "multipliers")));
  const double peak =
      multipliers * number_of(field(accelerator, "clock_hz")) / number_of(field(run, "clock_hz"));
  const double port_bytes = number_of(field(accelerator, "port_bits")) / 8;
  const auto is_sane = [](double value) { return value > 1e-12 && value < 1e12; };
  json::array points;
  for (const json::value& layer : list_of(field(run, "layers"))) {
    const double macs = number_of(field(layer, "macs"));
    const double intensity = macs / number_of(field(layer, "traffic_bytes"));
    const double speed = macs / number_of(field(layer, "cycles"));
    if (!is_sane(intensity) || !is_sane(speed)) continue;
    points.push_back(json::object{{"name", text_of(field(layer, "name"))},
                                  {"bound", text_of(field(layer, "bound"))},
                                  {"intensity", intensity},
                                  {"speed", speed}});
  }
  if (points.empty() || !is_sane(peak) || !is_sane(port_bytes)) return {};
  return chart("roofline", "Roofline",
               json::object{{"peak", peak}, {"portBytes", port_bytes}, {"points", points}});
}

Html legend() {
  Html keys;
  for (const char* cause : {"compute", "dma", "stall", "core"})
    keys += markup(R"(<span class="key"><i class="{0}"></i>{0}</span> )", cause);
  return keys;
}

}  // namespace rvdla::tools

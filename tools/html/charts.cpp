#include "tools/html/charts.hpp"

#include <algorithm>
#include <cmath>

#include "support/bytes.hpp"

namespace rvdla::tools {
namespace {

constexpr double kWidth = 1000;

Html label(double x, double y, const char* anchor, const Html& text) {
  return markup(R"(<text x="{:.1f}" y="{:.1f}" text-anchor="{}">{}</text>)", x, y, anchor, text);
}

Html grid_line(double x1, double y1, double x2, double y2) {
  return markup(R"(<line class="grid" x1="{:.1f}" y1="{:.1f}" x2="{:.1f}" y2="{:.1f}"/>)", x1, y1,
                x2, y2);
}

Html drawing(const char* what, double height, const Html& shapes) {
  return markup(R"(<svg role="img" aria-label="{}" viewBox="0 0 {} {}">{}</svg>)", what, kWidth,
                height, shapes);
}

bool is_marked(const std::string& track) {
  return track == "phases" || starts_with(track, "layers");
}

const char* colour_of(const std::string& track) {
  if (track == "core") return "core";
  if (track.find("engine") != std::string::npos) return "compute";
  if (track.find("moves") != std::string::npos || track == "dma" || track == "capture")
    return "dma";
  return is_marked(track) ? "light" : "plain";
}

// Phases, layers and the core come first.
int rank_of(const json::value& track) {
  const std::string name = text_of(field(track, "track"));
  if (name == "phases") return 0;
  if (is_marked(name)) return 1;
  if (name == "core") return 2;
  return 3;
}

std::vector<const json::value*> in_order(const json::array& tracks) {
  std::vector<const json::value*> order;
  for (const json::value& track : tracks) order.push_back(&track);
  std::stable_sort(order.begin(), order.end(),
                   [](auto* a, auto* b) { return rank_of(*a) < rank_of(*b); });
  return order;
}

// Powers of ten, laid along a line of the drawing.
struct LogAxis {
  double low;
  double high;
  double from;
  double to;

  double at(double value) const {
    return from + (to - from) * (std::log10(value) - low) / (high - low);
  }
};

}  // namespace

Html draw_timeline(const json::object& run, double first, double end) {
  constexpr double kLeft = 140;
  constexpr double kRight = kWidth - 36;
  constexpr double kRow = 22;
  const double length = std::max(end - first, 1.0);
  const auto x_of = [&](double cycle) {
    return kLeft + (kRight - kLeft) * (std::clamp(cycle, first, first + length) - first) / length;
  };
  Html shapes;
  double y = 0;
  for (const json::value* track : in_order(list_of(field(run, "timeline")))) {
    const std::string name = text_of(field(*track, "track"));
    Html row;
    double drawn_to = 0;
    double last = 0;
    for (const json::value& entry : list_of(field(*track, "spans"))) {
      const json::array& span = list_of(entry);
      if (span.size() != 3) continue;
      last = number_of(span[2]);
      const double left = x_of(number_of(span[1]));
      const double width = x_of(last) - left;
      if (width <= 0 || left + width <= drawn_to) continue;
      const double drawn = std::max(width - (is_marked(name) ? 1 : 0), 0.6);
      drawn_to = left + drawn;
      const std::string text = text_of(span[0]);
      row += markup(
          R"(<rect class="{}" x="{:.1f}" y="{}" width="{:.1f}" height="18"><title>{}: {} cycles from {}</title></rect>)",
          colour_of(name), left, y, drawn, text, grouped(last - number_of(span[1])),
          grouped(number_of(span[1])));
      if (is_marked(name) && width > 7.0 * static_cast<double>(text.size()) + 6)
        row += label(left + 4, y + 13, "start", text);
    }
    if (field(*track, "cut") == true && last < end)
      row += label(kRight, y + 13, "end", "the rest was not recorded");
    if (row.source.empty()) continue;
    shapes += label(kLeft - 8, y + 13, "end", name);
    shapes += row;
    y += kRow;
  }
  Html axis;
  constexpr int kSteps = 5;
  for (int i = 0; i <= kSteps; ++i) {
    const double cycle = first + length * i / kSteps;
    axis += grid_line(x_of(cycle), 0, x_of(cycle), y);
    axis += label(x_of(cycle), y + 13, "middle", grouped(cycle));
  }
  axis += shapes;
  return drawing("Timeline", y + kRow, axis);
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
  struct Point {
    const json::value* layer;
    double intensity;
    double speed;
  };
  std::vector<Point> points;
  for (const json::value& layer : list_of(field(run, "layers"))) {
    const double macs = number_of(field(layer, "macs"));
    const Point point{&layer, macs / number_of(field(layer, "traffic_bytes")),
                      macs / number_of(field(layer, "cycles"))};
    if (is_sane(point.intensity) && is_sane(point.speed)) points.push_back(point);
  }
  if (points.empty() || !is_sane(peak) || !is_sane(port_bytes)) return {};

  const double ridge = peak / port_bytes;
  LogAxis x{std::floor(std::log10(ridge)) - 1, std::floor(std::log10(ridge)) + 1, 70, kWidth - 60};
  LogAxis y{0, std::floor(std::log10(peak)) + 1, 270, 10};
  for (const Point& point : points) {
    x.low = std::min(x.low, std::floor(std::log10(point.intensity)));
    x.high = std::max(x.high, std::ceil(std::log10(point.intensity)));
    y.low = std::min(y.low, std::floor(std::log10(point.speed)));
  }
  const double least = std::pow(10, x.low);
  y.low = std::min({y.low, std::floor(std::log10(least * port_bytes)), y.high - 1});
  Html shapes;
  for (int power = static_cast<int>(x.low); power <= x.high; ++power) {
    const double value = std::pow(10, power);
    shapes += grid_line(x.at(value), y.from, x.at(value), y.to);
    shapes += label(x.at(value), y.from + 15, "middle", fmt::format("{:g}", value));
  }
  for (int power = static_cast<int>(y.low); power <= y.high; ++power) {
    const double value = std::pow(10, power);
    shapes += grid_line(x.from, y.at(value), x.to, y.at(value));
    shapes += label(x.from - 6, y.at(value) + 4, "end", fmt::format("{:g}", value));
  }
  shapes += label(kWidth / 2, y.from + 33, "middle", "MACs a byte moved");
  shapes += markup(
      R"svg(<text transform="translate(14 140) rotate(-90)" text-anchor="middle">MACs a cycle</text>)svg");
  shapes += markup(R"(<path class="line" d="M{:.1f} {:.1f}L{:.1f} {:.1f}H{}"/>)", x.from,
                   y.at(least * port_bytes), x.at(ridge), y.at(peak), x.to);
  constexpr std::size_t kMostNames = 12;
  for (const auto& [layer, intensity, speed] : points) {
    const std::string name = text_of(field(*layer, "name"));
    const std::string bound = text_of(field(*layer, "bound"));
    shapes +=
        markup(R"(<circle class="{}" cx="{:.1f}" cy="{:.1f}" r="5"><title>{}</title></circle>)",
               bound.empty() ? "plain" : bound, x.at(intensity), y.at(speed), name);
    if (points.size() <= kMostNames)
      shapes += label(x.at(intensity) + 8, y.at(speed) + 12, "start", name);
  }
  return drawing("Roofline", y.from + 40, shapes);
}

Html legend() {
  return markup(
      R"(<i class="key compute"></i>compute <i class="key dma"></i>DMA <i class="key stall"></i>stall <i class="key core"></i>core. )");
}

}  // namespace rvdla::tools

// The drawings of the network and of the system.

#include "tools/html/charts.hpp"
#include "tools/report/run_view.hpp"

namespace rvdla::tools {
namespace {

// The boxes of the network in the order in which it runs, each with the places of those it reads.
class NetworkBoxes {
 public:
  explicit NetworkBoxes(const RunView& run) : cycles_(run.sum_over_layers("cycles")) {
    for (const json::value& port : list_of(field(run.at("ports"), "outputs")))
      output_shapes_[text_of(field(port, "name"))] = format_shape(field(port, "shape"));
    for (const json::value& layer : run.layers()) add_layer(layer);
  }

  const json::array& all() const { return boxes_; }

 private:
  std::size_t add(const std::string& role, const std::string& name, json::object box) {
    box["role"] = role;
    box["name"] = name;
    places_[{role, name}] = boxes_.size();
    boxes_.push_back(std::move(box));
    return boxes_.size() - 1;
  }

  // An input or a state gets its box just before the first layer that reads it.
  std::size_t source_of(const json::value& input) {
    const std::string role = text_of(field(input, "from"));
    const std::string name = text_of(field(input, "name"));
    if (const auto found = places_.find({role, name}); found != places_.end()) return found->second;
    return add(
        role, name,
        {{"kind", role}, {"shape", format_shape(field(input, "shape"))}, {"from", json::array()}});
  }

  void add_layer(const json::value& layer) {
    json::array from;
    for (const json::value& input : list_of(field(layer, "inputs")))
      from.emplace_back(source_of(input));
    if (!field(layer, "inputs").is_array() && !boxes_.empty()) from.emplace_back(boxes_.size() - 1);
    const std::string shape = format_shape(field(field(layer, "output"), "shape"));
    const std::size_t place = add("layer", text_of(field(layer, "name")),
                                  {{"kind", text_of(field(layer, "kind"))},
                                   {"shape", shape},
                                   {"unit", text_of(field(layer, "unit"))},
                                   {"share", number_of(field(layer, "cycles")) / cycles_},
                                   {"from", from}});
    for (const json::value& output : list_of(field(layer, "network_outputs"))) {
      // The model may give it another shape, which costs no layer.
      const std::string& given = output_shapes_.try_emplace(text_of(output), shape).first->second;
      add("output", text_of(output),
          {{"kind", "output"}, {"shape", given}, {"from", json::array(1, json::value(place))}});
    }
  }

  double cycles_;
  std::map<std::string, std::string> output_shapes_;
  json::array boxes_;
  std::map<std::pair<std::string, std::string>, std::size_t> places_;
};

json::object part(const std::string& name, const char* colour,
                  const std::vector<std::string>& facts) {
  json::array lines;
  for (const std::string& fact : facts) {
    if (!fact.empty()) lines.emplace_back(fact);
  }
  return {{"name", name}, {"colour", colour}, {"lines", lines}};
}

// Empty if the figure is.
std::string fact(const char* pattern, const std::string& figure) {
  return figure.empty() ? figure : fmt::format(fmt::runtime(pattern), figure);
}

std::string with_rtl(const RunView& run, const char* block, std::string name) {
  const json::array& rtl = list_of(run.at("rtl"));
  if (std::find(rtl.begin(), rtl.end(), block) != rtl.end()) name += " (RTL)";
  return name;
}

void add_accelerators(const RunView& run, json::array& masters) {
  const json::value& accelerator = run.at("accelerator");
  const json::array& stages = list_of(run.at("stages"));
  const bool reconfigured = number_of(field(accelerator, "bitstreams")) > 1;
  for (std::size_t i = 0; i < stages.size(); ++i) {
    std::string name = "accelerator";
    if (stages.size() > 1) name += fmt::format(reconfigured ? ", bitstream {}" : " {}", i);
    const auto of = [&](const char* key) { return figure_of(field(stages[i], key)); };
    masters.push_back(
        part(with_rtl(run, "dla", name), "compute",
             {format_array(stages[i]) + fact(" = {} multipliers", grouped(of("multipliers"))),
              fact("{} of scratchpads", format_bytes(of("scratchpad_bytes"))),
              format_hertz(figure_of(field(accelerator, "clock_hz")))}));
  }
}

}  // namespace

Html draw_network(const json::object& run) {
  const RunView view(run);
  if (!view.is_inference() || view.layers().empty()) return {};
  return chart("network", "Network", json::object{{"boxes", NetworkBoxes(view).all()}});
}

Html draw_system(const json::object& run) {
  const RunView view(run);
  const json::value& core = view.at("core");
  if (core.is_null()) return {};
  json::array masters;
  masters.push_back(part(with_rtl(view, "core", "core"), "core",
                         {text_of(field(core, "profile")), text_of(field(core, "isa")),
                          format_hertz(figure_of(view.at("clock_hz")))}));
  add_accelerators(view, masters);
  masters.push_back(part("DMA", "dma", {}));
  for (const json::value& plugin : list_of(view.at("plugins"))) {
    const std::string name = text_of(field(plugin, "name"));
    // Only a device counts bytes.
    if (!field(plugin, "read_bytes").is_null())
      masters.push_back(part(with_rtl(view, name.c_str(), name), "compute", {"plug-in"}));
  }
  json::array targets;
  for (const MemoryUse& memory : view.memories()) {
    targets.push_back(
        part(memory.name, "plain",
             {format_bytes(memory.bytes), fact("{} in use", format_bytes(memory.used_bytes))}));
  }
  if (const json::value& camera = view.at("camera"); camera.is_object()) {
    const double frame = view.seconds(figure_of(field(camera, "frame_cycles")));
    targets.push_back(
        part("camera", "stall", {"on GPIO pins", fact("a frame every {}", format_seconds(frame))}));
  }
  const std::string bits = text_of(field(view.at("accelerator"), "port_bits"));
  return chart("system", "System",
               json::object{{"masters", masters},
                            {"targets", targets},
                            {"bus", "bus" + fact(", with {}-bit DMA ports", bits)}});
}

}  // namespace rvdla::tools

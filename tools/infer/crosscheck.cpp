#include "tools/infer/crosscheck.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "support/bytes.hpp"
#include "tools/host/child.hpp"

namespace rvdla::tools {
namespace {

std::vector<Comparison> rows_of(const RunRecord& record) {
  std::vector<Comparison> rows;
  for (const Interval& phase : record.phases)
    rows.push_back({"phase", phase.name, 0, phase.cycles});
  for (const LayerRecord& layer : record.layers)
    rows.push_back({"layer", layer.measured.name, 0, layer.measured.all.cycles});
  rows.push_back({"total", "total", 0, record.outcome.hart.counters.cycles});
  return rows;
}

// The counters that do not depend on time.
std::string counts_of(const LayerRecord& layer) {
  const rvdla_dla_counters& c = layer.measured.all.counters;
  return fmt::format("{} saturations and {}, {}, {} and {} bytes moved", c.saturations,
                     c.input_bytes, c.weight_bytes, c.channel_bytes, c.output_bytes);
}

std::string all_output_bytes(const InferenceResult& result) {
  std::string bytes = result.outputs;
  for (const OutputArray& other : result.other_outputs) bytes += other.data;
  return bytes;
}

// Writes each layer's name and output, an empty name, and then the results.
void run_model(Inference& inference, MessageFile& messages) {
  sim::RtlConfig models;
  models.plugins = sim::PluginChoice::Model;
  const InferenceResult result =
      inference.run(models, false,
                    [&messages](const compiler::LoadableLayer& layer, std::uint64_t /*input*/,
                                std::string_view data) {
                      messages.put("layer " + layer.name);
                      messages.put(data);
                    });
  messages.put({});
  messages.put(all_output_bytes(result));
  messages.put(bytes_of(result.record.predictions));
  for (const LayerRecord& layer : result.record.layers) messages.put(counts_of(layer));
  for (const Comparison& row : rows_of(result.record)) {
    messages.put(row.kind + row.name);
    messages.put(bytes_of(row.rtl));
  }
}

std::string describe_difference(const compiler::LoadableLayer& layer, std::uint64_t input,
                                std::string_view model, std::string_view rtl) {
  if (model.size() != rtl.size())
    return fmt::format("input {}: the model did not run {}", input, layer.name);
  const compiler::Format format = compiler::format_of(layer.record.output);
  const compiler::Shape shape = compiler::shape_of(layer.record.output);
  const std::size_t at =
      (std::mismatch(rtl.begin(), rtl.end(), model.begin()).first - rtl.begin()) / format.bytes();
  return fmt::format("input {}, layer {}, y {}, x {}, channel {}: the model has {} and the RTL {}",
                     input, layer.name, at / shape.stride(compiler::kHeight),
                     at / shape[compiler::kChannels] % shape[compiler::kWidth],
                     at % shape[compiler::kChannels], format.element(model, at),
                     format.element(rtl, at));
}

std::optional<std::string> first_beyond(const std::vector<Comparison>& rows,
                                        const Tolerances& tolerances) {
  for (const Comparison& row : rows) {
    // A phase such as frame_wait only makes up for the others, so phases are not judged.
    const double tolerance = row.kind == "total" ? tolerances.total : tolerances.layer;
    if (row.kind == "phase" || std::abs(row.error_percent()) <= tolerance) continue;
    return fmt::format("{} takes {} cycles on the model and {} on the RTL: {:+.3f}% is beyond {}%",
                       row.kind == "total" ? "the run" : row.name, row.model, row.rtl,
                       row.error_percent(), tolerance);
  }
  return std::nullopt;
}

}  // namespace

InferenceResult crosscheck(Inference& inference, const sim::RtlConfig& rtl,
                           const Tolerances& tolerances) {
  Child child([&inference](MessageFile& messages) { run_model(inference, messages); });
  MessageFile& results = child.wait("on the model: ");
  // In a pipeline, layers end in an order that depends on their cycles.
  std::map<std::string, std::vector<long>> outputs;
  for (std::string name = results.get(); !name.empty(); name = results.get()) {
    outputs[name].push_back(results.position());
    results.get();
  }
  const long after_layers = results.position();

  CrosscheckRecord check;
  const auto differs = [&check](const std::string& where) {
    if (!check.failure) check.failure = "the first difference is in " + where;
  };
  InferenceResult result = inference.run(
      rtl, false,
      [&](const compiler::LoadableLayer& layer, std::uint64_t input, std::string_view data) {
        const std::vector<long>& positions = outputs["layer " + layer.name];
        if (input < positions.size()) results.seek(positions[input]);
        const std::string model = input < positions.size() ? results.get() : "";
        if (model != data) differs(describe_difference(layer, input, model, data));
      });
  results.seek(after_layers);
  if (results.get() != all_output_bytes(result)) differs("the outputs that the firmware stored");
  if (results.get() != bytes_of(result.record.predictions)) differs("the predictions");
  for (const LayerRecord& layer : result.record.layers) {
    if (const std::string model = results.get(); model != counts_of(layer)) {
      differs(fmt::format("the counters of {}: the model has {}, and the RTL {}",
                          layer.measured.name, model, counts_of(layer)));
    }
  }

  check.rows = rows_of(result.record);
  for (Comparison& row : check.rows) {
    if (results.get() != row.kind + row.name) {
      differs(fmt::format("the marks: the model has no {} {} there", row.kind, row.name));
      break;
    }
    row.model = record_at<Cycles>(results.get(), 0);
  }
  if (!check.failure) check.failure = first_beyond(check.rows, tolerances);
  result.record.crosscheck = std::move(check);
  return result;
}

}  // namespace rvdla::tools

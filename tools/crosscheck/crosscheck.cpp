#include "tools/crosscheck/crosscheck.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <map>
#include <memory>

#include "support/bytes.hpp"
#include "tools/host/ending.hpp"

namespace rvdla::tools {
namespace {

// A temporary file of strings, which one process writes and another then reads.
class Spool {
 public:
  Spool() : file_(std::tmpfile(), std::fclose) { check(file_ != nullptr); }

  void put(std::string_view data) {
    const std::size_t size = data.size();
    check(std::fwrite(&size, sizeof size, 1, file_.get()) == 1 &&
          std::fwrite(data.data(), 1, size, file_.get()) == size);
  }
  void flush() { check(std::fflush(file_.get()) == 0); }
  void rewind() { std::rewind(file_.get()); }

  // Empty at the end.
  std::string get() {
    std::size_t size = 0;
    if (std::fread(&size, sizeof size, 1, file_.get()) != 1) return {};
    std::string data(size, '\0');
    check(std::fread(data.data(), 1, size, file_.get()) == size);
    return data;
  }

 private:
  static void check(bool ok) {
    if (!ok) throw std::system_error(errno, std::generic_category(), "crosscheck's temporary file");
  }

  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
};

std::vector<Comparison> rows_of(const RunRecord& record) {
  std::vector<Comparison> rows;
  for (const Interval& phase : record.phases)
    rows.push_back({"phase", phase.name, 0, phase.cycles});
  for (const LayerRecord& layer : record.layers)
    rows.push_back({"layer", layer.name, 0, layer.cycles});
  rows.push_back({"total", "total", 0, record.outcome.hart.counters.cycles});
  return rows;
}

// SystemC elaborates once in a process, so the model's run needs one of its own.
void run_model(Inference& inference, Spool& layers, Spool& results) {
  std::fflush(nullptr);
  const pid_t child = fork();
  if (child < 0) throw std::system_error(errno, std::generic_category(), "cannot start the model");
  if (child == 0) {
    int status = 0;
    try {
      const InferenceResult result =
          inference.run({}, false, [&layers](auto&, std::string_view data) { layers.put(data); });
      layers.flush();
      results.put(bytes_of(result.outputs));
      results.put(bytes_of(result.record.predictions));
      for (const Comparison& row : rows_of(result.record)) {
        results.put(row.kind + row.name);
        results.put(bytes_of(row.rtl));
      }
      results.flush();
    } catch (const std::exception& error) {
      results.put(error.what());
      results.flush();
      status = 1;
    }
    _exit(status);
  }
  int status = 0;
  waitpid(child, &status, 0);
  layers.rewind();
  results.rewind();
  if (status == 0) return;
  throw RunError("on the model: " + (WIFEXITED(status) ? results.get() : "the run was killed"));
}

std::string describe_difference(const compiler::LoadableLayer& layer, std::uint64_t input,
                                std::string_view model, std::string_view rtl) {
  if (model.size() != rtl.size())
    return fmt::format("input {}: the layers ran in another order", input);
  const std::size_t at =
      (std::mismatch(rtl.begin(), rtl.end(), model.begin()).first - rtl.begin()) / 2;
  const rvdla_loadable_tensor& shape = layer.output;
  return fmt::format("input {}, layer {}, y {}, x {}, channel {}: the model has {} and the RTL {}",
                     input, layer.name, at / shape.channels / shape.width,
                     at / shape.channels % shape.width, at % shape.channels,
                     record_at<std::int16_t>(model, 2 * at), record_at<std::int16_t>(rtl, 2 * at));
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
  Spool layers;
  Spool results;
  run_model(inference, layers, results);

  CrosscheckRecord check;
  const auto differs = [&check](const std::string& where) {
    if (!check.failure) check.failure = "the first difference is in " + where;
  };
  std::map<std::string, std::uint64_t> inputs_seen;
  InferenceResult result =
      inference.run(rtl, false, [&](const compiler::LoadableLayer& layer, std::string_view data) {
        const std::uint64_t input = inputs_seen[layer.name]++;
        if (const std::string model = layers.get(); model != data) {
          differs(describe_difference(layer, input, model, data));
        }
      });
  if (results.get() != bytes_of(result.outputs)) differs("the outputs that the firmware stored");
  if (results.get() != bytes_of(result.record.predictions)) differs("the predictions");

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

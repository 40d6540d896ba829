// Every other file that rvdla reads.

#include "compiler/importers/fpgaconvnet.hpp"
#include "compiler/importers/partitions.hpp"
#include "compiler/importers/weights.hpp"
#include "support/text.hpp"
#include "tests/fuzz/targets.hpp"
#include "tools/debug/program.hpp"
#include "tools/explore/sweep_file.hpp"
#include "tools/formats/class_names.hpp"
#include "tools/formats/labels.hpp"
#include "tools/formats/sound.hpp"
#include "tools/host/stimulus.hpp"
#include "tools/html/run_page.hpp"
#include "tools/infer/inputs.hpp"
#include "tools/report/comparison.hpp"
#include "tools/report/exports.hpp"

namespace rvdla::fuzz {
namespace {

void read_sweep(const std::string& text) {
  static const std::string kNetwork = as_file(
      "net", "layer { input_height: 4 input_width: 4 num_inputs: 2 num_outputs: 2 conv {} }");
  // So that it names no file outside the folder.
  if (text.find_first_of("/\\") != std::string::npos || text.find("..") != std::string::npos)
    return;
  tools::read_sweep(folder() / "sweep", text);
}

void apply_partitions(const std::string& text) {
  const std::string network = R"(
      layer { input_height: 4 input_width: 4 num_inputs: 2 num_outputs: 4 conv { kernel_size: 3 } }
      layer { pool { dim: 2 } } layer { num_outputs: 2 conv { kernel_size: 1 } })";
  compiler::Graph graph =
      import_fpgaconvnet(compiler::read_descriptor(network, "network"), ignore_warning);
  compiler::RandomWeights weights;
  load_weights(graph, weights);
  compiler::apply_partitions(compiler::parse_partitions(text, "partitions"), true, graph,
                             ignore_warning);
}

}  // namespace

// .npy, IDX, gzip, raw floats and pictures.
void inputs(const std::string& bytes) {
  compiler::Graph graph;
  graph.input.tensor = graph.add_tensor({1, 3, 4, 1}, compiler::Format::fx16(8));
  graph.input.shape = {1, 3, 4, 1};
  graph.input.host_type = RVDLA_HOST_TYPE_FIXED;
  const compiler::Samples samples = tools::read_inputs(as_file("input", bytes), {graph, {}});
  samples.get(0);
  samples.get(samples.count - 1);
}

// The first byte says what kind of text, or sound, the rest is.
void text(const std::string& bytes) {
  if (bytes.empty()) return;
  const std::string rest = bytes.substr(1);
  switch (bytes[0]) {
    case 'p': return void(tools::load_settings(as_file("platform", rest), {}));
    case '=': return void(tools::load_settings("", {rest}));
    case 's': return read_sweep(decode_text(rest, "sweep"));
    case 'e':
      return void(
          tools::read_stimulus(as_file("events", rest), tools::load_settings("", {}).platform));
    case 'm': return void(tools::read_sound(as_file("sound", rest), 16000));
    case 'c': return void(tools::parse_class_names(decode_text(rest, "classes"), 3));
    case 'l': return void(tools::parse_labels(rest, {3, {"a", "b, c", "d"}}, "labels"));
    case 'j': return apply_partitions(decode_text(rest, "partitions"));
    default:
      as_file("conv0_kernels", rest);
      compiler::WeightFolder(folder() / "").get({"conv0", false, false, 8, 4, 2, ""});
  }
}

void elf(const std::string& bytes) {
  const tools::ElfFile file = tools::read_elf(as_file("elf", bytes));
  file.function_at(file.entry);
  const tools::Program program(file);
  program.describe(file.entry);
  program.stack_limit();
}

void run(const std::string& bytes) {
  const std::vector runs(1 + bytes.size() % 2, tools::parse_run(bytes, "run"));
  format_comparison(runs);
  find_regressions(runs, 1);
  format_run_page(runs);
  format_csv(runs);
  format_perfetto(runs);
}

}  // namespace rvdla::fuzz

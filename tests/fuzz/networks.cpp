// The importers and, for a network that is small enough to be quick, the whole compiler.

#include "compiler/importers/fpgaconvnet.hpp"
#include "compiler/importers/onnx.hpp"
#include "compiler/importers/tflite.hpp"
#include "support/bytes.hpp"
#include "tests/fuzz/targets.hpp"
#include "tools/infer/job.hpp"

namespace rvdla::fuzz {
namespace {

void prepare_to_run(const std::string& bytes, bool random_weights) {
  static const tools::Settings kDefaults = tools::load_settings("", {});
  tools::Settings settings = kDefaults;
  tools::NetworkOptions options;
  options.path = folder() / "network";
  options.contents = bytes;
  options.random_weights = random_weights;
  if (!random_weights && !compiler::is_loadable(bytes) && bytes.size() % 2 == 0)
    options.element_type = RVDLA_TYPE_SA8;
  const tools::NetworkUse use{
      [](const tools::InputSpec& spec) { return tools::random_inputs(1, spec); },
      [](const tools::InputSpec&) { return 0; }};
  const tools::PlacedNetwork network = load_network(options, use, settings, ignore_warning);
  plan_job(network, false, 1, 0, settings, ignore_warning);
}

void compile_if_small(const compiler::Graph& graph, const std::string& bytes) {
  std::uint64_t elements = 0;
  for (const compiler::Tensor& tensor : graph.tensors) elements += tensor.shape.elements();
  if (elements < 20000) prepare_to_run(bytes, graph.is_descriptor);
}

}  // namespace

void descriptor(const std::string& bytes) {
  compile_if_small(import_fpgaconvnet(compiler::read_descriptor(bytes, "network"), ignore_warning),
                   bytes);
}

void onnx(const std::string& bytes) {
  compile_if_small(compiler::import_onnx(bytes, "network"), bytes);
}

void tflite(const std::string& bytes) {
  if (compiler::is_tflite(bytes))
    compile_if_small(compiler::import_tflite(bytes, "network"), bytes);
}

// With a checksum that is right, or nothing after it would be reached.
void loadable(const std::string& bytes) {
  if (bytes.size() < sizeof(rvdla_loadable)) return void(compiler::open_loadable(bytes, "network"));
  std::string sealed = bytes;
  compiler::seal_loadable(record_at<rvdla_loadable>(bytes, 0), sealed);
  prepare_to_run(sealed, false);
}

}  // namespace rvdla::fuzz

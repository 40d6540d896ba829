// The least that a backend can be, for a made-up device that does only int8 convolutions and leaves
// the rest to its host. It prints its program as text. docs/compiler.md walks through it.
//
// Usage: listing_backend MODEL.tflite

#include <fmt/format.h>

#include <set>

#include "compiler/importers/tflite.hpp"
#include "compiler/passes/backend.hpp"
#include "support/files.hpp"

namespace {

using namespace rvdla::compiler;

class ListingBackend : public Backend {
 protected:
  void add_select(PassManager& passes) override {
    Backend::add_select(passes);
    passes.add({Phase::Select, "claim-convolutions", [this](Compilation& state) { claim(state); }});
  }

  void add_emit(PassManager& passes) override {
    passes.add({Phase::Emit, "emit-listing", [this](Compilation& state) { emit(state); }});
  }

 private:
  // Scheduling moves nodes, so they are known by their outputs.
  void claim(const Compilation& state) {
    for (const Node& node : state.graph.nodes) {
      if (node.as<Convolution>() != nullptr && state.graph.format_of(node.output).is_sa8())
        claimed_.insert(node.output);
    }
  }

  void emit(Compilation& state) const {
    const Graph& graph = state.graph;
    state.output = fmt::format("arena {}\n", state.arena_bytes[0]);
    for (const Node& node : graph.nodes) {
      if (node.as<Reshape>() != nullptr) continue;  // It shares its input's memory.
      std::vector<std::string> operands;
      for (const TensorId id : node.inputs) {
        const Tensor& tensor = graph.tensors[id];
        operands.push_back(tensor.is_constant()
                               ? fmt::format("constant[{}]", tensor.elements.size())
                               : fmt::format("@{}", state.locate(node, id).offset));
      }
      state.output +=
          fmt::format("{} {} {} -> @{}\n", claimed_.count(node.output) != 0 ? "device" : "host",
                      name_of(node.operation), fmt::join(operands, " "),
                      state.locate(node, node.output).offset);
    }
  }

  std::set<TensorId> claimed_;
};

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 2) throw rvdla::InputError("usage: listing_backend MODEL.tflite");
  Compilation compilation;
  compilation.graph = import_tflite(rvdla::read_file(argv[1], "model"), argv[1]);
  ListingBackend backend;
  backend.passes().run(compilation);
  fmt::print("{}", compilation.output);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}

#include "compiler/core/c_backend.hpp"

#include <fmt/format.h>

#include <set>
#include <sstream>

#include "compiler/graph/kernel_names.hpp"
#include "compiler/operators/kernel_calls.hpp"
#include "support/bytes.hpp"

namespace rvdla::compiler {
namespace {

// A value as a C initialiser.
template <typename Integer, std::enable_if_t<std::is_integral_v<Integer>, bool> = true>
std::string literal(Integer value) {
  return fmt::to_string(+value);
}

std::string literal(float value) { return fmt::format("{:#}F", value); }

template <typename T, std::size_t N>
std::string literal(const T (&values)[N]) {
  return fmt::format("{{{}}}", fmt::join(values, ", "));
}

#define RVDLA_FIELD(name) "." #name " = " + literal(record.name),
#define RVDLA_LITERAL(type)                                                  \
  std::string literal(const rvdla_##type& record) {                          \
    const std::vector<std::string> fields{RVDLA_FIELDS_##type(RVDLA_FIELD)}; \
    return fmt::format("{{{}}}", fmt::join(fields, ", "));                   \
  }
#define RVDLA_CONFIG(type)                               \
  RVDLA_LITERAL(type)                                    \
  std::string argument(const rvdla_##type& record) {     \
    return "&(const rvdla_" #type ")" + literal(record); \
  }

RVDLA_LITERAL(window)
RVDLA_LITERAL(lrn)
RVDLA_CONFIG(range)
RVDLA_CONFIG(window_config)
RVDLA_CONFIG(lrn_config)
RVDLA_CONFIG(permute_config)
RVDLA_CONFIG(gain_config)
std::string argument(std::monostate /*none*/) { return {}; }

std::string c_type(const Format& format) { return fmt::format("int{}_t", 8 * format.bytes()); }

class Emitter {
 public:
  Emitter(const Compilation& compilation, const std::string& prefix,
          const CBackend::SourceReader& read)
      : compilation_(compilation), graph_(compilation.graph), prefix_(prefix), read_(read) {}

  std::string run() {
    include("kernels/tensor.c");
    for (const Node& node : graph_.nodes) {
      const std::vector<KernelCall> calls = kernel_calls(graph_, node);
      if (!calls.empty()) body_ += fmt::format("\n  /* {} */\n", node.name);
      for (const KernelCall& call : calls) add_call(call);
    }
    const Tensor& input = graph_.tensors[graph_.input.tensor];
    const Tensor& output = graph_.tensors[graph_.output.tensor];
    return fmt::format(
        R"(/* A network, compiled by rvdla. This file is C11, and needs no other.
 *
 *   {signature};
 *
 * input:  ({input_shape}), {input_format}
 * output: ({output_shape}), {output_format}
 *
 * It returns 0, or the rvdla_status of a kernel that failed. It works in a static arena of {arena} bytes,
 * so it is not reentrant. Define RVDLA_XDOT for a core with the packed dot product.
 * The network itself is at the end, after the kernels that it calls. Those are weak, so that several
 * networks and the board support can share one copy. */

#pragma GCC diagnostic ignored "-Wunused-function"
#define RVDLA_LIBRARY __attribute__((weak))
{library}
/* ---- The network ---- */

#ifdef RVDLA_XDOT
#define RVDLA_TUNED(kernel) kernel##_xdot
#else
#define RVDLA_TUNED(kernel) kernel
#endif

static _Alignas(8) int8_t arena[{arena}];
{constants}
{signature};

{signature} {{
  __builtin_memcpy(arena + {input_offset}, input, {input_bytes});
{body}
  __builtin_memcpy(output, arena + {output_offset}, {output_bytes});
  return RVDLA_OK;
}}
)",
        fmt::arg("signature",
                 fmt::format("int {}_run(const {}* input, {}* output)", prefix_,
                             c_type(input.format.value()), c_type(output.format.value()))),
        fmt::arg("input_shape", fmt::join(graph_.input.shape, ", ")),
        fmt::arg("input_format", to_string(input.format.value())),
        fmt::arg("output_shape", fmt::join(graph_.output.shape, ", ")),
        fmt::arg("output_format", to_string(output.format.value())),
        fmt::arg("input_offset", compilation_.arena_offsets[graph_.input.tensor]),
        fmt::arg("input_bytes", input.bytes()),
        fmt::arg("output_offset", compilation_.arena_offsets[graph_.output.tensor]),
        fmt::arg("output_bytes", output.bytes()), fmt::arg("arena", compilation_.arena_bytes[0]),
        fmt::arg("library", library_), fmt::arg("constants", constants_), fmt::arg("body", body_));
  }

 private:
  // Does the preprocessor's work for the library's own includes.
  void include(const std::string& path) {
    if (!included_.insert(path).second) return;
    constexpr std::string_view kInclude = "#include \"";
    std::istringstream lines(read_(path));
    for (std::string line; std::getline(lines, line);) {
      if (starts_with(line, kInclude)) {
        include(line.substr(kInclude.size(), line.rfind('"') - kInclude.size()));
      } else if (line != "#pragma once") {
        library_ += line + '\n';
      }
    }
  }

  std::string address_of(const View& view) {
    const Tensor& tensor = graph_.tensors[view.tensor];
    if (!tensor.is_constant())
      return fmt::format("arena + {}",
                         compilation_.arena_offsets[view.tensor] + view.record.offset);
    const Format& format = tensor.format.value();
    if (defined_.insert(view.tensor).second) {
      constexpr std::size_t kOnALine = 16;
      constants_ += fmt::format("\nstatic const _Alignas(4) {} constant{}[] = {{", c_type(format),
                                view.tensor);
      for (std::size_t i = 0; i < tensor.shape.elements(); ++i) {
        constants_ += fmt::format("{}{},", i % kOnALine == 0 ? "\n    " : " ",
                                  format.element(tensor.elements, i));
      }
      constants_ += "\n};\n";
    }
    return fmt::format("(void*)(constant{} + {})", view.tensor,
                       view.record.offset / format.bytes());
  }

  std::string tensor_argument(const View& view) {
    const rvdla_loadable_tensor& r = view.record;
    const char* type = r.element_type == RVDLA_TYPE_SA8    ? "SA8"
                       : r.element_type == RVDLA_TYPE_FX16 ? "FX16"
                                                           : "INT32";
    return fmt::format("&(const rvdla_tensor){{{}, {}, {{{}}}, {{{}}}, RVDLA_TYPE_{}, {}, {}, {}}}",
                       address_of(view), r.rank, fmt::join(r.shape, r.shape + r.rank, ", "),
                       fmt::join(r.mem_stride, r.mem_stride + r.rank, ", "), type,
                       r.fractional_bits, literal(r.scale), r.zero_point);
  }

  void add_call(const KernelCall& call) {
    const KernelNames& names = kernel_names(call.kernel);
    std::istringstream sources{std::string(names.sources)};
    for (std::string source; sources >> source;) include("kernels/" + source + ".c");

    std::vector<std::string> arguments;
    arguments.reserve(call.operands.size() + 1);
    for (const View& view : call.operands) arguments.push_back(tensor_argument(view));
    const std::string config =
        std::visit([](const auto& record) { return argument(record); }, call.config);
    if (!config.empty()) arguments.insert(arguments.end() - 1, config);
    const std::string function =
        fmt::format("rvdla_krn_{}_{}", names.function,
                    call.operands[0].record.element_type == RVDLA_TYPE_SA8 ? "sa8" : "fx16");
    const bool tuned =
        call.kernel == RVDLA_KERNEL_CONV2D || call.kernel == RVDLA_KERNEL_GROUP_CONV2D;
    body_ += fmt::format("  RVDLA_TRY({}(\n      {}));\n",
                         tuned ? "RVDLA_TUNED(" + function + ")" : function,
                         fmt::join(arguments, ",\n      "));
  }

  const Compilation& compilation_;
  const Graph& graph_;
  const std::string& prefix_;
  const CBackend::SourceReader& read_;
  std::set<std::string> included_;
  std::set<TensorId> defined_;
  std::string library_;
  std::string constants_;
  std::string body_;
};

}  // namespace

void CBackend::add_emit(PassManager& passes) {
  passes.add({Phase::Emit, "emit-c",
              [this](Compilation& state) { state.output = Emitter(state, prefix_, read_).run(); }});
}

}  // namespace rvdla::compiler

#include "compiler/core/c_backend.hpp"

#include <fmt/format.h>

#include <set>
#include <sstream>

#include "compiler/operators/kernel_calls.hpp"
#include "support/bytes.hpp"

namespace rvdla::compiler {
namespace {

// A value as a C initialiser.
template <typename Integer, std::enable_if_t<std::is_integral_v<Integer>, bool> = true>
std::string literal(Integer value) {
  return fmt::to_string(+value);
}

std::string literal(float value) {
  if (std::isnan(value)) return "__builtin_nanf(\"\")";
  if (std::isinf(value)) return value > 0 ? "__builtin_inff()" : "-__builtin_inff()";
  return fmt::format("{:#}F", value);
}

template <typename T, std::size_t N>
std::string literal(const T (&values)[N]) {
  std::vector<std::string> each;
  for (const T& value : values) each.push_back(literal(value));
  return fmt::format("{{{}}}", fmt::join(each, ", "));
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

RVDLA_KERNEL_RECORDS(RVDLA_CONFIG)
std::string argument(std::monostate /*none*/) { return {}; }

std::string c_type(const Format& format) {
  return format.is_f32() ? "float" : fmt::format("int{}_t", 8 * format.bytes());
}

// Such as `static const int8_t name[] = {1, 2};`.
std::string array_definition(const std::string& name, const Format& format,
                             std::string_view elements) {
  constexpr std::size_t kOnALine = 16;
  std::string text = fmt::format("\nstatic const _Alignas(4) {} {}[] = {{", c_type(format), name);
  for (std::size_t i = 0; i < elements.size() / format.bytes(); ++i) {
    text += i % kOnALine == 0 ? "\n    " : " ";
    text += format.is_f32() ? literal(static_cast<float>(format.real(elements, i)))
                            : literal(format.element(elements, i));
    text += ',';
  }
  return text + "\n};\n";
}

// A model's name for something, made safe inside a comment.
std::string in_comment(std::string name) {
  const auto is_unsafe = [](char letter) {
    return letter < ' ' || letter > '~' || letter == '*' || letter == '?' || letter == '\\';
  };
  std::replace_if(name.begin(), name.end(), is_unsafe, '_');
  return name;
}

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
    const std::string copy_in = add_ports("input", graph_.inputs());
    const std::string copy_out = add_ports("output", graph_.outputs());
    const std::string reset = reset_function();
    return fmt::format(
        R"(/* A network, compiled by rvdla. This file is C11, and needs no other.
 *
 *   {signature};
 *
{ports} *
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
{constants}{reset}
{signature};

{signature} {{
{start}{copy_in}{body}
{copy_out}  return RVDLA_OK;
}}
)",
        fmt::arg("signature", fmt::format("int {}_run({})", prefix_, fmt::join(parameters_, ", "))),
        fmt::arg("ports", port_comments_), fmt::arg("copy_in", copy_in),
        fmt::arg("copy_out", copy_out), fmt::arg("reset", reset),
        fmt::arg("start",
                 reset.empty() ? "" : fmt::format("  if (!started) {}_reset();\n", prefix_)),
        fmt::arg("arena", compilation_.arena_bytes[0]), fmt::arg("library", library_),
        fmt::arg("constants", constants_), fmt::arg("body", body_));
  }

 private:
  // Makes them parameters, and returns the statements that copy them to or from the arena.
  std::string add_ports(const std::string& kind, const std::vector<Port>& ports) {
    const bool is_input = kind == "input";
    std::string copies;
    for (std::size_t i = 0; i < ports.size(); ++i) {
      const Tensor& tensor = graph_.tensors[ports[i].tensor];
      const Format& format = tensor.format.value();
      const std::string name = ports.size() == 1 ? kind : kind + std::to_string(i);
      const std::string place =
          fmt::format("arena + {}", compilation_.arena_offsets[ports[i].tensor]);
      parameters_.push_back(
          fmt::format("{}{}* {}", is_input ? "const " : "", c_type(format), name));
      port_comments_ += fmt::format(" * {:<7} ({}), {}", name + ':',
                                    fmt::join(ports[i].shape, ", "), to_string(format));
      if (ports.size() > 1) port_comments_ += fmt::format(", \"{}\"", in_comment(ports[i].name));
      port_comments_ += '\n';
      copies += fmt::format("  __builtin_memcpy({}, {}, {});\n", is_input ? place : name,
                            is_input ? name : place, tensor.bytes());
    }
    return copies;
  }

  // Empty if the network has no state.
  std::string reset_function() {
    if (graph_.states.empty()) return {};
    port_comments_ += fmt::format(
        " *\n * It keeps a state from one call to the next. `void {}_reset(void)` starts again.\n",
        prefix_);
    std::string copies;
    for (const State& state : graph_.states) {
      const Format& format = graph_.format_of(state.current);
      const std::string name = fmt::format("initial{}", state.current);
      std::string elements;
      quantise(state.initial.data(), state.initial.size(), format, graph_.ties, elements);
      constants_ += array_definition(name, format, elements);
      copies += fmt::format("  __builtin_memcpy(arena + {}, {}, {});\n",
                            compilation_.arena_offsets[state.current], name, elements.size());
    }
    return fmt::format(R"(
static int started;

void {0}_reset(void);

void {0}_reset(void) {{
{1}  started = 1;
}}
)",
                       prefix_, copies);
  }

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
    if (defined_.insert(view.tensor).second)
      constants_ +=
          array_definition(fmt::format("constant{}", view.tensor), format, tensor.elements);
    return fmt::format("(void*)(constant{} + {})", view.tensor,
                       view.record.offset / format.bytes());
  }

  std::string tensor_argument(const View& view) {
    const rvdla_loadable_tensor& r = view.record;
    std::string type(type_name(r.element_type));
    std::transform(type.begin(), type.end(), type.begin(), toupper);
    return fmt::format("&(const rvdla_tensor){{{}, {}, {{{}}}, {{{}}}, RVDLA_TYPE_{}, {}, {}, {}}}",
                       address_of(view), r.rank, fmt::join(r.shape, r.shape + r.rank, ", "),
                       fmt::join(r.mem_stride, r.mem_stride + r.rank, ", "), type,
                       r.fractional_bits, literal(r.scale), r.zero_point);
  }

  void add_call(const KernelCall& call) {
    const KernelRow& row = kernel_row(call.kernel);
    std::istringstream sources{std::string(row.sources)};
    for (std::string source; sources >> source;) include("kernels/" + source + ".c");

    std::vector<std::string> arguments;
    arguments.reserve(call.operands.size() + 1);
    for (const View& view : call.operands) arguments.push_back(tensor_argument(view));
    const std::string config =
        std::visit([](const auto& record) { return argument(record); }, call.config);
    if (!config.empty()) arguments.insert(arguments.end() - call.outputs, config);
    std::string function = fmt::format("rvdla_krn_{}", row.function);
    if (!row.generic)
      function += fmt::format("_{}", type_name(call.operands[0].record.element_type));
    if (row.tuned) function = fmt::format("RVDLA_TUNED({})", function);
    body_ +=
        fmt::format("  RVDLA_TRY({}(\n      {}));\n", function, fmt::join(arguments, ",\n      "));
  }

  const Compilation& compilation_;
  const Graph& graph_;
  const std::string& prefix_;
  const CBackend::SourceReader& read_;
  std::set<std::string> included_;
  std::set<TensorId> defined_;
  std::vector<std::string> parameters_;
  std::string port_comments_;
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

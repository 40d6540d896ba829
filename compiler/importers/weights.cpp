#include "compiler/importers/weights.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <filesystem>

#include "support/bytes.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/foreign.hpp"
#include "support/text.hpp"

namespace rvdla::compiler {
namespace {

namespace fs = std::filesystem;

// A file's name is LAYER_KIND and an ending. A network's only convolution may leave out LAYER_.
constexpr const char* kBiasKind = "bias";
constexpr const char* kKernelsKind = "kernels";
constexpr const char* kWeightsKind = "weights";
constexpr std::array kEndings{".txt", ".bin", ""};

std::vector<std::string> file_names(const WeightRequest& request) {
  const char* kind = request.is_bias ? kBiasKind : kWeightsKind;
  std::vector<std::string> stems;
  if (!request.is_bias) stems.push_back(request.layer + '_' + kKernelsKind);
  stems.push_back(request.layer + '_' + kind);
  if (request.only_convolution) stems.emplace_back(kind);
  std::vector<std::string> names;
  for (const std::string& stem : stems) {
    for (const char* ending : kEndings) names.push_back(stem + ending);
  }
  return names;
}

constexpr const char* kDecimalCommas = "its numbers have decimal commas; write them with points";

// Numbers between white space, commas or semicolons. A comment runs from # to the end of its line.
// As in CSV, quotes may stand round a number, or round a row of them.
class NumberReader {
 public:
  NumberReader(std::string_view text, const std::string& path) : text_(text), path_(path) {}

  std::vector<float> read() {
    add_all(text_);
    return std::move(values_);
  }

 private:
  static constexpr std::string_view kSeparators = " \t\n\v\f,;";

  void add_all(std::string_view rest) {
    while (!rest.empty()) {
      std::size_t length = 1;
      if (rest[0] == '#') {
        length = rest.find('\n');
      } else if (rest[0] == '"' || rest[0] == '\'') {
        length = add_quoted(rest);
      } else if (!is_separator(rest[0])) {
        length = rest.find_first_of(kSeparators);
        add_number(rest.substr(0, length));
      }
      rest.remove_prefix(std::min(length, rest.size()));
    }
  }

  // Returns its length, with both quotes.
  std::size_t add_quoted(std::string_view rest) {
    const std::size_t close = rest.find_first_of(std::string{rest[0], '\n'}, 1);
    const bool closed = close != std::string_view::npos && rest[close] == rest[0];
    if (!closed || (close + 1 < rest.size() && !is_separator(rest[close + 1])))
      refuse_number(rest.substr(0, rest.find_first_of(kSeparators)));
    const std::string_view inside = trim(rest.substr(1, close - 1));
    // A spreadsheet quotes 0,5 for the very reason that its comma is no separator.
    if (std::count(inside.begin(), inside.end(), ',') == 1 &&
        inside.find_first_of(". ") == std::string_view::npos)
      throw InputError("{}:{}: {}", path_, line_of(rest), kDecimalCommas);
    add_all(inside);
    return close + 1;
  }

  void add_number(std::string_view word) {
    const std::string_view digits = word.substr(starts_with(word, "+") ? 1 : 0);
    double value = 0;
    const auto [stop, error] = std::from_chars(digits.begin(), digits.end(), value);
    if (error != std::errc() || stop != digits.end()) refuse_number(word);
    values_.push_back(static_cast<float>(value));
  }

  [[noreturn]] void refuse_number(std::string_view word) const {
    throw InputError("{}:{}: \"{}\" is not a number", path_, line_of(word), word.substr(0, 40));
  }

  std::ptrdiff_t line_of(std::string_view part) const {
    return 1 + std::count(text_.data(), part.data(), '\n');
  }

  static bool is_separator(char letter) {
    return kSeparators.find(letter) != std::string_view::npos;
  }

  std::string_view text_;
  const std::string& path_;
  std::vector<float> values_;
};

// Whether that would explain the values that there are too many.
bool has_decimal_commas(const std::string& text, std::size_t surplus) {
  return text.find('.') == std::string::npos &&
         static_cast<std::size_t>(std::count(text.begin(), text.end(), ',')) == surplus;
}

// The name does not tell text from binary. A few raw floats can pass for text, but hardly for
// numbers, so a file of the right size for raw floats is those unless it reads as the right count.
std::vector<float> read_values(const std::string& path, const WeightRequest& request) {
  constexpr std::size_t kLongestNumber = 32;
  const std::string bytes = read_file(
      path, "weights", std::min(kMaxFileBytes, kMaxTextBytes + request.count * kLongestNumber));
  const bool raw_size = bytes.size() == request.count * sizeof(float);
  const bool named_text = fs::path(path).extension() == ".txt";
  if (starts_with(bytes, "\x93NUMPY")) {
    throw InputError("{}: this is a .npy file; weights are text or raw float32", path);
  }
  if (looks_like_text(bytes)) {
    try {
      const std::string text = decode_text(bytes, path);
      std::vector<float> values = NumberReader(text, path).read();
      if (values.size() != request.count && has_decimal_commas(text, values.size() - request.count))
        throw InputError("{}: {}", path, kDecimalCommas);
      if (values.size() == request.count || !raw_size || named_text) return values;
    } catch (const InputError&) {
      if (!raw_size || named_text) throw;
    }
  }
  if (!raw_size) refuse_foreign_format(bytes, path);
  if (bytes.size() % sizeof(float) != 0) {
    throw InputError("{}: {} bytes is no whole number of float32 values; {} needs {} ({})", path,
                     bytes.size(), request.layer, request.count, request.shape);
  }
  return values_of<float>(bytes);
}

std::vector<float> read_checked(const std::string& path, const WeightRequest& request) {
  std::vector<float> values = read_values(path, request);
  if (values.size() != request.count) {
    throw InputError("{}: wrong size: it holds {} values, but {} needs {} ({})", path,
                     values.size(), request.layer, request.count, request.shape);
  }
  const auto bad =
      std::find_if(values.begin(), values.end(), [](float value) { return !std::isfinite(value); });
  if (bad != values.end()) {
    throw InputError("{}: value {} is {}", path, bad - values.begin() + 1, *bad);
  }
  return values;
}

// The files are [output][input][tap].
std::vector<float> with_inputs_innermost(const std::vector<float>& values,
                                         const WeightRequest& request) {
  const std::uint64_t inputs = request.fan_in / request.taps;
  std::vector<float> result;
  result.reserve(values.size());
  for (std::uint64_t first = 0; first < values.size(); first += request.fan_in) {
    for (std::uint64_t tap = 0; tap < request.taps; ++tap) {
      for (std::uint64_t input = 0; input < inputs; ++input)
        result.push_back(values[first + input * request.taps + tap]);
    }
  }
  return result;
}

}  // namespace

WeightFolder::WeightFolder(std::string path) : path_(std::move(path)) {
  std::error_code ignored;
  if (!fs::is_directory(path_, ignored)) {
    throw InputError("{}: cannot read the weights: there is no such folder", path_);
  }
}

bool WeightFolder::may_read(const std::string& file_name) {
  const fs::path file = file_name;
  if (std::find(kEndings.begin(), kEndings.end(), file.extension().string()) == kEndings.end())
    return false;
  std::string kind = file.stem();
  // Only convolutions have weights, and a descriptor's are called conv1, conv2 and so on.
  if (starts_with(kind, "conv")) kind.erase(0, kind.find('_') + 1);
  return kind == kBiasKind || kind == kKernelsKind || kind == kWeightsKind;
}

Weights WeightFolder::get(const WeightRequest& request) {
  const std::vector<std::string> names = file_names(request);
  Weights found;
  for (const std::string& name : names) {
    const std::string path = fs::path(path_) / name;
    if (std::error_code ignored; !fs::exists(path, ignored)) continue;
    std::vector<float> values = read_checked(path, request);
    // Text is often a rounded copy of the binary file beside it.
    const auto close = [](float a, float b) {
      return std::abs(a - b) <= 1e-4F * (1 + std::abs(a));
    };
    if (!found.origin.empty() &&
        !std::equal(values.begin(), values.end(), found.values.begin(), close)) {
      throw InputError("{} and {} are both for {}, and they differ; remove one", found.origin, path,
                       request.layer);
    }
    found = {path, std::move(values)};
  }
  if (found.origin.empty()) {
    throw InputError(
        "{}: no {} for {}: expected one of {}; name their folder with --weights, or use "
        "--random-weights",
        path_, request.is_bias ? "bias" : "weights", request.layer, fmt::join(names, ", "));
  }
  return {found.origin, with_inputs_innermost(found.values, request)};
}

Weights RandomWeights::get(const WeightRequest& request) {
  const float bound = request.is_bias ? 0.1F : std::sqrt(6.0F / static_cast<float>(request.fan_in));
  Weights weights{"--random-weights", std::vector<float>(request.count)};
  const float limit = std::min(bound, 0.99F);
  for (float& value : weights.values) value = limit * (2 * random_() - 1);
  return weights;
}

void load_weights(Graph& graph, WeightSource& source) {
  const auto convolves = [](const Node& node) { return node.as<Convolution>() != nullptr; };
  const bool only = std::count_if(graph.nodes.begin(), graph.nodes.end(), convolves) == 1;
  for (const Node& node : graph.nodes) {
    if (!convolves(node)) continue;
    const auto fill = [&](std::size_t input, bool is_bias, const std::string& description) {
      Tensor& tensor = graph.tensors[node.inputs[input]];
      const Shape& shape = tensor.shape;
      Weights weights = source.get({node.name, only, is_bias, shape.elements(), shape.stride(0),
                                    std::uint64_t{shape[kHeight]} * shape[kWidth], description});
      tensor.origin = std::move(weights.origin);
      tensor.real = std::move(weights.values);
    };
    const Shape shape = graph.input_of(node, Convolution::kWeights).shape;
    fill(Convolution::kWeights, false,
         fmt::format("{} outputs x {} inputs x {} x {}", shape[0], shape[kChannels], shape[kHeight],
                     shape[kWidth]));
    fill(Convolution::kBias, true, "one for each output");
  }
}

}  // namespace rvdla::compiler

#include "compiler/importers/weights.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <filesystem>

#include "support/bytes.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace rvdla::compiler {
namespace {

namespace fs = std::filesystem;

std::vector<std::string> file_names(const WeightRequest& request) {
  std::vector<std::string> stems{request.layer + (request.is_bias ? "_bias" : "_kernels")};
  if (!request.is_bias) stems.push_back(request.layer + "_weights");
  if (request.only_convolution) stems.emplace_back(request.is_bias ? "bias" : "weights");
  std::vector<std::string> names;
  for (const std::string& stem : stems) {
    for (const char* ending : {".txt", ".bin", ""}) names.push_back(stem + ending);
  }
  return names;
}

// Numbers between white space, commas or semicolons. A comment runs from # to the end of its line.
std::vector<float> parse_numbers(const std::string& text, const std::string& path) {
  constexpr std::string_view kSeparators = " \t\n\v\f,;";
  std::vector<float> values;
  for (std::size_t at = text.find_first_not_of(kSeparators); at != std::string::npos;
       at = text.find_first_not_of(kSeparators, at)) {
    if (text[at] == '#') {
      at = text.find('\n', at);
      continue;
    }
    const std::size_t end = std::min(text.find_first_of(kSeparators, at), text.size());
    double value = 0;
    const auto [stop, error] = std::from_chars(&text[at + (text[at] == '+')], &text[end], value);
    if (error != std::errc() || stop != &text[end]) {
      throw InputError("{}:{}: \"{}\" is not a number", path,
                       1 + std::count(text.data(), &text[at], '\n'),
                       text.substr(at, std::min<std::size_t>(end - at, 40)));
    }
    values.push_back(static_cast<float>(value));
    at = end;
  }
  return values;
}

// The name does not tell text from binary. A few raw floats can pass for text, but hardly for
// numbers, so a file of the right size for raw floats is those unless it reads as the right count.
std::vector<float> read_values(const std::string& path, const WeightRequest& request) {
  const std::string bytes = read_file(path, "weights");
  const bool raw_size = bytes.size() == request.count * sizeof(float);
  const bool named_text = fs::path(path).extension() == ".txt";
  if (starts_with(bytes, "\x93NUMPY")) {
    throw InputError("{}: this is a .npy file; weights are text or raw float32", path);
  }
  if (looks_like_text(bytes)) {
    try {
      std::vector<float> values = parse_numbers(decode_text(bytes, path), path);
      if (values.size() == request.count || !raw_size || named_text) return values;
    } catch (const InputError&) {
      if (!raw_size || named_text) throw;
    }
  }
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

}  // namespace

WeightFolder::WeightFolder(std::string path) : path_(std::move(path)) {
  std::error_code ignored;
  if (!fs::is_directory(path_, ignored)) {
    throw InputError("{}: cannot read the weights: there is no such folder", path_);
  }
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
  return found;
}

Weights RandomWeights::get(const WeightRequest& request) {
  const float bound = request.is_bias ? 0.1F : std::sqrt(6.0F / static_cast<float>(request.fan_in));
  Weights weights{"--random-weights", std::vector<float>(request.count)};
  for (float& value : weights.values)
    value = std::min(bound, 0.99F) * (2 * unit_random(generator_) - 1);
  return weights;
}

}  // namespace rvdla::compiler

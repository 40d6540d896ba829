#include "compiler/importers/import_options.hpp"

#include <fmt/format.h>

#include "compiler/importers/builder.hpp"

namespace rvdla::compiler {
namespace {

// Such as "1, ?, ?, 3".
std::string describe(const Dims& dims) {
  std::vector<std::string> sizes;
  sizes.reserve(dims.size());
  for (const std::int64_t size : dims) sizes.push_back(size < 0 ? "?" : std::to_string(size));
  return fmt::to_string(fmt::join(sizes, ", "));
}

bool agrees(const Dims& stated, const Dims& chosen) {
  return std::equal(stated.begin(), stated.end(), chosen.begin(), chosen.end(),
                    [](std::int64_t a, std::int64_t b) { return a == kOpenSize || a == b; });
}

}  // namespace

Dims fixed_dims(const StatedInput& input, const ImportOptions& options, const std::string& path) {
  Dims dims = options.choose_shape ? options.choose_shape(input) : input.dims;
  if (!agrees(input.dims, dims)) {
    throw InputError("{}: the input \"{}\" has the shape ({}), so it cannot be ({})", path,
                     printable(input.name), describe(input.dims), describe(dims));
  }
  if (!dims.empty() && dims[0] == kOpenSize) dims[0] = 1;
  if (std::count(dims.begin(), dims.end(), kOpenSize) != 0) {
    throw InputError(
        "{}: the input \"{}\" of shape ({}) has no fixed size; give it one with --input-shape",
        path, printable(input.name), describe(input.dims));
  }
  return dims;
}

UnsupportedModel::UnsupportedModel(const std::string& path, std::vector<std::string> refused)
    : InputError("{}: unsupported operators: {}", path, fmt::join(refused, ", ")),
      operators_(std::move(refused)) {}

}  // namespace rvdla::compiler

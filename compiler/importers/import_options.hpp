#pragma once

// What an importer is told beside the model's bytes, and what it tells of a model that it refuses.

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "support/error.hpp"

namespace rvdla::compiler {

inline constexpr std::int64_t kOpenSize = -1;

// An input, as the model states it.
struct StatedInput {
  std::size_t index = 0;
  std::size_t count = 1;  // Of all the model's inputs.
  std::string name;
  std::vector<std::int64_t> dims;  // kOpenSize where the model leaves a size open.
};

struct ImportOptions {
  // Returns the input's dimensions. It may leave sizes open.
  std::function<std::vector<std::int64_t>(const StatedInput&)> choose_shape;
};

// The input's dimensions, all fixed. A first one that stays open is a batch of 1, and any other is
// an InputError.
std::vector<std::int64_t> fixed_dims(const StatedInput& input, const ImportOptions& options,
                                     const std::string& path);

class UnsupportedModel : public InputError {
 public:
  UnsupportedModel(const std::string& path, std::vector<std::string> refused);

  // Each operator that was refused, with its node and the reason.
  const std::vector<std::string>& operators() const { return operators_; }

 private:
  std::vector<std::string> operators_;
};

}  // namespace rvdla::compiler

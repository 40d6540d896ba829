#pragma once

#include <optional>
#include <string>
#include <vector>

#include "spec/units.hpp"

namespace rvdla::tools {

// Cycles of the model beside those of the RTL.
struct Comparison {
  std::string kind;  // "phase", "layer" or "total".
  std::string name;
  Cycles model = 0;
  Cycles rtl = 0;

  // In percent of the RTL's.
  double error_percent() const {
    return 100 * (static_cast<double>(model) - static_cast<double>(rtl)) /
           static_cast<double>(rtl != 0 ? rtl : 1);
  }
};

struct CrosscheckRecord {
  std::vector<Comparison> rows;
  std::optional<std::string> failure;
};

}  // namespace rvdla::tools

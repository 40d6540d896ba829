// For hosts other than x86-64.

#include <stdexcept>

#include "models/core/translator.hpp"

namespace rvdla::core {

bool translator_available() { return false; }

std::unique_ptr<Translator> Translator::create(Context& /*context*/) {
  throw std::logic_error("this host has no translator");
}

}  // namespace rvdla::core

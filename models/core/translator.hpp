#pragma once

#include <memory>

#include "models/core/context.hpp"
#include "models/core/translator_statistics.hpp"

namespace rvdla::core {

// Runs hot code as host instructions, with the interpreter's results and counts. Translated code
// never calls out: it stops before whatever needs the bus, a trap or a CSR.
class Translator {
 public:
  static std::unique_ptr<Translator> create(Context& context);
  virtual ~Translator() = default;

  // Runs from a jump's target for as long as it can, which may be not at all. It stops early enough
  // for the interpreter to meet the deadline exactly.
  virtual void run() = 0;
  virtual const TranslatorStatistics& statistics() const = 0;
};

}  // namespace rvdla::core

#include "compiler/pass_manager.hpp"

#include <algorithm>

namespace rvdla::compiler {

void PassManager::add(Pass pass) {
  const auto later = std::find_if(passes_.begin(), passes_.end(),
                                  [&pass](const Pass& other) { return other.phase > pass.phase; });
  passes_.insert(later, std::move(pass));
}

void PassManager::run(Compilation& compilation) const {
  for (const Pass& pass : passes_) pass.run(compilation);
}

}  // namespace rvdla::compiler

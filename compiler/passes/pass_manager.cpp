#include "compiler/passes/pass_manager.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace rvdla::compiler {

void PassManager::add(Pass pass) {
  const auto later = std::find_if(passes_.begin(), passes_.end(),
                                  [&pass](const Pass& other) { return other.phase > pass.phase; });
  passes_.insert(later, std::move(pass));
}

void PassManager::add_before(const std::string& other, Pass pass) {
  const auto place = find(other);
  pass.phase = place->phase;
  passes_.insert(place, std::move(pass));
}

void PassManager::replace(const std::string& name, std::function<void(Compilation&)> run) {
  find(name)->run = std::move(run);
}

void PassManager::skip(const std::string& name) {
  const auto pass = find(name);
  if (!pass->optional) throw InputError("the pass {} cannot be skipped", name);
  pass->run = [](Compilation&) {};
}

void PassManager::run(Compilation& compilation, const Observer& after_each) const {
  for (const Pass& pass : passes_) {
    pass.run(compilation);
    if (after_each) after_each(pass, compilation);
  }
}

std::vector<Pass>::iterator PassManager::find(const std::string& name) {
  std::vector<std::string> names;
  for (auto pass = passes_.begin(); pass != passes_.end(); ++pass) {
    if (pass->name == name) return pass;
    names.push_back(pass->name);
  }
  throw InputError("there is no pass \"{}\"; the passes are {}", name, fmt::join(names, ", "));
}

}  // namespace rvdla::compiler

#pragma once

#include <functional>

#include "compiler/passes/backend.hpp"

namespace rvdla::compiler {

// Makes one C file that needs no other: the kernels that the network uses, its constants, a static
// arena, and a function that is a series of calls.
class CBackend : public Backend {
 public:
  // Gives the text of a file of the kernel library, by the path with which it is included.
  using SourceReader = std::function<std::string(const std::string& path)>;

  // The network's symbols start with `prefix`.
  CBackend(std::string prefix, SourceReader read)
      : prefix_(std::move(prefix)), read_(std::move(read)) {}

 protected:
  void add_emit(PassManager& passes) override;

 private:
  std::string prefix_;
  SourceReader read_;
};

}  // namespace rvdla::compiler

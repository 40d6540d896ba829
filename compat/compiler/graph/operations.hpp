#include "compiler/target/folding.hpp"

namespace rvdla::compiler {
struct Storage {
  using Wish = Residency;

  Wish wish = Wish::None;
  std::uint64_t kernels = 0;
  std::uint64_t pixels = 0;
};
}  // namespace rvdla::compiler

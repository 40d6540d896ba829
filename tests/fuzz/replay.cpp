// Runs a target on files without libFuzzer or, with --seeds FOLDER, writes the hardware's seeds.

#include <fmt/core.h>

#include <cstdint>

#include "support/files.hpp"
#include "tests/fuzz/targets.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer chose it.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size);

int main(int argc, char** argv) {
  using namespace rvdla;
  if (argc == 3 && std::string_view(argv[1]) == "--seeds") {
    for (unsigned seed = 0; seed < 40; ++seed) {
      write_file(fmt::format("{}/guest/{}", argv[2], seed), fuzz::random_guest(seed));
      write_file(fmt::format("{}/commands/{}", argv[2], seed), fuzz::random_commands(seed));
    }
    return 0;
  }
  for (int i = 1; i < argc; ++i) {
    fmt::print(stderr, "{}\n", argv[i]);
    const std::string bytes = read_file(argv[i], "case");
    LLVMFuzzerTestOneInput(reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size());
  }
}

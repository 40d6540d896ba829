#include "tools/infer/emitted_code.hpp"

#include <filesystem>

#include <algorithm>
#include <cctype>

#include "compiler/core/c_backend.hpp"
#include "support/bytes.hpp"
#include "support/files.hpp"
#include "support/output.hpp"
#include "support/process.hpp"

namespace rvdla::tools {

std::string symbol_prefix(const std::string& path) {
  std::string name = std::filesystem::path(path).stem();
  std::replace_if(
      name.begin(), name.end(), [](unsigned char letter) { return std::isalnum(letter) == 0; },
      '_');
  return std::isalpha(static_cast<unsigned char>(name[0])) != 0 ? name : "network_" + name;
}

std::string emit_c(const NetworkOptions& options, const Settings& settings,
                   const std::string& prefix, const Warn& warn) {
  compiler::CBackend backend(prefix, [](const std::string& path) {
    return read_file(
        installed_path((starts_with(path, "spec/") ? "generated/" : "generated/library/") + path),
        "kernel library");
  });
  return compile_with(backend, options, settings, warn);
}

std::string to_llvm(const std::string& source, const std::string& target, const core::Isa& isa) {
  std::vector<std::string> words{
      "clang",     "-std=c11",
      "-O2",       "-ffreestanding",
      "-S",        "-emit-llvm",
      "network.c", "--target=" + (target.empty() ? "riscv32-unknown-elf" : target)};
  if (target.empty()) {
    words.push_back(fmt::format("-march=rv32i{}{}", isa.has(core::Extension::M) ? "m" : "",
                                isa.has(core::Extension::C) ? "c" : ""));
    if (isa.has(core::Extension::Xdot)) words.emplace_back("-DRVDLA_XDOT");
  }
  const BuildFolder folder("--emit-llvm", [](const std::string& message) {
    fmt::print(stderr, "rvdla: {}\n", message);
  });
  write_file(folder / "network.c", source);
  folder.run(words);
  return read_file(folder / "network.ll", "LLVM IR");
}

}  // namespace rvdla::tools

// libFuzzer's entry point, for the target that RVDLA_FUZZ names.

#include <cstdint>
#include <cstdlib>

#include "support/error.hpp"
#include "tests/fuzz/targets.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer chose it.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace rvdla::fuzz;
  static const char* name = std::getenv("RVDLA_FUZZ");
  static const auto kTarget = std::map<std::string, void (*)(const std::string&)>{
      {"commands", commands}, {"descriptor", descriptor},
      {"elf", elf},           {"gdb", gdb},
      {"guest", guest},       {"inputs", inputs},
      {"loadable", loadable}, {"onnx", onnx},
      {"run", run},           {"text", text},
      {"tflite", tflite}}.at(name != nullptr ? name : "");
  try {
    kTarget({reinterpret_cast<const char*>(data), size});
  } catch (const rvdla::InputError&) {
    return 0;
  }
  return 0;
}

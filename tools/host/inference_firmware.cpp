#include "tools/host/inference_firmware.hpp"

#include "support/files.hpp"

namespace rvdla::tools {
namespace {

std::string path_for(bool multiplies, bool compressed) {
  std::string isa = "rv32i";
  if (multiplies) isa += 'm';
  if (compressed) isa += 'c';
  return installed_path("firmware/infer-" + isa + ".elf");
}

}  // namespace

std::string inference_firmware_for(const core::Isa& isa) {
  return path_for(isa.has(core::Extension::M), isa.has(core::Extension::C));
}

std::vector<std::string> all_inference_firmware() {
  return {path_for(false, false), path_for(false, true), path_for(true, false),
          path_for(true, true)};
}

}  // namespace rvdla::tools

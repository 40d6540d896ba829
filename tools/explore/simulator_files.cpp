#include "tools/explore/simulator_files.hpp"

#include <filesystem>

#include "tools/host/inference_firmware.hpp"

namespace rvdla::tools {

std::vector<std::string> simulator_files() {
  std::vector<std::string> files = all_inference_firmware();
  files.insert(files.begin(), std::filesystem::read_symlink("/proc/self/exe"));
  return files;
}

}  // namespace rvdla::tools

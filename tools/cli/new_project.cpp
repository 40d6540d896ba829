#include <filesystem>

#include "support/error.hpp"
#include "support/files.hpp"
#include "tools/cli/commands.hpp"

namespace rvdla::tools {

int execute(const NewCommand& command, const Warn& /*warn*/) {
  namespace fs = std::filesystem;
  const fs::path folder = command.folder;
  std::error_code error;
  if (fs::exists(folder, error) &&
      !(fs::is_directory(folder, error) && fs::is_empty(folder, error)))
    throw InputError("{}: it exists; a new project needs a new or empty folder", command.folder);
  fs::create_directories(folder, error);
  if (error) throw InputError("{}: cannot make the folder: {}", command.folder, error.message());

  for (const auto& entry : fs::directory_iterator(installed_path("projects/" + command.kind))) {
    const fs::path name = entry.path().filename();
    if (name != "build") fs::copy(entry, folder / name, fs::copy_options::recursive);
  }
  fmt::print("{} builds the project and runs it. docs/plugins.md explains its files.\n",
             (folder / "run").string());
  return 0;
}

}  // namespace rvdla::tools

#include "tools/infer/output_files.hpp"

#include <filesystem>
#include <set>

#include "support/output.hpp"
#include "support/text.hpp"
#include "tools/infer/input_files.hpp"

namespace rvdla::tools {
namespace {

bool is_archive(const std::vector<std::string>& paths) {
  return paths.size() == 1 && std::filesystem::path(paths[0]).extension() == ".npz";
}

std::string as_npy(const OutputArray& array) {
  return format_npy(array.shape, array.type, array.data);
}

}  // namespace

void check_output_files(const std::vector<std::string>& paths, const compiler::Loadable& loadable,
                        const Warn& warn) {
  std::vector<std::string> names;
  names.reserve(loadable.outputs.size());
  for (const compiler::LoadablePort& port : loadable.outputs) names.push_back(port.name);
  if (paths.empty() || is_archive(paths) || paths.size() == names.size()) return;
  if (paths.size() > names.size() || loadable.states.empty()) {
    throw InputError(
        "the network has {} output{}, {}: give one --output for each in that order, or "
        "one .npz, and not {}",
        names.size(), names.size() == 1 ? "" : "s", quoted_names(names), paths.size());
  }
  names.erase(names.begin(), names.begin() + static_cast<std::ptrdiff_t>(paths.size()));
  warn(fmt::format("there is no --output for {}", quoted_names(names)));
}

void write_outputs(const std::vector<std::string>& paths, const std::vector<OutputArray>& outputs) {
  if (!is_archive(paths)) {
    for (std::size_t i = 0; i < paths.size(); ++i) write_file(paths[i], as_npy(outputs[i]));
    return;
  }
  std::vector<NamedArray> arrays;
  std::set<std::string> names;
  for (const OutputArray& output : outputs) {
    std::string name = as_utf8(output.name);
    while (name.empty() || !names.insert(name).second)
      name += fmt::format("output{}", arrays.size());
    arrays.push_back({name, as_npy(output)});
  }
  write_file(paths[0], format_npz(arrays));
}

}  // namespace rvdla::tools

#include "tools/settings/verilog_files.hpp"

#include <algorithm>
#include <cstring>
#include <iomanip>
#include <regex>
#include <set>
#include <sstream>

#include "support/bytes.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace rvdla::tools {
namespace {

namespace fs = std::filesystem;

constexpr int kMaxListDepth = 16;

bool is_verilog(const fs::path& path) {
  const fs::path ending = path.extension();
  return ending == ".v" || ending == ".sv" || ending == ".vh" || ending == ".svh";
}

std::string with_variables(std::string word, const std::string& place) {
  static const std::regex kVariable(R"(\$[{(]?(\w+)[})]?)");
  std::string done;
  for (std::smatch found; std::regex_search(word, found, kVariable); word = found.suffix()) {
    const std::string name = found[1];
    const char* value = std::getenv(name.c_str());
    if (value == nullptr && name != "RVDLA_HOME")
      throw InputError("{}: the environment has no variable {}", place, name);
    done += found.prefix();
    done += name == "RVDLA_HOME" ? installed_path("") : value;
  }
  return done + word;
}

class Reader {
 public:
  sim::VerilogConfig read(const settings::Plugin::Verilog& verilog) {
    result_.top = verilog.top();
    for (const std::string& list : verilog.file_list()) read_list(list, 0);
    result_.files.insert(result_.files.end(), verilog.file().begin(), verilog.file().end());
    result_.include_folders.insert(result_.include_folders.end(), verilog.include().begin(),
                                   verilog.include().end());
    result_.defines.insert(result_.defines.end(), verilog.define().begin(), verilog.define().end());
    for (const std::string& file : result_.files) add_source(file);
    // Verilator looks there for modules too.
    for (const std::string& folder : result_.include_folders) add_folder(folder);
    return std::move(result_);
  }

 private:
  void read_list(const std::string& path, int depth) {
    if (depth == kMaxListDepth) throw InputError("{}: the file lists include each other", path);
    std::istringstream lines(read_text_file(path, "file list"));
    result_.inputs.push_back(path);
    int number = 0;
    for (std::string line; std::getline(lines, line);) {
      const std::string place = fmt::format("{}:{}", path, ++number);
      std::istringstream words(line);
      for (std::string word; words >> std::quoted(word);) {
        if (starts_with(word, "//") || starts_with(word, "#")) break;
        std::string operand;
        if (word == "-f" || word == "-F" || word == "-y" || word == "-v") {
          if (!(words >> std::quoted(operand)))
            throw InputError("{}: {} needs a path", place, word);
        }
        read_word(with_variables(word + operand, place), fs::path(path).parent_path(), place,
                  depth);
      }
    }
  }

  // An option comes joined to its operand.
  void read_word(const std::string& word, const fs::path& folder, const std::string& place,
                 int depth) {
    if (starts_with(word, "+incdir+") || starts_with(word, "+define+")) {
      std::istringstream parts(word.substr(std::strlen("+incdir+")));
      const std::string option = starts_with(word, "+incdir+") ? "-I" : "-D";
      for (std::string part; std::getline(parts, part, '+');)
        read_word(option + part, folder, place, depth);
    } else if (starts_with(word, "-D")) {
      result_.defines.push_back(word.substr(2));
    } else if (starts_with(word, "-I") || starts_with(word, "-y")) {
      result_.include_folders.push_back(resolve_path(folder, word.substr(2)));
    } else if (starts_with(word, "-f") || starts_with(word, "-F")) {
      read_list(resolve_path(folder, word.substr(2)), depth + 1);
    } else if (starts_with(word, "-v")) {
      result_.files.push_back(resolve_path(folder, word.substr(2)));
    } else if (starts_with(word, "-") || starts_with(word, "+")) {
      throw InputError("{}: {} is none of +incdir+, +define+, -I, -D, -y, -v, -f and -F", place,
                       word);
    } else {
      result_.files.push_back(resolve_path(folder, word));
    }
  }

  void add_folder(const std::string& folder) {
    std::error_code error;
    const std::set<fs::path> found(fs::directory_iterator(folder, error), {});
    if (error) throw InputError("{}: cannot read the include folder: {}", folder, error.message());
    for (const fs::path& file : found) {
      if (is_verilog(file) && fs::is_regular_file(file, error)) add_source(file);
    }
  }

  // With every file that one of its `include lines could mean.
  void add_source(const std::string& path) {
    if (!seen_.insert(path).second) return;
    std::istringstream words(read_file(path, "Verilog"));
    result_.inputs.push_back(path);
    std::vector<std::string> folders = result_.include_folders;
    folders.push_back(fs::path(path).parent_path());
    for (std::string word; words >> word;) {
      if (word != "`include" || !(words >> std::quoted(word))) continue;
      for (const std::string& folder : folders) {
        const fs::path included = (fs::path(folder) / word).lexically_normal();
        std::error_code absent;
        if (fs::is_regular_file(included, absent)) add_source(included);
      }
    }
  }

  sim::VerilogConfig result_;
  std::set<std::string> seen_;
};

}  // namespace

std::string resolve_path(const fs::path& folder, const std::string& path) {
  std::string resolved = (folder / path).lexically_normal();
  // A Dask worker has its copies of a sweep's files under this folder.
  const char* root = std::getenv("RVDLA_WORKER_ROOT");
  if (root == nullptr || starts_with(resolved, root)) return resolved;
  return root + resolved;
}

sim::VerilogConfig read_verilog(const settings::Plugin::Verilog& verilog) {
  return Reader().read(verilog);
}

}  // namespace rvdla::tools

// The build runs this, as `write_manual FORM FILE`.

#include <cstdio>
#include <map>

#include "support/output.hpp"
#include "tools/cli/manual.hpp"

int main(int argc, char** argv) {
  using namespace rvdla::tools;
  const std::map<std::string, std::string (*)()> forms{
      {"man", format_man_page}, {"markdown", format_markdown}, {"completion", format_completion}};
  if (argc != 3 || forms.count(argv[1]) == 0) {
    std::fputs("usage: write_manual man|markdown|completion FILE\n", stderr);
    return 2;
  }
  rvdla::write_file(argv[2], forms.at(argv[1])());
  return 0;
}

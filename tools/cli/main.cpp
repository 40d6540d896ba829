#include <cstdio>
#include <set>

#include "tools/cli/commands.hpp"
#include "tools/exit_status.hpp"
#include "tools/host/ending.hpp"

namespace {

int fail(int status, const char* message) {
  std::fflush(stdout);
  std::fprintf(stderr, "rvdla: error: %s\n", message);
  return status;
}

// Says each thing once, and stops when firmware keeps finding new ones.
void warn(const std::string& message) {
  constexpr std::size_t kMaxWarnings = 100;
  static std::set<std::string> said;
  if (said.size() > kMaxWarnings || !said.insert(message).second) return;
  std::fflush(stdout);
  std::fprintf(stderr, "rvdla: warning: %s\n",
               said.size() > kMaxWarnings ? "further warnings are not shown" : message.c_str());
}

}  // namespace

int main(int argc, char** argv) {
  using namespace rvdla;
  try {
    const int status = std::visit([](const auto& command) { return tools::execute(command, warn); },
                                  tools::parse_command_line({argv + 1, argv + argc}));
    if (std::fflush(stdout) == 0 && std::ferror(stdout) == 0) return status;
    return fail(tools::kHostFailure, "cannot write to standard output");
  } catch (const InputError& error) {
    return fail(tools::kBadInput, error.what());
  } catch (const tools::RunError& error) {
    return fail(tools::kRunFailed, error.what());
  } catch (const tools::Disagreement& error) {
    return fail(tools::kDisagreement, error.what());
  } catch (const tools::CheckFailed& error) {
    return fail(tools::kCheckFailed, error.what());
  } catch (const std::bad_alloc&) {
    return fail(tools::kHostFailure, "the host is out of memory");
  } catch (const std::exception& error) {
    return fail(tools::kHostFailure, error.what());
  }
}

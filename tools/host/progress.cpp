#include "tools/host/progress.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <cstdio>
#include <string>
#include <utility>
#include <vector>

#include "support/output.hpp"

namespace rvdla::tools {

using namespace std::chrono_literals;

Progress::Progress(std::uint64_t inputs, const char* noun)
    : inputs_(inputs),
      noun_(noun),
      on_terminal_(isatty(STDERR_FILENO) != 0),
      next_report_(start_ + 500ms) {}

void Progress::update(std::optional<Cycles> now) {
  const Clock::time_point time = Clock::now();
  if (time < next_flush_) return;
  // The console is buffered for speed, yet a reader of a pipe should not have to wait for it.
  flush_standard_output();
  next_flush_ = time + 50ms;
  if (time < next_report_) return;
  next_report_ = time + (on_terminal_ ? 200ms : 5s);

  std::vector<std::string> parts;
  if (now) parts.push_back(fmt::format("{:.1f} million cycles", static_cast<double>(*now) / 1e6));
  const std::uint64_t past = done_ + skipped_;
  if (inputs_ > 1 || !now) parts.push_back(fmt::format("{} of {} {}", past, inputs_, noun_));
  if (done_ > 0 && past < inputs_) {
    const std::chrono::duration<double> each = (time - start_) / done_;
    parts.push_back(fmt::format("about {:.0f} s left", (each * (inputs_ - past)).count()));
  }
  erase();
  fmt::print(stderr, "rvdla: {}{}", fmt::join(parts, ", "), on_terminal_ ? "" : "\n");
  showing_ = on_terminal_;
}

void Progress::erase() {
  if (std::exchange(showing_, false)) std::fputs("\r\033[K", stderr);
}

}  // namespace rvdla::tools

#include "tools/explore/runner.hpp"

#include <fmt/format.h>
#include <sched.h>

#include "support/files.hpp"
#include "support/output.hpp"
#include "tools/explore/simulator_files.hpp"
#include "tools/explore/sweep_page.hpp"
#include "tools/report/exports.hpp"

namespace rvdla::tools {
namespace {

std::size_t usable_cores() {
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof cores, &cores) != 0) return 1;
  return CPU_COUNT(&cores);
}

// Any change to the program or its firmware makes another version.
std::string simulator_version() {
  std::string hashes;
  for (const std::string& file : simulator_files()) hashes += sha256(read_file(file, "simulator"));
  return sha256(hashes);
}

}  // namespace

PointRunner::PointRunner(const SweepPlan& plan, const SweepOptions& options)
    : plan_(plan), options_(options), store_(options.folder), version_(simulator_version()) {}

std::unique_ptr<Executor> PointRunner::chosen_executor() const {
  if (options_.scheduler.empty()) return local(plan_.timeout_seconds);
  return dask_executor(options_.scheduler, plan_.files, plan_.timeout_seconds);
}

std::unique_ptr<Executor> PointRunner::local(unsigned timeout_seconds) const {
  return local_executor(options_.folder + "/.running",
                        options_.jobs != 0 ? options_.jobs : usable_cores(), timeout_seconds);
}

void PointRunner::run_all(Executor& executor, const std::vector<std::string>& command,
                          const std::vector<Point>& points, Progress& progress, const Use& use) {
  const auto key_of = [&](std::size_t i) {
    return sha256(fmt::format("{} {} {}", version_, fmt::join(command, " "),
                              plan_.space.identity(points[i])));
  };
  const auto words_of = [&](std::size_t i) {
    std::vector<std::string> words = plan_.space.arguments(points[i]);
    words.insert(words.begin(), command.begin(), command.end());
    return words;
  };
  std::size_t next = 0;
  std::size_t running = 0;
  // Points are looked up only as there is room to run them, so the first starts at once.
  const auto start_more = [&] {
    for (; next < points.size() && running < executor.capacity(); ++next) {
      const std::optional<StoredResult> stored = store_.find(key_of(next));
      if (stored && (stored->status == "ok" || !options_.retry)) {
        use(next, *stored);
        progress.input_skipped();
      } else {
        executor.start(next, words_of(next));
        ++running;
      }
      progress.update(std::nullopt);
    }
  };
  start_more();
  while (running != 0) {
    const Attempt attempt = executor.wait();
    --running;
    ++simulated_;
    const StoredResult stored = to_stored(attempt, plan_.timeout_seconds);
    const std::vector<std::string> words = words_of(attempt.id);
    store_.put(key_of(attempt.id), format_command(json::array(words.begin(), words.end())), stored);
    use(attempt.id, stored);
    progress.input_done();
    progress.update(std::nullopt);
    start_more();
  }
}

void PointRunner::write(const std::vector<PointResult>& results) const {
  std::string csv = csv_line(column_names(plan_));
  for (const PointResult& result : results) csv += csv_line(row_of(plan_, result));
  write_file(options_.folder + "/results.csv", csv);
  write_file(options_.folder + "/report.html", format_sweep_page(plan_, results, version_));
}

}  // namespace rvdla::tools

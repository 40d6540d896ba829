#pragma once

#include <string>
#include <vector>

#include "tools/debug/toolbox.hpp"
#include "tools/formats/elf.hpp"
#include "tools/host/frame_log.hpp"
#include "tools/host/mark_log.hpp"
#include "tools/host/progress.hpp"
#include "tools/host/semihosting.hpp"
#include "tools/record/run_record.hpp"

namespace rvdla::tools {

struct RunOptions {
  Cycles max_cycles = kNever;
  std::vector<std::string> arguments;  // For semihosting, like the folder.
  std::string folder = ".";
  camera::Scenes scenes;
  std::string frames_folder;  // Where captured frames are saved, if anywhere.
  DebugOptions debug;
  bool timeline = false;  // Keep that, and the first frame, for a report.
  bool show_console = true;
  std::uint64_t inputs = 0;  // If known, for progress and for the steady state.
};

// One run of firmware on a platform, with the host's side of it: console, files, marks, progress.
class Simulation : private sim::Host {
 public:
  // Builds the platform, all of whose sizes are chosen by now, and loads the firmware.
  Simulation(const Settings& settings, const ElfFile& firmware, const RunOptions& options,
             const Warn& warn);

  sim::Platform& platform() { return platform_; }
  RunRecord run();

  // Called when a marked layer ends, while its output is still in memory.
  std::function<void(const LayerTotals&)> on_layer_end;

 private:
  void console(char letter) override;
  sim::HostReply host_call(std::uint32_t operation, std::uint32_t argument, Cycles at) override;
  bool mark_phase(Address name, Cycles at) override { return marks_.mark_phase(name, at); }
  bool mark_layer(std::size_t engine, Address name, Cycles at) override {
    return marks_.mark_layer(engine, name, at);
  }
  void saturated(std::uint32_t count) override { marks_.add_saturations(count); }
  void frame_captured(const rvdla_frame& frame) override { frames_.add(frame); }
  void input_done_at(Cycles at) override;
  void progress(Cycles now) override { progress_.update(now); }

  const Settings& settings_;
  RunOptions options_;
  sim::Boot boot_;
  Warn warn_;
  sim::Platform platform_;
  std::optional<Toolbox> toolbox_;
  Semihosting semihosting_;
  Progress progress_;
  MarkLog marks_;
  FrameLog frames_;
};

}  // namespace rvdla::tools

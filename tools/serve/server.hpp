#pragma once

#include <chrono>

#include "tools/host/simulation.hpp"
#include "tools/serve/actions.hpp"
#include "tools/serve/channel.hpp"

namespace rvdla::tools {

// Lets a client drive one simulation; docs/testing.md has the protocol. Requests are served while
// the core is paused between two instructions, and simulated time passes only during a `run`.
class Server : private RunObserver {
 public:
  Server(Channel& channel, Simulation& simulation, const Settings& settings,
         const ElfFile& firmware);

  // Until the firmware ends, or the client finishes or leaves.
  RunRecord run();
  // After that: tells the client of the ending, and lets it look at what is left.
  void serve_after(const RunRecord& record);

 private:
  // What ends a `run`, whichever comes first.
  struct Goal {
    Cycles cycle = kNever;
    std::optional<std::string> text;  // The console ends with it. If empty, it has a new letter.
    std::optional<int> breakpoint;
    std::optional<std::string> mark;
    std::uint32_t pins = 0;  // One of them changes.
  };

  void console(char letter) override;
  void marked(const std::string& name) override;
  void pins_changed(std::uint32_t high, Cycles at) override;
  void progress() override;

  void at_pause();
  void serve();
  bool serve(const Request& request);
  void start_run(const Request& request);
  void reach_goal();
  void reply(boost::json::object fields);

  Channel& channel_;
  Simulation& simulation_;
  sim::Platform& platform_;
  const Settings& settings_;
  const ElfFile& firmware_;
  Actions actions_;

  std::optional<Goal> goal_;
  bool goal_reached_ = false;
  const RunRecord* ended_ = nullptr;
  bool finishing_ = false;  // The client has asked for that, and awaits the answer.
  bool client_done_ = false;

  std::string console_;  // The end of what the client has had, and then what is new.
  std::size_t console_sent_ = 0;
  std::uint32_t high_pins_ = 0;
  std::uint32_t watched_pins_ = 0;
  boost::json::array edges_;
  std::chrono::steady_clock::time_point next_look_for_client_;
};

}  // namespace rvdla::tools

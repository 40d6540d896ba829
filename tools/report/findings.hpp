#pragma once

// What a run's figures mean, in sentences. Every kind of report takes them from here.

#include "tools/report/run_view.hpp"

namespace rvdla::tools {

// What should make a reader doubt the run: its failure, its saturations and its warnings.
std::vector<std::string> find_warnings(const RunView& run);

struct Bottleneck {
  std::string cause;
  std::string remedy;  // A rule of thumb.
  std::string layer;   // The one that the cause names, if any.
};

// That of the whole system if it is not the network, and then that of the network.
std::vector<Bottleneck> find_bottlenecks(const RunView& run);

// Each change that --advise simulated and found to gain, and the option that makes it.
struct ConfirmedChange {
  std::string text;
  std::string option;
};
std::vector<ConfirmedChange> confirmed_changes(const RunView& run);

}  // namespace rvdla::tools

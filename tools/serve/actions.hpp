#pragma once

#include "tools/formats/elf.hpp"
#include "tools/serve/request.hpp"
#include "tools/settings/settings.hpp"

namespace rvdla::tools {

// The requests that take no simulated time: looking at the system, and giving it inputs and faults.
class Actions {
 public:
  Actions(sim::Platform& platform, const sim::PlatformConfig& config, const ElfFile& firmware)
      : platform_(platform), config_(config), firmware_(firmware) {}

  // Once the run has ended, the system can only be looked at.
  boost::json::object perform(const Request& request, bool has_ended);

 private:
  using Reply = boost::json::object;

  Reply find_symbol(const Request& request);
  Reply read_registers(const Request& request);
  Reply read(const Request& request);
  Reply write(const Request& request);
  Reply send(const Request& request);
  Reply drive(const Request& request);
  Reply show(const Request& request);
  Reply play(const Request& request);
  Reply reset(const Request& request);
  Reply inject_bus_errors(const Request& request);
  Reply hang_accelerator(const Request& request);
  Reply disconnect_camera(const Request& request);

  Cycles now() const { return platform_.hart().counters.cycles; }
  void require_accelerator_model(const Request& request) const;

  sim::Platform& platform_;
  const sim::PlatformConfig& config_;
  const ElfFile& firmware_;
};

}  // namespace rvdla::tools

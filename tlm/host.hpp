#pragma once

// What passes between a simulation and the program that runs it.

#include <cstdint>
#include <optional>

#include "models/core/hart.hpp"
#include "models/core/translator_statistics.hpp"
#include "spec/camera.h"
#include "spec/units.hpp"

namespace rvdla::sim {

struct Boot {
  Address entry = 0;
  std::optional<Address> tohost;
  Cycles max_cycles = kNever;
  std::optional<Address> fromhost = std::nullopt;
  unsigned tohost_bytes = 8;  // Or 4, in a program that declares it so. Of fromhost too.
};

enum class Ending : std::uint8_t {
  Exit,      // `code` is the firmware's exit code.
  Fault,     // See the hart's fault.
  Deadlock,  // No event is left. The core is asleep, or waits for a device at `code` if not 0.
  CycleLimit,
  Reset,        // Firmware asked the finisher for one.
  HtifRequest,  // One that is not served. `code` is its low word.
};

// For the estimate of energy.
struct Traffic {
  Bytes ram_bytes = 0;       // Of the DMA masters alone, in RAM and the engines' own memories.
  Bytes external_bytes = 0;  // Of the core too.
};

struct Outcome {
  Ending ending = Ending::Exit;
  std::uint32_t code = 0;
  core::Hart hart;
  core::TranslatorStatistics translator;
  std::uint64_t tohost = 0;  // The last request there.
};

struct HostReply {
  std::uint32_t result = 0;
  std::optional<std::uint32_t> exit_code;
};

class Host {
 public:
  virtual ~Host() = default;

  virtual void console(char letter) = 0;
  virtual HostReply host_call(std::uint32_t operation, std::uint32_t argument, Cycles at) = 0;
  // These return false if there is no name at the address. A layer at address 0 is none.
  virtual bool mark_phase(Address name, Cycles at) = 0;
  virtual bool mark_layer(std::size_t engine, Address name, Cycles at) = 0;
  virtual void saturated(std::uint32_t count) = 0;
  virtual void frame_captured(const rvdla_frame& frame) = 0;
  // Firmware has the result for an input. Override the first of these to learn the cycle.
  virtual void input_done_at(Cycles /*at*/) { input_done(); }
  virtual void input_done() {}
  // Called often while the simulation runs.
  virtual void progress(Cycles now) = 0;
};

}  // namespace rvdla::sim

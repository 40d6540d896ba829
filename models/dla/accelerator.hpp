#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <variant>

#include "models/dla/command_event.hpp"
#include "models/dla/scratchpads.hpp"
#include "models/dla/timing/equations.hpp"
#include "models/memory/master.hpp"
#include "models/memory/strided_walk.hpp"
#include "models/memory/timing/port_timing.hpp"
#include "spec/registers.h"

namespace rvdla::dla {

struct CommandList {
  Address address = 0;
  std::uint32_t length = 0;
  std::array<Address, RVDLA_DLA_REGION_COUNT> regions{};
};

// The sequencer, and the engine that it drives. The sequencer owns the one bus port: it fetches a
// command, then either carries out a move or hands a computation to the engine and goes on.
//
// A computation takes effect when it ends. A move that should have waited for it therefore sees, or
// causes, wrong data, as it would in hardware.
class Accelerator final : public memory::Master {
 public:
  Accelerator(const rvdla_dla_build& build, const Clocks& clocks, const memory::BusShape& bus,
              memory::MasterPort& port, memory::OnFinish finish);

  void start(const CommandList& list, Cycles at);
  // Drops its list, with no word to anyone.
  void abort();
  // Becomes another accelerator, as it is after reset. It must be idle.
  void rebuild(const rvdla_dla_build& build);

  const rvdla_dla_build& build() const { return build_; }
  const rvdla_dla_counters& counters() const { return counters_; }
  std::uint32_t error_cause() const { return error_cause_; }
  std::uint32_t error_index() const { return error_cause_ != 0 ? index_ : 0; }

  std::optional<memory::Request> request() const override;
  memory::RemainingTransfer outlook() const override;
  void look_ahead(memory::LaterTransfers& later) const override;
  void grant(std::uint32_t bytes, Cycles start, Cycles done) override;
  void refuse(Cycles done) override;

  // Told of a computation as it starts, and of a move as it ends.
  std::function<void(const CommandEvent&)> on_command;

 private:
  template <typename Command>
  Command command() const {
    return load<Command>(fetched_.data(), 0);
  }

  bool is_fetching() const { return local_ == fetched_.data(); }
  memory::StridedWalk memory_side_of(const rvdla_dla_move& move) const;
  bool is_valid(const std::uint8_t* command) const;
  void report(Cycles start, Cycles end) const;
  void fetch();
  void dispatch();
  void start_move(const rvdla_dla_move& move);
  template <typename Command>
  void start_computation(const Command& computation);
  void complete_computation();
  void stop(std::uint32_t cause);

  rvdla_dla_build build_;
  const Clocks clocks_;
  const memory::BusShape bus_;
  memory::MasterPort& port_;
  memory::OnFinish finish_;
  std::unique_ptr<Scratchpads> pads_;
  rvdla_dla_counters counters_{};

  CommandList list_;
  Cycles started_ = 0;
  std::uint32_t index_ = 0;
  std::uint32_t error_cause_ = 0;
  std::array<std::uint8_t, RVDLA_DLA_COMMAND_BYTES> fetched_{};

  // The transfer in progress: a fetch into fetched_, or a move.
  memory::StridedWalk memory_side_;
  memory::StridedWalk local_side_;
  std::uint8_t* local_ = nullptr;
  std::uint64_t* traffic_ = nullptr;  // Its counter, for a move.
  bool storing_ = false;
  Cycles move_started_ = 0;
  Cycles ready_ = 0;

  std::variant<std::monostate, rvdla_dla_convolve, rvdla_dla_pool, rvdla_dla_normalise,
               rvdla_dla_add>
      computation_;
  Cycles engine_free_ = 0;
};

}  // namespace rvdla::dla

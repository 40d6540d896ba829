#pragma once

#include <deque>

#include "models/core/context.hpp"
#include "tlm/plugin_config.hpp"

namespace rvdla::sim {

// One instruction, as RVFI shows it.
struct Retirement {
  Cycles cycle;
  Address pc;
  bool trapped;
  bool starts_handler;
  std::uint32_t rs1_value;
  std::uint32_t rs2_value;
  unsigned rd;
  std::uint32_t rd_value;
  std::uint32_t interrupts;  // The lines, as in mip.
};

// A load or store that the core has made. Its data are in their lanes of the word.
struct DataAccess {
  bool write;
  Address word;
  unsigned strobes;
  std::uint32_t data;
  bool ok;
  Cycles wait;
};

// Repeats each of an RTL core's instructions on the model. The model has no memory of its own: its
// loads get what the core's got, and its stores are compared. It takes over what the ISA leaves to
// an implementation: the values of CSRs and of unwritten registers, when an interrupt comes, and
// where a handler starts.
class LockstepChecker final : private core::Bus {
 public:
  LockstepChecker(std::string plugin, bool checks_cycles, const core::Config& config,
                  core::Bus& system, const core::DirectMemory& ram, Address entry);

  void note(const DataAccess& access) { accesses_.push_back(access); }
  void written(Address address, Bytes bytes);
  // Ends the run if the model disagrees.
  void check(const Retirement& retired);
  std::uint64_t checked() const { return checked_; }

 private:
  void follow_to(const Retirement& retired);
  void go_on_at(Address pc);
  void adopt_unwritten(unsigned reg, std::uint32_t value);
  bool step(const Retirement& retired);
  void compare_result(const Retirement& retired);
  void compare_cycles(const Retirement& retired);
  [[noreturn]] void differ(std::string_view how) const;
  DataAccess take_access(bool write, Address address);

  core::BusReply read(Address address, unsigned bytes, Cycles at) override;
  core::BusReply write(Address address, unsigned bytes, std::uint32_t data, Cycles at) override;
  core::BusReply fetch(Address address, std::uint8_t* data, unsigned bytes, Cycles at) override;
  std::optional<std::uint16_t> peek(Address address) override { return system_.peek(address); }
  void synchronise(Cycles /*at*/) override {}
  std::uint64_t timer(Cycles /*at*/) override { return 0; }
  std::uint32_t host_call(std::uint32_t operation, std::uint32_t argument, Cycles at) override;
  std::optional<core::CustomResult> custom(const core::CustomCall& call) override {
    return system_.custom(call);
  }

  // The last instruction of one cycle, at whose end the two were in step.
  struct Checkpoint {
    Cycles core;
    Cycles model;
    std::uint64_t number;
  };

  std::string plugin_;
  bool checks_cycles_;
  core::Bus& system_;
  core::Context model_;
  std::deque<DataAccess> accesses_;
  std::uint64_t checked_ = 0;
  std::uint32_t written_registers_ = 1;
  bool has_trapped_ = false;  // The last instruction did.
  std::optional<Checkpoint> checkpoint_;
  unsigned jumps_until_in_step_ = 0;
  // The instruction that is being checked, or was last.
  Cycles cycle_ = 0;
  Address pc_ = 0;
  core::Instruction instruction_{};
  // The first since the checkpoint.
  core::Instruction first_instruction_{};
  Address first_pc_ = 0;
};

}  // namespace rvdla::sim

#pragma once

#include <tlm_utils/simple_target_socket.h>

#include <deque>
#include <functional>
#include <vector>

#include "tlm/clock.hpp"

namespace rvdla::sim {

// One access to a register.
struct Access {
  Cycles at;
  unsigned index;  // Within an array of registers.
  // A reader lowers this if its value will change with time alone, and zeroes it if the read has a
  // side effect. See StableRead.
  Cycles stable_until = kNever;
  bool refused = false;  // A handler sets this to answer with a bus error.
  bool peeking = false;  // A debugger is reading, so the reader must change nothing.
};

class Register {
 public:
  using Reader = std::function<std::uint32_t(Access&)>;
  using Writer = std::function<void(Access&, std::uint32_t)>;

  Register(Address offset, unsigned count) : offset_(offset), count_(count) {}

  Register& reads(Reader reader);
  Register& writes(Writer writer);
  // Plain storage, of one word or as many as the register's count. A restart gives them back the
  // values that they have now.
  Register& holds(std::uint32_t* words, std::uint32_t mask = ~0U);

 private:
  friend class RegisterDevice;

  Address offset_;
  unsigned count_;
  Reader reader_;
  Writer writer_;
  std::uint32_t* held_ = nullptr;
  std::vector<std::uint32_t> reset_values_;
};

// An interrupt output, whose level follows from the device's state.
class InterruptLine : public sc_core::sc_module {
 public:
  SC_HAS_PROCESS(InterruptLine);
  InterruptLine(const sc_core::sc_module_name& name, const Clock& clock);

  void set(bool level, Cycles at);

  sc_core::sc_out<bool> out{"out"};

 private:
  void drive() { out.write(level_); }

  Clock clock_;
  bool level_ = false;
  sc_core::sc_event changed_;
};

// A device that is a set of registers. Anything but an aligned access of the registers' width, to a
// register that allows it, is a bus error.
class RegisterDevice : public sc_core::sc_module {
 public:
  tlm_utils::simple_target_socket<RegisterDevice> socket{"socket"};

  // The system has been reset, and starts again.
  void restart(Cycles at);

 protected:
  enum class Width : std::uint8_t { Byte = 1, Word = 4 };

  RegisterDevice(const sc_core::sc_module_name& name, const Clock& clock,
                 Width width = Width::Word);

  // Where registers overlap, the one added first answers.
  Register& add(Address offset, unsigned count = 1);
  // Called after each access that may have changed the device's state.
  virtual void update(Cycles /*at*/) {}
  // Resets the state that is not in plain storage.
  virtual void on_restart(Cycles /*at*/) {}

  const Clock& clock() const { return clock_; }

  bool answering = true;  // If not, every access is a bus error.

 private:
  void transport(tlm::tlm_generic_payload& payload, sc_core::sc_time& delay);
  unsigned peek(tlm::tlm_generic_payload& payload);
  void serve(tlm::tlm_generic_payload& payload, Cycles at, bool peeking);

  Clock clock_;
  unsigned width_log2_;
  std::deque<Register> registers_;
};

}  // namespace rvdla::sim

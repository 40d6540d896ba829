#pragma once

#include <cstdint>

namespace rvdla::camera {

// The slave side of SCCB, driven by the levels of its two wires. A write is the address, a register
// and a value. A read is a write of the register alone, and then the address and one value. Unlike
// I2C, nothing increments, so further bytes are ignored, and there is no repeated start: after one,
// the slave is deaf until the stop.
class SccbSlave {
 public:
  class Registers {
   public:
    virtual ~Registers() = default;
    virtual bool is_listening() const = 0;
    virtual std::uint8_t read_register(std::uint8_t index) = 0;
    virtual void write_register(std::uint8_t index, std::uint8_t value) = 0;
  };

  SccbSlave(std::uint8_t write_address, Registers& registers)
      : write_address_(write_address), registers_(registers) {}

  // The levels that the master leaves on the wires.
  void set_wires(bool clock, bool data);
  bool pulls_data_low() const { return pulls_low_; }

 private:
  enum class Phase : std::uint8_t { Idle, Address, Index, Write, Read };

  void clock_fell();
  // Returns the phase after this one.
  Phase take_byte();

  std::uint8_t write_address_;
  Registers& registers_;
  bool clock_ = true;
  bool data_ = true;
  bool pulls_low_ = false;
  bool stopped_ = true;
  Phase phase_ = Phase::Idle;
  Phase next_phase_ = Phase::Idle;
  unsigned bits_ = 0;  // Clock pulses so far in this phase, of 9.
  std::uint8_t shift_ = 0;
  std::uint8_t index_ = 0;
};

}  // namespace rvdla::camera

#include "models/camera/sccb.hpp"

namespace rvdla::camera {

void SccbSlave::set_wires(bool clock, bool data) {
  const bool stays_high = clock && clock_;
  const bool rises = clock && !clock_;
  const bool falls = !clock && clock_;
  if (stays_high && data != data_ && !pulls_low_) {
    // With the clock high, falling data is a start and rising data a stop.
    const bool starts = !data && stopped_ && registers_.is_listening();
    phase_ = starts ? Phase::Address : Phase::Idle;
    stopped_ = data;
    bits_ = 0;
  } else if (phase_ != Phase::Idle && rises) {
    if (bits_ < 8 && phase_ != Phase::Read) shift_ = (shift_ << 1) | unsigned{data};
    ++bits_;
  } else if (phase_ != Phase::Idle && falls) {
    clock_fell();
  }
  clock_ = clock;
  data_ = data;
}

void SccbSlave::clock_fell() {
  pulls_low_ = false;
  if (bits_ == 8) {
    next_phase_ = take_byte();
    const bool for_another = phase_ == Phase::Address && next_phase_ == Phase::Idle;
    pulls_low_ = phase_ != Phase::Read && !for_another;
    return;
  }
  if (bits_ == 9) {
    phase_ = next_phase_;
    bits_ = 0;
    if (phase_ == Phase::Read) shift_ = registers_.read_register(index_);
  }
  if (phase_ == Phase::Read) pulls_low_ = ((shift_ << bits_) & 0x80) == 0;
}

SccbSlave::Phase SccbSlave::take_byte() {
  switch (phase_) {
    case Phase::Address:
      if ((shift_ & ~1) != write_address_) return Phase::Idle;
      return (shift_ & 1) != 0 ? Phase::Read : Phase::Index;
    case Phase::Index: index_ = shift_; return Phase::Write;
    case Phase::Write: registers_.write_register(index_, shift_); return Phase::Idle;
    default: return Phase::Idle;
  }
}

}  // namespace rvdla::camera

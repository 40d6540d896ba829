#pragma once

#include <deque>
#include <functional>
#include <optional>
#include <vector>

#include "models/memory/timing/port_timing.hpp"
#include "tlm/master_socket.hpp"
#include "tlm/register_device.hpp"

namespace rvdla::sim {

// An I2S receiver with DMA. Samples are numbered by its clock, from power-on. They gather in one of
// two buffers, which is written to memory as soon as it is full, while the other fills.
//
// Samples are lost in two ways. If firmware has not released a block of the ring by the time that
// its first sample comes, a whole block of them is dropped. And if memory is so slow that both
// buffers are still full, a buffer of them is.
class Microphone : public RegisterDevice, public MasterSocket, private memory::Master {
 public:
  SC_HAS_PROCESS(Microphone);
  Microphone(const sc_core::sc_module_name& name, const Clock& clock, const memory::BusShape& bus,
             Hertz rate_hz);

  // They follow what is still playing. Nothing plays until the receiver is first started, and from
  // then on the sound goes by whether or not it runs.
  void play(const std::vector<std::int16_t>& samples, Cycles at);
  std::uint64_t lost_in_all() const { return lost_in_all_; }
  memory::Master& master() { return *this; }

  InterruptLine interrupt;
  // Called before and after its requests change.
  std::function<void(Cycles)> reschedule;

 private:
  struct Buffer {
    Address address;
    std::vector<std::uint8_t> bytes;  // Those that are still to be written.
    Cycles ready_at;
    std::optional<std::uint64_t> ends_block;  // With the number of the sample after its last.
  };

  struct Ring {
    Address address = 0;
    std::uint32_t block_samples = 0;
    std::uint32_t blocks = 0;
  };

  std::optional<memory::Request> request() const override;
  memory::RemainingTransfer outlook() const override;
  void grant(std::uint32_t bytes, Cycles start, Cycles done) override;
  void refuse(Cycles done) override;

  void write_mode(std::uint32_t mode, Cycles at);
  bool release_until(std::uint32_t count);
  void start(Cycles at);
  void stop();
  std::uint32_t status() const;
  Cycles start_of(std::uint64_t sample) const;
  std::uint64_t first_sample_after(Cycles at) const;
  std::int16_t level_of(std::uint64_t sample) const;

  void at_buffer_start();
  void fill_buffer(std::uint32_t samples);
  void lose(std::uint32_t samples);
  void at_block_end();
  void at_failure();
  void update(Cycles at) override;
  void on_restart(Cycles at) override;

  memory::BusShape bus_;
  Hertz rate_hz_;
  std::vector<std::int16_t> sound_;
  std::optional<std::uint64_t> sound_start_;

  Ring registers_;
  Ring ring_;
  std::uint32_t mode_ = 0;
  bool failed_ = false;
  std::uint32_t filled_ = 0;
  std::uint32_t released_ = 0;
  std::uint32_t lost_ = 0;
  std::uint64_t lost_in_all_ = 0;

  std::uint64_t next_sample_ = 0;
  std::uint64_t blocks_gathered_ = 0;
  std::uint32_t samples_in_block_ = 0;
  std::deque<Buffer> buffers_;
  // Of the blocks whose last write has been granted, until they are released.
  std::deque<std::uint64_t> block_ends_;
  std::uint64_t released_until_ = 0;
  sc_core::sc_event buffer_starts_;
  sc_core::sc_event_queue block_written_{"block_written"};
  sc_core::sc_event fails_;
};

}  // namespace rvdla::sim

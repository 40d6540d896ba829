// A CRC-32 unit that takes a bit a cycle and interrupts when it is done, and the whole rvdla
// command with that unit on its platform.

#include "support/files.hpp"
#include "tlm/extension.hpp"
#include "tlm/register_device.hpp"
#include "tools/cli/run.hpp"

namespace {

using namespace rvdla;

class CrcUnit : public sim::RegisterDevice {
 public:
  enum Offset : Address { kData = 0, kResult = 4 };

  SC_HAS_PROCESS(CrcUnit);
  CrcUnit(const sc_core::sc_module_name& name, const sim::Clock& clock)
      : RegisterDevice(name, clock), interrupt("interrupt", clock) {
    add(kData).writes([this](sim::Access& access, std::uint32_t word) {
      access.refused = access.at < busy_until_;
      if (!access.refused) start(word, access.at);
    });
    add(kResult).reads([this](sim::Access& access) {
      access.refused = access.at < busy_until_;
      // The read has an effect, so a loop that repeats it must not be skipped.
      access.stable_until = 0;
      if (!access.refused && !access.peeking) unread_ = false;
      return ~remainder_;
    });
    SC_METHOD(at_done);
    sensitive << done_;
    dont_initialize();
  }

  sim::InterruptLine interrupt;

 private:
  static constexpr unsigned kBits = 32;
  static constexpr std::uint32_t kPolynomial = 0xedb88320;

  // The core runs ahead of SystemC's time, so a delay counts from the access's own cycle.
  void start(std::uint32_t word, Cycles at) {
    remainder_ ^= word;
    for (unsigned bit = 0; bit < kBits; ++bit)
      remainder_ = remainder_ >> 1 ^ (remainder_ & 1) * kPolynomial;
    unread_ = true;
    busy_until_ = at + kBits;
    done_.notify(clock().until(busy_until_));
  }

  void at_done() { update(clock().now()); }
  void update(Cycles at) override { interrupt.set(unread_ && at >= busy_until_, at); }

  std::uint32_t remainder_ = ~0U;
  bool unread_ = false;
  Cycles busy_until_ = 0;
  sc_core::sc_event done_;
};

}  // namespace

int main(int argc, char** argv) {
  sim::extensions().emplace_back([](sim::Board& board) {
    auto unit = std::make_shared<CrcUnit>("crc", board.clock());
    board.map(unit->socket, {RVDLA_USER_BASE, 8});
    unit->interrupt.out(board.interrupt(1));
    return unit;
  });
  set_installed_folder(RVDLA_HOME);
  return tools::run_command_line(argc, argv);
}

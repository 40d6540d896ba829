#include "tlm/devices/uart.hpp"

#include "spec/registers.h"

namespace rvdla::sim {

Uart::Uart(const sc_core::sc_module_name& name, const Clock& clock, Host& host)
    : RegisterDevice(name, clock, Width::Byte), interrupt("interrupt", clock) {
  add(RVDLA_UART_DATA)
      .reads([this](Access&) { return divisor_selected() ? divisor_[0] : 0; })
      .writes([this, &host](Access&, std::uint32_t value) {
        if (divisor_selected()) {
          divisor_[0] = value;
          return;
        }
        host.console(static_cast<char>(value));
        became_empty_ = true;
      });
  add(RVDLA_UART_IER)
      .reads([this](Access&) { return divisor_selected() ? divisor_[1] : ier_; })
      .writes([this](Access&, std::uint32_t value) {
        if (divisor_selected()) {
          divisor_[1] = value;
          return;
        }
        became_empty_ |= (value & ~ier_ & RVDLA_UART_IER_TRANSMIT) != 0;
        ier_ = value & 0x0f;
      });
  add(RVDLA_UART_IIR)
      .reads([this](Access& access) {
        const std::uint32_t fifo = fifo_enabled_ ? RVDLA_UART_IIR_FIFO : 0;
        if (!interrupting()) return fifo | RVDLA_UART_IIR_NONE;
        if (!access.peeking) {
          became_empty_ = false;
          access.stable_until = 0;
        }
        return fifo | RVDLA_UART_IIR_TRANSMIT;
      })
      .writes([this](Access&, std::uint32_t value) { fifo_enabled_ = (value & 1) != 0; });
  add(RVDLA_UART_LCR).holds(&lcr_);
  add(RVDLA_UART_MCR).holds(&mcr_, 0x1f);
  add(RVDLA_UART_SCRATCH).holds(&scratch_);

  const auto ignore = [](Access&, std::uint32_t) {};
  add(RVDLA_UART_LSR).writes(ignore).reads([](Access&) {
    return RVDLA_UART_LSR_HOLDING_EMPTY | RVDLA_UART_LSR_IDLE;
  });
  add(RVDLA_UART_MSR).writes(ignore).reads([](Access&) {
    return RVDLA_UART_MSR_CTS | RVDLA_UART_MSR_DSR | RVDLA_UART_MSR_DCD;
  });
}

bool Uart::divisor_selected() const { return (lcr_ & RVDLA_UART_LCR_DLAB) != 0; }

bool Uart::interrupting() const { return became_empty_ && (ier_ & RVDLA_UART_IER_TRANSMIT) != 0; }

}  // namespace rvdla::sim

// The rvdla command with targets that take 100 ns in each of the ways that TLM-2.0 allows. Target n
// is n * 0x1000 above the users' base; tests/system/test_users_targets.py names them.

#include <tlm_utils/peq_with_get.h>
#include <tlm_utils/simple_target_socket.h>

#include <cstring>

#include "support/files.hpp"
#include "tlm/extension.hpp"
#include "tlm/register_device.hpp"
#include "tools/cli/run.hpp"

namespace {

using namespace rvdla;
using sc_core::SC_NS;
using sc_core::sc_time;

enum class Style : std::uint8_t {
  Annotates,
  Waits,
  ConsumesDelay,
  WaitsAndAnnotates,
  WaitsOnEvent,
  CompletesEarly,
  RespondsLater,
  Hangs,
  HangsBesideClock,
  Stops,
};

// A word at offset 0. A write of N to offset 4 interrupts N ns after it begins, and 0 ends that.
class Target : public sc_core::sc_module {
 public:
  SC_HAS_PROCESS(Target);
  Target(const sc_core::sc_module_name& name, Style style) : sc_module(name), style_(style) {
    if (style == Style::CompletesEarly || style == Style::RespondsLater) {
      socket.register_nb_transport_fw(this, &Target::begin_request);
    } else {
      socket.register_b_transport(this, &Target::transport);
    }
    SC_THREAD(respond);
    SC_THREAD(tick);
    SC_METHOD(drive);
    sensitive << level_changes_;
  }

  tlm_utils::simple_target_socket<Target> socket{"socket"};
  sc_core::sc_signal<bool>* interrupt = nullptr;

 private:
  static sc_time latency() { return {100, SC_NS}; }

  void serve(tlm::tlm_generic_payload& payload, const sc_time& delay) {
    if (payload.is_read()) std::memcpy(payload.get_data_ptr(), &word_, payload.get_data_length());
    if (payload.is_write()) std::memcpy(&word_, payload.get_data_ptr(), payload.get_data_length());
    if (payload.is_write() && payload.get_address() == 4) {
      level_ = word_ != 0;
      level_changes_.notify(delay + sc_time(word_, SC_NS));
    }
    payload.set_response_status(tlm::TLM_OK_RESPONSE);
  }

  void transport(tlm::tlm_generic_payload& payload, sc_time& delay) {
    serve(payload, delay);
    switch (style_) {
      case Style::Annotates: delay += latency(); break;
      case Style::Waits: wait(latency()); break;
      case Style::ConsumesDelay:
        wait(delay + latency());
        delay = sc_core::SC_ZERO_TIME;
        break;
      case Style::WaitsAndAnnotates:
        wait(0.35 * latency());
        delay += 0.65 * latency();
        break;
      case Style::WaitsOnEvent:
        done_.notify(latency());
        wait(done_);
        break;
      case Style::HangsBesideClock:
        clock_starts_.notify();
        wait(done_);
        break;
      case Style::Stops:
        sc_core::sc_stop();
        wait(done_);
        break;
      default: wait(done_);
    }
  }

  tlm::tlm_sync_enum begin_request(tlm::tlm_generic_payload& payload, tlm::tlm_phase& phase,
                                   sc_time& delay) {
    if (phase != tlm::BEGIN_REQ) return tlm::TLM_COMPLETED;
    serve(payload, delay);
    if (style_ == Style::CompletesEarly) {
      delay += latency();
      return tlm::TLM_COMPLETED;
    }
    responses_.notify(payload, delay + latency());
    phase = tlm::END_REQ;
    return tlm::TLM_UPDATED;
  }

  void respond() {
    for (;;) {
      wait(responses_.get_event());
      tlm::tlm_phase phase = tlm::BEGIN_RESP;
      sc_time delay;
      socket->nb_transport_bw(*responses_.get_next_transaction(), phase, delay);
    }
  }

  void tick() {
    wait(clock_starts_);
    for (;;) wait(latency());
  }

  void drive() {
    if (interrupt != nullptr) interrupt->write(level_);
  }

  Style style_;
  std::uint32_t word_ = 0;
  bool level_ = false;
  sc_core::sc_event level_changes_;
  sc_core::sc_event done_;
  sc_core::sc_event clock_starts_;
  tlm_utils::peq_with_get<tlm::tlm_generic_payload> responses_{"responses"};
};

// The same word, in a RegisterDevice whose handlers wait. It interrupts while the word is 1.
class WaitingRegister : public sim::RegisterDevice {
 public:
  WaitingRegister(const sc_core::sc_module_name& name, const sim::Clock& clock)
      : RegisterDevice(name, clock), interrupt("interrupt", clock) {
    add(0)
        .reads([this](sim::Access&) {
          wait(100, SC_NS);
          return word_;
        })
        .writes([this](sim::Access&, std::uint32_t word) {
          wait(100, SC_NS);
          word_ = word;
        });
  }

  sim::InterruptLine interrupt;

 private:
  void update(Cycles at) override { interrupt.set(word_ == 1, at); }

  std::uint32_t word_ = 0;
};

}  // namespace

int main(int argc, char** argv) {
  constexpr unsigned kTargets = static_cast<unsigned>(Style::Stops) + 1;
  for (unsigned index = 0; index < kTargets; ++index) {
    sim::extensions().emplace_back([index](sim::Board& board) {
      const auto style = static_cast<Style>(index);
      auto target = std::make_shared<Target>(sc_core::sc_gen_unique_name("target"), style);
      board.map(target->socket, {RVDLA_USER_BASE + 0x1000 * index, 8});
      if (style < Style::Hangs) target->interrupt = &board.interrupt(index + 1);
      return target;
    });
  }
  sim::extensions().emplace_back([](sim::Board& board) {
    auto device = std::make_shared<WaitingRegister>("register", board.clock());
    board.map(device->socket, {RVDLA_USER_BASE + 0x1000 * kTargets, 4});
    device->interrupt.out(board.interrupt(RVDLA_USER_LAST_INTERRUPT));
    return device;
  });
  set_installed_folder(RVDLA_HOME);
  return tools::run_command_line(argc, argv);
}

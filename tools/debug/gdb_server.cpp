#include "tools/debug/gdb_server.hpp"

#include <fmt/format.h>

#include "support/bytes.hpp"
#include "tools/record/ending.hpp"

namespace rvdla::tools {
namespace {

constexpr Cycles kPollCycles = 200'000;
constexpr const char* kTrap = "T05";
constexpr const char* kInterrupt = "T02";
constexpr std::size_t kSp = 2;

const char* signal_for(core::Cause cause) {
  if (cause == core::Cause::Breakpoint) return kTrap;
  if (cause == core::Cause::IllegalInstruction) return "T04";  // SIGILL
  return "T0b";                                                // SIGSEGV
}

// These packets are c[ADDRESS] and s[ADDRESS], or the same with a signal: CSIGNAL[;ADDRESS].
std::string_view resume_address(std::string_view packet) {
  const bool has_signal = std::isupper(packet[0]) != 0;
  if (!has_signal) return packet.substr(1);
  const std::size_t separator = packet.find(';');
  if (separator == std::string_view::npos) return {};
  return packet.substr(separator + 1);
}

}  // namespace

GdbServer::GdbServer(const GdbAddress& address, sim::Platform& platform, StepDecoder& decoder)
    : connection_(address), target_(platform), platform_(platform), decoder_(decoder) {}

Cycles GdbServer::next_look(const core::Hart& /*hart*/) {
  const bool watching = !breakpoints_.empty() || !watchpoints_.empty();
  const bool needs_steps = !started_ || stepping_ || pending_ || watching;
  return needs_steps ? 0 : kNever;
}

std::optional<std::string> GdbServer::watch_hit(Address address, Bytes bytes, bool reads,
                                                bool writes) const {
  for (const auto& [first, kind, size] : watchpoints_) {
    if (address >= Bytes{first} + size || first >= address + bytes) continue;
    const Address hit = std::max(address, first);
    if (kind == kWrite && writes) return fmt::format("{}watch:{:x};", kTrap, hit);
    if (kind == kRead && reads) return fmt::format("{}rwatch:{:x};", kTrap, hit);
    if (kind == kAccess) return fmt::format("{}awatch:{:x};", kTrap, hit);
  }
  return std::nullopt;
}

void GdbServer::written(Address address, Bytes bytes) {
  if (!serving_ && !pending_) pending_ = watch_hit(address, bytes, false, true);
}

// On RISC-V, GDB expects a watchpoint to stop the core before the access, and steps over that
// itself.
void GdbServer::before_step(const core::Hart& hart) {
  if (!started_) {
    started_ = true;
    fmt::print(stderr, "rvdla: waiting for GDB on {}\n", connection_.address());
    stop(kTrap, false);
  }
  if (!watchpoints_.empty()) platform_.synchronise();
  if (interrupted_ == std::pair(hart.pc, hart.x[kSp])) {
    interrupted_.reset();
    resumed_ = true;
  }
  step_ = decoder_.next(hart);
  if (!pending_ && !resumed_ && !step_.is_interrupt && breakpoints_.count(hart.pc) != 0)
    pending_ = kTrap;
  if (!pending_ && step_.bytes != 0)
    pending_ = watch_hit(step_.address, step_.bytes, step_.reads, step_.writes);
  if (pending_) {
    stop(*pending_);
    step_ = decoder_.next(hart);
  }
  if (stepping_ && step_.is_interrupt && !interrupted_) interrupted_ = {hart.pc, hart.x[kSp]};
  resumed_ = false;
}

void GdbServer::after_step(const core::Hart& hart) {
  if (stepping_ && !interrupted_ && !pending_) pending_ = kTrap;
  poll_client(hart, false);
}

void GdbServer::slept(const core::Hart& hart) {
  // After a watchpoint, GDB takes a step before it looks. Asleep, that one is over at once.
  while (pending_) {
    const bool watched = pending_->size() > 3;
    stop(*pending_);
    if (watched && stepping_) pending_ = kTrap;
  }
  poll_client(hart, false);
}

void GdbServer::poll_client(const core::Hart& hart, bool wait) {
  if (!wait && hart.counters.cycles < next_poll_) return;
  next_poll_ = hart.counters.cycles + kPollCycles;
  switch (connection_.poll(wait)) {
    case GdbConnection::News::Interrupt: return stop(kInterrupt);
    case GdbConnection::News::Arrived: return stop(kTrap, false);
    case GdbConnection::News::Left: return forget_client();
    case GdbConnection::News::None: break;
  }
}

bool GdbServer::rescue(const core::Hart& hart) {
  if (!connection_.has_client() && (detached_ || hart.fault)) return false;
  if (hart.fault) {
    stop(signal_for(hart.fault->trap.cause));
    return !hart.fault;
  }
  if (pending_) {
    slept(hart);
  } else {
    poll_client(hart, true);
  }
  return true;
}

void GdbServer::forget_client() {
  breakpoints_.clear();
  watchpoints_.clear();
  stepping_ = false;
}

void GdbServer::stop(std::string reason, bool tell) {
  reason_ = std::move(reason);
  detached_ = false;
  pending_.reset();
  interrupted_.reset();
  platform_.synchronise();
  std::fflush(stdout);
  if (tell) connection_.send(reason_);
  serving_ = true;
  while (serving_) {
    const std::optional<std::string> packet = connection_.receive();
    if (!packet) {
      forget_client();
      continue;
    }
    try {
      serving_ = serve(*packet);
    } catch (const std::invalid_argument&) {
      connection_.send("E02");
    }
  }
  pending_.reset();
  resumed_ = true;
}

// Returns false if the core is to go on.
bool GdbServer::serve(std::string_view packet) {
  const char command = packet.empty() ? '\0' : packet[0];
  if (command == 'k' || starts_with(packet, "vKill")) {
    connection_.send("OK");
    throw RunError("GDB killed the run");
  }
  if (command == 'c' || command == 's' || command == 'C' || command == 'S') {
    const std::string_view address = resume_address(packet);
    if (!address.empty()) target_.jump(PacketReader(address).number());
    stepping_ = command == 's' || command == 'S';
    return false;
  }
  if (command == 'D') {
    connection_.send("OK");
    connection_.hang_up();
    detached_ = true;
    forget_client();
    return false;
  }
  if (command == 'Z' || command == 'z') {
    change_point(packet);
  } else if (command == '?') {
    connection_.send(reason_);
  } else {
    connection_.send(target_.answer(packet));
  }
  return true;
}

// Z sets a breakpoint or a watchpoint, and z clears one.
void GdbServer::change_point(std::string_view packet) {
  PacketReader fields(packet.substr(1));
  const std::uint32_t kind = fields.number(',');
  const Address address = fields.number(',');
  const Point point{address, kind, fields.number()};
  if (kind > kAccess) return connection_.send("");  // This says that it is not supported.
  const bool is_breakpoint = kind == kSoftware || kind == kHardware;
  const bool sets = packet[0] == 'Z';
  if (is_breakpoint) {
    breakpoints_.erase(address);
    if (sets) breakpoints_.insert(address);
  } else {
    watchpoints_.erase(point);
    if (sets) watchpoints_.insert(point);
  }
  connection_.send("OK");
}

void GdbServer::finish(const sim::Outcome& outcome) {
  if (outcome.ending == sim::Ending::Exit) {
    connection_.send(fmt::format("W{:02x}", outcome.code & 0xff));
  } else {
    connection_.send("X06");  // Ended by SIGABRT.
  }
}

}  // namespace rvdla::tools

#include "tlm/devices/htif.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

namespace rvdla::sim {
namespace {

// A request is a device in bits 63:56, a command in bits 55:48, and a payload.
constexpr unsigned kPayloadBits = 48;
constexpr std::uint64_t kPayloadMask = (std::uint64_t{1} << kPayloadBits) - 1;
constexpr std::uint64_t kSystem = 0x0000;
constexpr std::uint64_t kConsoleRead = 0x0100;
constexpr std::uint64_t kConsoleWrite = 0x0101;
constexpr std::uint64_t kNegativeExit = 0xffff;  // An int that was extended to 64 bits.
constexpr std::uint64_t kLetterIsValid = 0x100;

// The numbers of Linux's system calls, which the proxy kernel uses.
constexpr std::uint64_t kWriteCall = 64;
constexpr std::uint64_t kExitCall = 93;
constexpr std::uint32_t kSemihostingReadLetter = 0x07;

// How long the other word of a request may take to come.
constexpr unsigned kMaxInstructionsBetweenWords = 1000;

}  // namespace

Htif::Htif(const Boot& boot, Target target, Host& host)
    : tohost_(boot.tohost.value()),
      tohost_bytes_(boot.tohost_bytes),
      fromhost_(boot.fromhost),
      target_(std::move(target)),
      host_(host) {}

Cycles Htif::next_look(const core::Hart& /*hart*/) { return incomplete_ ? 0 : kNever; }

void Htif::stored(const core::Hart& hart, Address address, unsigned bytes) {
  const Address offset = address - tohost_;
  if (Bytes{offset} + bytes > tohost_bytes_) return;
  const std::uint8_t* place = target_.locate(address, bytes);
  if (place == nullptr) return;
  std::uint64_t data = 0;
  std::memcpy(&data, place, bytes);

  const unsigned these_bytes = ((1U << bytes) - 1) << offset;
  if (incomplete_ && (incomplete_->bytes_written & these_bytes) != 0) {
    // This store begins the next request, so the last has had all of its own.
    take_request(hart.counters.cycles);
    put(address, &data, bytes);
  }
  if (!incomplete_) {
    incomplete_ = Incomplete{};
    incomplete_->in_trap = hart.last_trap.has_value();
    incomplete_->retired = hart.counters.instructions;
    incomplete_->pc = hart.pc;
    target_.pause();
  }
  incomplete_->request |= data << 8 * offset;
  incomplete_->bytes_written |= these_bytes;
  if (incomplete_->bytes_written == (1U << tohost_bytes_) - 1) take_request(hart.counters.cycles);
}

// Takes a request as it stands once it is clear that no more of it will come.
void Htif::follow(const core::Hart& hart) {
  if (!incomplete_) return;
  if (hart.state != core::State::Running) {
    take_request(hart.counters.cycles);
    return;
  }

  const bool has_retired = hart.counters.instructions != incomplete_->retired;
  incomplete_->retired = hart.counters.instructions;
  const bool interrupted = hart.last_trap && !incomplete_->in_trap;
  if (!has_retired || interrupted) return;

  ++incomplete_->instructions;
  const bool spinning = came_round_unchanged(hart);
  if (spinning || incomplete_->instructions > kMaxInstructionsBetweenWords)
    take_request(hart.counters.cycles);
}

// Whether a jump back has led to the same place as the last, with the same registers.
bool Htif::came_round_unchanged(const core::Hart& hart) {
  Incomplete& seen = incomplete_.value();
  const bool jumped_back = hart.pc <= seen.pc;
  seen.pc = hart.pc;
  if (!jumped_back) return false;
  const bool unchanged = seen.loop_start == hart.pc &&
                         std::equal(seen.registers.begin(), seen.registers.end(), hart.x.begin());
  seen.loop_start = hart.pc;
  std::copy_n(hart.x.begin(), seen.registers.size(), seen.registers.begin());
  return unchanged;
}

void Htif::take_request(Cycles at) {
  const Incomplete taken = incomplete_.value();
  incomplete_.reset();
  // The word above a 32-bit tohost of unknown size may be any other variable.
  const bool has_low_word = (taken.bytes_written & 0x0f) != 0;
  if (taken.request == 0 || !has_low_word || ended_) return;
  const std::uint8_t zero = 0;
  for (unsigned byte = 0; byte < tohost_bytes_; ++byte) {
    if ((taken.bytes_written >> byte & 1) != 0) put(tohost_ + byte, &zero, 1);
  }
  serve(taken.request, at);
}

void Htif::serve(std::uint64_t request, Cycles at) {
  last_request_ = request;
  const std::uint64_t command = request >> kPayloadBits;
  const std::uint64_t payload = request & kPayloadMask;
  const auto low_word = static_cast<std::uint32_t>(request);
  if ((command == kSystem || command == kNegativeExit) && low_word % 2 == 1) {
    end(Ending::Exit, low_word >> 1);
  } else if (command == kConsoleWrite) {
    host_.console(static_cast<char>(payload));
    answer(request, kLetterIsValid | (payload & 0xff));
  } else if (command == kConsoleRead) {
    // At the end of the input there is no answer, as when no key is pressed.
    const std::uint32_t letter = host_.host_call(kSemihostingReadLetter, 0, at).result;
    if (letter <= 0xff) answer(request, kLetterIsValid | letter);
  } else if (command == kSystem) {
    const bool served = serve_system_call(low_word);
    if (served) {
      answer(request, 1);
    } else {
      end(Ending::HtifRequest, low_word);
    }
  } else {
    end(Ending::HtifRequest, low_word);
  }
}

// The block holds a call's number and its arguments, and the result replaces the number. This is
// how the benchmarks of riscv-tests print.
bool Htif::serve_system_call(Address block) {
  std::array<std::uint64_t, 4> words{};
  const std::uint8_t* place = target_.locate(block, sizeof words);
  if (place == nullptr) return false;
  std::memcpy(words.data(), place, sizeof words);
  if (words[0] == kExitCall) {
    end(Ending::Exit, static_cast<std::uint32_t>(words[1]));
    return true;
  }
  const bool to_console = words[1] == 1 || words[1] == 2;
  if (words[0] != kWriteCall || !to_console) return false;
  const std::uint64_t length = static_cast<std::uint32_t>(words[3]);
  const std::uint8_t* text = target_.locate(static_cast<Address>(words[2]), length);
  if (text == nullptr) return false;
  for (std::uint64_t i = 0; i < length; ++i) host_.console(static_cast<char>(text[i]));
  put(block, &length, sizeof length);
  return true;
}

void Htif::answer(std::uint64_t request, std::uint64_t payload) {
  const std::uint64_t reply = (request & ~kPayloadMask) | payload;
  if (fromhost_) put(*fromhost_, &reply, tohost_bytes_);
}

void Htif::put(Address address, const void* data, Bytes bytes) const {
  std::uint8_t* place = target_.locate(address, bytes);
  if (place == nullptr) return;
  std::memcpy(place, data, bytes);
  target_.written(address, bytes);
}

void Htif::end(Ending ending, std::uint32_t code) {
  ended_ = true;
  target_.end(ending, code);
}

}  // namespace rvdla::sim

#include "models/core/data_access.hpp"

#include <algorithm>
#include <cstring>

#include "models/core/privileged.hpp"

namespace rvdla::core {
namespace {

// The bus accesses of one instruction, which follow each other a cycle apart.
class Accesses {
 public:
  explicit Accesses(Context& context) : context_(context), counters_(context.hart.counters) {}

  // These return false after taking an access fault.
  bool read(Address address, unsigned bytes, std::uint32_t& data, Cause fault) {
    data = 0;
    return in_words(address, bytes, fault, [&](Address part, unsigned size, unsigned shift) {
      const BusReply reply = read_word(part, size);
      data |= reply.data << shift;
      return reply;
    });
  }

  bool write(Address address, unsigned bytes, std::uint32_t data) {
    return in_words(address, bytes, Cause::StoreAccess,
                    [&](Address part, unsigned size, unsigned shift) {
                      return write_word(part, size, data >> shift);
                    });
  }

 private:
  template <typename Access>
  bool in_words(Address address, unsigned bytes, Cause fault, Access access) {
    for (unsigned done = 0; done < bytes;) {
      const Address part = address + done;
      const unsigned size = std::min(bytes - done, 4 - part % 4);
      const BusReply reply = access(part, size, 8 * done);
      counters_.cycles += reply.wait;
      context_.stable_until = issued_++ == 0 ? reply.stable_until : 0;
      if (!reply.ok) {
        fail(fault, part);
        return false;
      }
      done += size;
    }
    if (address % 4 + bytes > 4) {
      counters_.cycles += context_.config.timing.split_access;
      counters_.load_stalls += context_.config.timing.split_access;
    }
    return true;
  }

  // Each access has taken a cycle, and the last of them is also the first cycle of the trap.
  void fail(Cause cause, Address address) {
    take_trap(context_, cause, address);
    if (context_.hart.fault) return;
    counters_.cycles += issued_ - 1;
    counters_.load_stalls += issued_;
    counters_.system_stalls -= 1;
  }

  bool direct(Address address) const {
    return context_.direct_data && context_.ram.holds(address, 1);
  }

  std::uint8_t* host(Address address) const {
    return context_.ram.data + (address - context_.ram.base);
  }

  BusReply read_word(Address address, unsigned bytes) {
    if (!direct(address)) return context_.bus.read(address, bytes, counters_.cycles + issued_);
    BusReply reply{true, 0, context_.ram.wait_states};
    std::memcpy(&reply.data, host(address), bytes);
    return reply;
  }

  BusReply write_word(Address address, unsigned bytes, std::uint32_t data) {
    BusReply reply{true, 0, context_.ram.wait_states};
    if (direct(address) && !context_.code.watched(address)) {
      std::memcpy(host(address), &data, bytes);
    } else {
      reply = context_.bus.write(address, bytes, data, counters_.cycles + issued_);
    }
    context_.code.written(address, bytes);
    return reply;
  }

  Context& context_;
  Counters& counters_;
  unsigned issued_ = 0;
};

bool execute_atomic(Context& context, const Instruction& instruction) {
  Hart& hart = context.hart;
  const Op op = instruction.op();
  const Address address = hart.x[instruction.rs1];
  const std::uint32_t operand = hart.x[instruction.rs2];
  if (address % 4 != 0) {
    take_trap(context, op == Op::Lr ? Cause::LoadMisaligned : Cause::StoreMisaligned, address);
    return false;
  }
  Accesses accesses(context);
  std::uint32_t result = 0;
  if (op == Op::Lr) {
    if (!accesses.read(address, 4, result, Cause::LoadAccess)) return false;
    hart.reservation = address;
  } else if (op == Op::Sc) {
    // A DMA write that is due by now must be able to break the reservation.
    context.bus.synchronise(hart.counters.cycles);
    result = hart.reservation == address ? 0 : 1;
    hart.reservation.reset();
    if (result == 0 && !accesses.write(address, 4, operand)) return false;
  } else if (!accesses.read(address, 4, result, Cause::StoreAccess) ||
             !accesses.write(address, 4, evaluate(op, result, operand))) {
    return false;
  }
  hart.x[instruction.rd] = result;
  return true;
}

}  // namespace

void execute_access(Context& context, const Instruction& instruction) {
  Hart& hart = context.hart;
  const Op op = instruction.op();
  const Address address = hart.x[instruction.rs1] + instruction.imm;
  if (instruction.kind() == Kind::Load) {
    std::uint32_t data = 0;
    if (!Accesses(context).read(address, access_bytes(op), data, Cause::LoadAccess)) return;
    hart.x[instruction.rd] = evaluate(op, data, 0);
  } else if (instruction.kind() == Kind::Store) {
    if (!Accesses(context).write(address, access_bytes(op), hart.x[instruction.rs2])) return;
  } else if (!execute_atomic(context, instruction)) {
    return;
  }
  context.retire(instruction, hart.counters.load_stalls);
}

}  // namespace rvdla::core

#pragma once

// The prefetch queue, a cycle at a time. Its port serves one request at a time: one that is granted
// in cycle t is answered in t + 1 + wait, and the next can be granted in that same cycle. In each
// cycle, in this order:
//
//   1. A redirect empties the queue, and makes stale the requests that are out.
//   2. The next word is requested, if no request waits for its grant, and the words that are queued
//      or in flight leave room for it.
//   3. The answer that is due joins the queue, unless it is stale.
//   4. The waiting request is granted if the port is free. A stale one is not withdrawn.
//   5. The decoder may take an instruction, even from a word that has only just come.

#include <cstdint>

#include "models/core/config.hpp"
#include "spec/units.hpp"

namespace rvdla::core {

// Where code comes from.
class FetchPort {
 public:
  virtual ~FetchPort() = default;

  // A request for an aligned word is granted at this cycle. Returns its wait.
  virtual std::uint32_t grant(Address word, Cycles at) = 0;
};

enum class FetchRequest : std::uint8_t { None, Live, Stale };

// It has no address in it, so that many places in a program share a few states.
struct FetchState {
  std::uint32_t answer_in = 0;  // Cycles until the request in flight is answered.
  std::uint8_t words = 0;
  FetchRequest in_flight = FetchRequest::None;
  FetchRequest waiting = FetchRequest::None;
  // The aligner has the upper half of the word that last left the queue.
  bool holds_half = false;
};

class FetchQueue {
 public:
  FetchQueue(const Timing& timing, FetchPort& port) : timing_(timing), port_(port) {}

  const FetchState& state() const { return state_; }
  // `next` is the instruction that the decoder takes next. A stale request that is still waiting
  // is taken to be for the same memory.
  void restore(const FetchState& state, Address next) {
    state_ = state;
    next_ = next;
    stale_word_ = next & ~3U;
  }

  // The word that is requested next, unless a redirect comes first.
  Address next_word() const;

  // Step 1.
  void redirect(Address target);
  // Steps 2 to 4. A queue that is paused makes no new request.
  void cycle(Cycles now, bool paused);
  // Step 5. Returns false if the instruction's words are not all there.
  bool take(unsigned length);

  // How many cycles from now on would do nothing but wait. skip() passes up to that many.
  Cycles quiet_cycles(bool paused) const;
  void skip(Cycles cycles);

  // With no wait states the queue always keeps up with the decoder, so how full it is cannot show.
  // Then one state can stand for all.
  void assume_full();

 private:
  bool can_request() const;
  bool take_through_aligner(unsigned length);

  const Timing& timing_;
  FetchPort& port_;
  FetchState state_;
  Address next_ = 0;
  Address stale_word_ = 0;
};

}  // namespace rvdla::core

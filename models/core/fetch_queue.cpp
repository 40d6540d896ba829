#include "models/core/fetch_queue.hpp"

namespace rvdla::core {

Address FetchQueue::next_word() const {
  unsigned ahead = state_.words;
  if (state_.holds_half) ++ahead;
  if (state_.in_flight == FetchRequest::Live) ++ahead;
  return (next_ & ~3U) + 4 * ahead;
}

void FetchQueue::redirect(Address target) {
  if (state_.waiting == FetchRequest::Live) {
    stale_word_ = next_word();
    state_.waiting = FetchRequest::Stale;
  }
  if (state_.in_flight == FetchRequest::Live) state_.in_flight = FetchRequest::Stale;
  state_.words = 0;
  state_.holds_half = false;
  next_ = target;
}

bool FetchQueue::can_request() const {
  if (state_.waiting != FetchRequest::None) return false;
  if (state_.in_flight == FetchRequest::None) return state_.words < timing_.fetch_words;
  const bool would_wait = state_.answer_in != 0;
  if (would_wait && timing_.fetch_requests == 1) return false;
  return state_.words + 1U < timing_.fetch_words;
}

void FetchQueue::cycle(Cycles now, bool paused) {
  if (!paused && can_request()) state_.waiting = FetchRequest::Live;
  if (state_.answer_in != 0) {
    --state_.answer_in;
    return;
  }
  if (state_.in_flight == FetchRequest::Live) ++state_.words;
  state_.in_flight = FetchRequest::None;

  if (state_.waiting == FetchRequest::None) return;
  const Address word = state_.waiting == FetchRequest::Stale ? stale_word_ : next_word();
  state_.in_flight = state_.waiting;
  state_.waiting = FetchRequest::None;
  state_.answer_in = port_.grant(word, now);
}

// As in Ibex, a word stays in the queue until its last half is taken.
bool FetchQueue::take(unsigned length) {
  if (state_.words == 0) return false;
  if (timing_.fetch_aligner != 0) return take_through_aligner(length);
  const bool upper_half = (next_ & 2) != 0;
  if (upper_half && length == 4 && state_.words == 1) return false;
  if (upper_half || length == 4) --state_.words;
  next_ += length;
  return true;
}

// As in CV32E40P, a word leaves the queue when its first half is taken. The aligner moves only
// while the queue has a word, even if what it holds is a whole instruction.
bool FetchQueue::take_through_aligner(unsigned length) {
  const bool upper_half = (next_ & 2) != 0;
  if (!state_.holds_half || length == 4) --state_.words;
  if (upper_half && length == 4 && !state_.holds_half) {
    state_.holds_half = true;
    return false;
  }
  next_ += length;
  state_.holds_half = (next_ & 2) != 0;
  return true;
}

Cycles FetchQueue::quiet_cycles(bool paused) const {
  if (!paused && can_request()) return 0;
  if (state_.in_flight == FetchRequest::None) return kNever;
  return state_.answer_in;
}

void FetchQueue::skip(Cycles cycles) {
  if (state_.in_flight != FetchRequest::None) state_.answer_in -= cycles;
}

void FetchQueue::assume_full() {
  // Two words cannot keep up with instructions that straddle them, unless an aligner holds a third.
  if (timing_.fetch_words + timing_.fetch_aligner < 3) return;
  state_.words = timing_.fetch_words;
  state_.in_flight = FetchRequest::None;
}

}  // namespace rvdla::core

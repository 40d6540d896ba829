#pragma once

#include <cstdint>
#include <initializer_list>
#include <random>
#include <vector>

namespace rvdla::test {

class Random {
 public:
  explicit Random(unsigned seed) : generator_(seed) {}

  std::uint32_t word() { return generator_(); }
  std::uint32_t between(std::uint32_t low, std::uint32_t high) {
    return low + word() % (high - low + 1);
  }
  bool one_in(std::uint32_t count) { return word() % count == 0; }

  template <typename T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[word() % choices.size()];
  }

  // Signed values of this many bits.
  template <typename T>
  std::vector<T> values(std::size_t count, unsigned bits) {
    std::vector<T> result(count);
    for (T& value : result) value = static_cast<std::int32_t>(word()) >> (32 - bits);
    return result;
  }

 private:
  std::mt19937 generator_;
};

}  // namespace rvdla::test

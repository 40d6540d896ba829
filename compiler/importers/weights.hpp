#pragma once

#include <cstdint>
#include <random>
#include <string>
#include <vector>

#include "compiler/graph/graph.hpp"

namespace rvdla::compiler {

// Uniform in [0, 1), from the upper bits of a 64-bit linear congruential generator. It is the same
// on every host, which the standard's distributions are not, and fast enough for millions of
// weights.
class RandomReals {
 public:
  explicit RandomReals(std::uint64_t seed) : generator_(seed) {}
  float operator()() {
    return static_cast<float>(static_cast<std::int32_t>(generator_() >> 40)) * 0x1p-24F;
  }

 private:
  std::linear_congruential_engine<std::uint64_t, 6364136223846793005U, 1442695040888963407U, 0>
      generator_;
};

// One array that a layer needs.
struct WeightRequest {
  std::string layer;  // Such as "conv2".
  bool only_convolution = false;
  bool is_bias = false;
  std::uint64_t count = 0;
  std::uint64_t fan_in = 1;
  std::uint64_t taps = 1;
  std::string shape;  // For messages.
};

struct Weights {
  std::string origin;
  std::vector<float> values;
};

class WeightSource {
 public:
  virtual ~WeightSource() = default;
  // Exactly request.count finite values, in the order [output][tap][input].
  virtual Weights get(const WeightRequest& request) = 0;
};

// fpgaConvNet's weight files, as text or raw float32.
class WeightFolder final : public WeightSource {
 public:
  explicit WeightFolder(std::string path);
  // Whether a file of this name could hold the weights or biases of some layer.
  static bool may_read(const std::string& file_name);
  Weights get(const WeightRequest& request) override;

 private:
  std::string path_;
};

// The same on every run and host, and scaled so that activations neither die out nor saturate.
class RandomWeights final : public WeightSource {
 public:
  Weights get(const WeightRequest& request) override;

 private:
  RandomReals random_{0};
};

// Fills in the weights and biases of a descriptor's graph.
void load_weights(Graph& graph, WeightSource& source);

}  // namespace rvdla::compiler

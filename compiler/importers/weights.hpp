#pragma once

#include <cstdint>
#include <random>
#include <string>
#include <vector>

namespace rvdla::compiler {

// One array that a layer needs.
struct WeightRequest {
  std::string layer;  // Such as "conv2".
  bool only_convolution = false;
  bool is_bias = false;
  std::uint64_t count = 0;
  std::uint64_t fan_in = 1;
  std::string shape;  // For messages.
};

struct Weights {
  std::string origin;
  std::vector<float> values;
};

class WeightSource {
 public:
  virtual ~WeightSource() = default;
  // Exactly request.count finite values.
  virtual Weights get(const WeightRequest& request) = 0;
};

// fpgaConvNet's weight files, as text or raw float32.
class WeightFolder final : public WeightSource {
 public:
  explicit WeightFolder(std::string path);
  Weights get(const WeightRequest& request) override;

 private:
  std::string path_;
};

// The same on every run and host, and scaled so that activations neither die out nor saturate.
class RandomWeights final : public WeightSource {
 public:
  Weights get(const WeightRequest& request) override;

 private:
  std::mt19937 generator_;
};

// Uniform in [0, 1). The standard's distributions differ between libraries; this does not.
inline float unit_random(std::mt19937& generator) {
  return static_cast<float>(generator() >> 8) * 0x1p-24F;
}

}  // namespace rvdla::compiler

#include <gtest/gtest.h>

#include "models/camera/ov7670.hpp"
#include "tests/support/random.hpp"

namespace rvdla::test {
namespace {

// Register numbers and values here are the datasheet's, not those of spec/.
class Sensor {
 public:
  // By default a period of XCLK is two cycles, so every edge can be seen.
  explicit Sensor(Hertz system_hz = 48'000'000) : model(system_hz, 24'000'000) {}

  bool send(std::initializer_list<std::uint8_t> bytes, std::uint8_t* reply = nullptr) {
    wires(true, false);
    bool answered = true;
    for (const std::uint8_t byte : bytes) {
      for (int bit = 7; bit >= 0; --bit) pulse((byte >> bit & 1) != 0);
      answered &= !pulse(true);
    }
    for (int bit = 0; reply != nullptr && bit < 8; ++bit) *reply = *reply << 1 | pulse(true);
    if (reply != nullptr) pulse(true);
    pulse(false);
    wires(true, true);
    return answered;
  }

  void write(std::uint8_t index, std::uint8_t value) { EXPECT_TRUE(send({0x42, index, value})); }

  std::uint8_t read(std::uint8_t index) {
    std::uint8_t value = 0;
    EXPECT_TRUE(send({0x42, index}) && send({0x43}, &value));
    return value;
  }

  void choose_qqvga() {
    write(0x0c, 0x04);
    write(0x3e, 0x1a);
    write(0x72, 0x22);
  }

  // The lines of the first frame, as a receiver that latches on PCLK's rising edge sees them.
  std::vector<std::vector<std::uint8_t>> receive() {
    std::vector<std::vector<std::uint8_t>> lines;
    camera::Pins last = model.pins(0);
    for (frame_cycles = 1;; ++frame_cycles) {
      const camera::Pins pins = model.pins(frame_cycles);
      if (pins.vsync && !last.vsync) return lines;
      if (pins.href && !last.href) lines.emplace_back();
      if (pins.href && pins.pclk && !last.pclk) lines.back().push_back(pins.data);
      last = pins;
    }
  }

  camera::Ov7670 model;
  Cycles frame_cycles = 0;

 private:
  void wires(bool clock, bool data) {
    model.set_sccb(clock, data, 0);
    data_ = data;
  }

  bool pulse(bool data) {
    wires(false, data_);
    wires(false, data);
    wires(true, data);
    return data && !model.pins(0).siod_low;
  }

  bool data_ = true;
};

TEST(Ov7670, AnswersOnlyItsAddressAndKeepsItsIdentity) {
  Sensor sensor;
  EXPECT_FALSE(sensor.send({0x44, 0x11, 0x05}));
  sensor.write(0x0a, 0);
  EXPECT_EQ(sensor.read(0x0a), 0x76);
  EXPECT_EQ(sensor.read(0x0b), 0x73);
  EXPECT_EQ(sensor.read(0x11), 0x80);
}

TEST(Ov7670, ResetsItsRegistersAndListsThoseItDoesNotModel) {
  Sensor sensor;
  sensor.write(0x11, 0x05);
  sensor.write(0x55, 0x30);
  EXPECT_EQ(sensor.read(0x55), 0x30);
  sensor.write(0x12, 0x80);
  EXPECT_EQ(sensor.read(0x11), 0x80);
  EXPECT_EQ(sensor.model.unmodelled_writes(), std::set<std::uint8_t>{0x55});
}

TEST(Ov7670, SendsVgaAtThirtyFramesASecondFrom24Megahertz) {
  Sensor sensor;
  const auto lines = sensor.receive();
  ASSERT_EQ(lines.size(), 480U);
  EXPECT_EQ(lines.back().size(), 1280U);
  EXPECT_NEAR(48e6 / static_cast<double>(sensor.frame_cycles), 30.0, 0.02);

  Sensor slower;
  slower.write(0x6b, 0x4a);  // x 4
  slower.write(0x11, 0x07);  // / 8
  slower.receive();
  EXPECT_EQ(slower.frame_cycles, 2 * sensor.frame_cycles);
}

TEST(Ov7670, ShowsASquarePictureWholeAndCentredInEachFormat) {
  const camera::Picture orange{1, 1, {255, 128, 0}};
  using Four = std::vector<std::uint8_t>;
  // BT.601 gives Y 151.4, U 42.6 and V 201.9; the sensor has 8-bit coefficients.
  for (const auto& [index, value, black, colour] :
       {std::tuple(0x3a, 0x05, Four{0, 128, 0, 128}, Four{152, 43, 152, 202}),
        {0x3a, 0x0d, Four{128, 0, 128, 0}, Four{43, 152, 202, 152}},
        {0x12, 0x04, Four{0, 0, 0, 0}, Four{0xfc, 0x00, 0xfc, 0x00}}}) {
    Sensor sensor;
    sensor.model.show(orange);
    sensor.choose_qqvga();
    sensor.write(index, value);
    const auto lines = sensor.receive();
    ASSERT_EQ(lines.size(), 120U);
    for (const Four& line : {lines.front(), lines.back()}) {
      ASSERT_EQ(line.size(), 320U);
      for (std::size_t at = 0; at < line.size(); at += 4) {
        EXPECT_EQ(Four(&line[at], &line[at] + 4), at < 40 || at >= 280 ? black : colour) << at;
      }
    }
  }
}

TEST(Ov7670, KeepsItsPromiseOfStablePins) {
  Random random(1);
  const camera::Picture noise{64, 48, random.values<std::uint8_t>(std::size_t{64} * 48 * 3, 8)};
  const auto levels = [](const camera::Pins& p) {
    return std::tie(p.data, p.pclk, p.href, p.vsync);
  };
  for (const std::uint8_t com14 : {0x00, 0x1a, 0x1c}) {
    Sensor sensor(100'000'007);
    sensor.model.show(noise);
    sensor.choose_qqvga();
    sensor.write(0x3e, com14);
    sensor.write(0x15, 0x20);
    camera::Pins promised = sensor.model.pins(0);
    for (Cycles at = 1; at < 400'000; ++at) {
      const camera::Pins pins = sensor.model.pins(at);
      if (at >= promised.stable_until) promised = pins;
      ASSERT_GT(promised.stable_until, at);
      ASSERT_EQ(levels(pins), levels(promised)) << at;
    }
  }
}

}  // namespace
}  // namespace rvdla::test

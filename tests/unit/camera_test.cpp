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

  bool send(std::initializer_list<std::uint8_t> bytes, std::uint8_t* reply = nullptr,
            bool stop = true) {
    wires(true, false);
    bool answered = true;
    for (const std::uint8_t byte : bytes) {
      for (int bit = 7; bit >= 0; --bit) pulse((byte >> bit & 1) != 0);
      answered &= !pulse(true);
    }
    for (int bit = 0; reply != nullptr && bit < 8; ++bit) *reply = *reply << 1 | pulse(true);
    if (reply != nullptr) pulse(true);
    pulse(!stop);
    wires(true, true);
    return answered;
  }

  void write(std::uint8_t index, std::uint8_t value) { EXPECT_TRUE(send({0x42, index, value})); }

  std::uint8_t read(std::uint8_t index) {
    std::uint8_t value = 0;
    EXPECT_TRUE(send({0x42, index}) && send({0x43}, &value));
    return value;
  }

  void write_all(const std::vector<std::pair<int, int>>& settings) {
    for (const auto& [index, value] : settings) write(index, value);
  }

  void choose_window(int left, int right, int top, int bottom) {
    write_all({{0x17, left >> 3},
               {0x18, right >> 3},
               {0x32, 0x80 | right % 8 << 3 | left % 8},
               {0x19, top >> 2},
               {0x1a, bottom >> 2},
               {0x03, bottom % 4 << 2 | top % 4}});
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
  Cycles now = 0;  // Of SCCB.

 private:
  void wires(bool clock, bool data) {
    model.set_sccb(clock, data, now);
    data_ = data;
  }

  bool pulse(bool data) {
    wires(false, data_);
    wires(false, data);
    wires(true, data);
    return data && !model.pins(now).siod_low;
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
  sensor.now = 47'999;
  EXPECT_FALSE(sensor.send({0x42, 0x11})) << "it is deaf for 1 ms";
  sensor.now = 48'000;
  EXPECT_EQ(sensor.read(0x11), 0x80);
  EXPECT_EQ(sensor.model.unmodelled_writes(), std::set<std::uint8_t>{0x55});
}

TEST(Ov7670, StartsWithTheDatasheetsValues) {
  const std::vector<std::pair<int, int>> defaults{
      {0x01, 0x80}, {0x09, 0x01}, {0x0f, 0x43}, {0x10, 0x40}, {0x13, 0x8f}, {0x14, 0x4a},
      {0x24, 0x75}, {0x26, 0xd4}, {0x3c, 0x68}, {0x41, 0x08}, {0x4f, 0x40}, {0x58, 0x1e},
      {0x6f, 0x9a}, {0x7a, 0x24}, {0x89, 0xe5}, {0x9d, 0x99}, {0xaa, 0x14}, {0xc9, 0xc0}};
  Sensor sensor;
  for (const auto& [index, value] : defaults) EXPECT_EQ(sensor.read(index), value) << index;
  sensor.write_all(defaults);
  EXPECT_TRUE(sensor.model.unmodelled_writes().empty()) << "they changed nothing";
  for (const auto& [index, value] : defaults) sensor.write(index, ~value);
  sensor.write(0x12, 0x80);
  sensor.now = 48'000;
  for (const auto& [index, value] : defaults) EXPECT_EQ(sensor.read(index), value) << index;
}

TEST(Ov7670, PacksRgbOnlyWithBit4OfCom15) {
  const camera::Picture orange{4, 3, [] {
                                 std::vector<std::uint8_t> rgb;
                                 for (int i = 0; i < 12; ++i) rgb.insert(rgb.end(), {255, 128, 0});
                                 return rgb;
                               }()};
  for (const auto& [com15, rgb444, word] : {std::tuple(0xd0, 0, 0xfc00),
                                            {0xd0, 2, 0x0f80},
                                            {0xf0, 0, 0x7e00},
                                            {0xc0, 0, 0xff80},
                                            {0xc0, 2, 0xff80},
                                            {0xe0, 0, 0xff80}}) {
    Sensor sensor;
    sensor.model.show({1, [&](std::size_t) { return camera::Picture(orange); }});
    sensor.choose_qqvga();
    sensor.write_all({{0x12, 0x04}, {0x8c, rgb444}, {0x40, com15}});
    const std::vector<std::uint8_t> line = sensor.receive()[0];
    EXPECT_EQ(line[0] << 8 | line[1], word) << com15 << " " << rgb444;
    EXPECT_EQ(sensor.model.unmodelled_writes().count(0x40) != 0, (com15 & 0x10) == 0);
  }
}

TEST(Ov7670, HasNeitherRepeatedStartsNorIncrements) {
  Sensor sensor;
  std::uint8_t value = 0;
  EXPECT_TRUE(sensor.send({0x42, 0x0a}, nullptr, false));
  EXPECT_FALSE(sensor.send({0x43}, &value));
  sensor.send({0x42, 0x55, 1, 2});
  EXPECT_EQ(sensor.read(0x55), 1);
  EXPECT_EQ(sensor.read(0x56), 0x40);
}

// The registers that the Linux, Arduino and Adafruit drivers set for each size.
TEST(Ov7670, MakesEachSizeAsPublicDriversAskForIt) {
  struct Case {
    std::vector<std::pair<int, int>> settings;
    std::array<int, 4> window;
    std::size_t width, height;
  };
  for (const auto& [settings, window, width, height] :
       std::vector<Case>{{{}, {158, 14, 10, 490}, 640, 480},
                         {{{0x12, 0x20}}, {170, 90, 14, 494}, 352, 288},
                         {{{0x12, 0x10}}, {168, 24, 12, 492}, 320, 240},
                         // Arduino's QCIF, of which it reads 144 rows.
                         {{{0x0c, 0x04}, {0x3e, 0x11}, {0x73, 0xf1}}, {456, 24, 14, 494}, 176, 240},
                         {{{0x0c, 0x04}, {0x3e, 0x1a}, {0x72, 0x22}}, {180, 36, 10, 490}, 160, 120},
                         {{{0x0c, 0x0c}, {0x3e, 0x1c}, {0x72, 0x33}, {0x70, 0x40}, {0x71, 0x40}},
                          {252, 108, 15, 495},
                          40,
                          30},
                         {{{0x0c, 0x08}, {0x3e, 0x11}}, {}, 352, 288},
                         {{{0x0c, 0x0c}, {0x3e, 0x12}}, {}, 176, 144},
                         {{{0x12, 0x08}}, {}, 176, 144}}) {
    Sensor sensor;
    sensor.write_all(settings);
    if (window[0] != 0) sensor.choose_window(window[0], window[1], window[2], window[3]);
    const auto lines = sensor.receive();
    ASSERT_EQ(lines.size(), height) << width;
    for (const auto& line : lines) ASSERT_EQ(line.size(), 2 * width);
    EXPECT_EQ(sensor.frame_cycles, 2U * 784 * 2 * 510) << "a size changes no frame time";
    EXPECT_TRUE(sensor.model.unmodelled_writes().empty());
  }
}

TEST(Ov7670, CropsMirrorsAndFlips) {
  // Each pixel of the view has a level that says which of 4 x 3 blocks it is in.
  camera::Picture blocks{4, 3, {}};
  for (int i = 0; i < 36; ++i) blocks.rgb.push_back(20 * (i / 3));
  for (const auto& [mvfp, level] : {std::pair(0x01, 20), {0x21, 40}, {0x11, 180}, {0x31, 200}}) {
    Sensor sensor;
    sensor.model.show({1, [&](std::size_t) { return blocks; }});
    sensor.write(0x1e, mvfp);
    sensor.choose_window(158 + 160, 158 + 320, 10, 170);
    const auto lines = sensor.receive();
    ASSERT_EQ(lines.size(), 160U);
    EXPECT_EQ(lines.front()[1], level);
    EXPECT_EQ(lines.back()[319], level);
  }
}

TEST(Ov7670, SendsColourBarsInEachRgbFormat) {
  using Words = std::array<int, 8>;
  for (const auto& [settings, words] :
       std::vector<std::pair<std::vector<std::pair<int, int>>, Words>>{
           {{{0x40, 0xd0}, {0x71, 0xb5}}, {0xffff, 0xffe0, 0x7ff, 0x7e0, 0xf81f, 0xf800, 0x1f, 0}},
           {{{0x40, 0xf0}, {0x42, 0x08}}, {0x7fff, 0x7fe0, 0x3ff, 0x3e0, 0x7c1f, 0x7c00, 0x1f, 0}},
           {{{0x40, 0xd0}, {0x8c, 0x02}, {0x12, 0x06}},
            {0xfff, 0xff0, 0xff, 0xf0, 0xf0f, 0xf00, 0xf, 0}},
           {{{0x40, 0xf0}, {0x8c, 0x03}, {0x12, 0x06}},
            {0xfff0, 0xff00, 0xff0, 0xf00, 0xf0f0, 0xf000, 0xf0, 0}}}) {
    Sensor sensor;
    sensor.write(0x12, 0x04);
    sensor.write_all(settings);
    const std::vector<std::uint8_t> line = sensor.receive()[100];
    for (std::size_t x = 0; x < 640; ++x)
      ASSERT_EQ(line[2 * x] << 8 | line[2 * x + 1], words[x / 80]);
  }
}

TEST(Ov7670, InvertsEachSignalAndGatesItsClock) {
  Sensor plain;
  Sensor inverted;
  Sensor gated;
  inverted.write(0x15, 0x1a);
  gated.write(0x15, 0x20);
  for (Cycles at = 0; at < 100'000; ++at) {
    const camera::Pins pins = plain.model.pins(at);
    const camera::Pins other = inverted.model.pins(at);
    ASSERT_EQ(std::tie(other.pclk, other.href, other.vsync),
              std::tuple(!pins.pclk, !pins.href, !pins.vsync));
    ASSERT_EQ(gated.model.pins(at).pclk, pins.pclk && pins.href);
  }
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
        {0x3d, 0x89, Four{128, 0, 128, 0}, Four{202, 152, 43, 152}},
        {0x40, 0x00, Four{128, 16, 128, 16}, Four{43, 152, 202, 152}},
        {0x12, 0x04, Four{0, 0, 0, 0}, Four{255, 128, 0, 128}}}) {
    Sensor sensor;
    sensor.model.show({1, [&](std::size_t) { return camera::Picture(orange); }});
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

TEST(Ov7670, AsksForAPictureOnceWhateverItsRegistersDo) {
  Sensor sensor;
  int asked = 0;
  sensor.model.show({1, [&asked](std::size_t) {
                       ++asked;
                       return camera::Picture{1, 1, {9, 9, 9}};
                     }});
  for (Cycles at = 0; at < sensor.model.start_of(1); at += 1009) sensor.model.pins(at);
  sensor.write(0x1e, 0x21);
  for (Cycles at = sensor.model.start_of(1); at < sensor.model.start_of(2); at += 1009)
    sensor.model.pins(at);
  EXPECT_EQ(asked, 1);
}

TEST(Ov7670, KeepsItsPromiseOfStablePins) {
  Random random(1);
  const camera::Picture noise{64, 48, random.values<std::uint8_t>(std::size_t{64} * 48 * 3, 8)};
  const auto levels = [](const camera::Pins& p) {
    return std::tie(p.data, p.pclk, p.href, p.vsync);
  };
  for (const std::uint8_t com14 : {0x00, 0x1a, 0x1c}) {
    Sensor sensor(100'000'007);
    sensor.model.show({1, [&](std::size_t) { return camera::Picture(noise); }});
    sensor.choose_qqvga();
    sensor.write(0x3e, com14);
    sensor.write(0x15, 0x20);
    sensor.choose_window(201, 600, 12, 400);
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

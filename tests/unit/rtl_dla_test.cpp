// The accelerator's RTL against its model, a command list at a time.

#include <gtest/gtest.h>

#include "tests/support/matrix_product.hpp"
#include "tests/support/random_layer.hpp"
#include "tlm/rtl/dla_pins.hpp"
#include "tools/settings/rtl.hpp"

namespace rvdla::test {
namespace {

// Nothing in it is a power of two, and it is small enough that most layers are sliced.
constexpr rvdla_dla_build kOddBuild{3, 5, 2, 7, 1000, 21, 120, 408, 50, 40};

class RtlRig {
 public:
  RtlRig(const rvdla_dla_build& build, std::uint32_t stall_percent)
      : pins_(config(stall_percent), {}, build, memory) {}

  std::uint32_t read(Address offset) {
    std::uint32_t data = 0;
    EXPECT_TRUE(pins_.access(false, offset, data));
    pins_.tick(now_++);
    return data;
  }

  // Returns the cycles that the list took.
  Cycles run(const dla::CommandList& list) {
    memory::Arbiter arbiter({});
    arbiter.add_memory({0, memory.bytes.size()}, {});
    arbiter.add_master(pins_);
    write(RVDLA_DLA_LIST_ADDRESS, list.address);
    write(RVDLA_DLA_LIST_LENGTH, list.length);
    for (std::size_t i = 0; i < list.regions.size(); ++i)
      write(RVDLA_DLA_REGION + 4 * i, list.regions[i]);
    const Cycles start = now_;
    write(RVDLA_DLA_CONTROL, RVDLA_DLA_CONTROL_START | RVDLA_DLA_CONTROL_INTERRUPT_ENABLE);
    constexpr Cycles kHung = 10'000'000;
    while (!pins_.interrupt() && now_ - start < kHung) {
      arbiter.advance(now_ + 1);
      pins_.tick(now_++);
    }
    EXPECT_FALSE(pins_.busy());
    return now_ - start;
  }

  FlatMemory memory{0};

 private:
  static sim::RtlConfig config(std::uint32_t stall_percent) {
    sim::RtlConfig config = tools::rtl_config({"dla", "", ""}, tools::load_settings("", {}));
    config.stall_percent = stall_percent;
    return config;
  }

  void write(Address offset, std::uint32_t data) {
    EXPECT_TRUE(pins_.access(true, offset, data));
    pins_.tick(now_++);
  }

  sim::DlaPins pins_;
  Cycles now_ = 0;
};

class RtlDla : public testing::TestWithParam<std::uint32_t> {
 protected:
  // Both start from the model's memory.
  static void compare(AcceleratorRig& model, RtlRig& rtl, const dla::CommandList& list) {
    rtl.memory.bytes = model.memory.bytes;
    const Cycles model_cycles = model.run(list);
    const Cycles rtl_cycles = rtl.run(list);
    if (GetParam() == 0) {
      EXPECT_EQ(rtl_cycles, model_cycles);
    }
    EXPECT_GE(rtl_cycles, model_cycles);
    EXPECT_EQ(rtl.read(RVDLA_DLA_STATUS),
              model.memory.failed ? RVDLA_DLA_STATUS_ERROR : RVDLA_DLA_STATUS_DONE);
    EXPECT_EQ(rtl.read(RVDLA_DLA_ERROR_CAUSE), model.accelerator.error_cause());
    EXPECT_EQ(rtl.read(RVDLA_DLA_ERROR_INDEX), model.accelerator.error_index());
    EXPECT_TRUE(rtl.memory.bytes == model.memory.bytes);
  }
};

TEST_P(RtlDla, AgreesOnRandomLayers) {
  for (const rvdla_dla_build& build : {kDefaultBuild, kOddBuild}) {
    RtlRig rtl(build, GetParam());
    for (unsigned seed = 0; seed < 60 && !HasFailure(); ++seed) {
      SCOPED_TRACE(seed);
      Random random(seed);
      Layer layer = random_layer(random);
      if (seed % 4 == 0) layer.input = random.values<std::int16_t>(layer.input.size(), 16);
      compiler::Target target;
      target.accelerator = build;
      const compiler::Loadable loadable = compiler::compile(layer.graph, target, {});
      LoadableRig model(loadable);
      model.put_input(layer.input);
      compare(model, rtl, model.lists().at(0));
      EXPECT_EQ(model.output(), layer.expected());
    }
  }
}

// Damage also turns the matrix product into many valid commands that no compiler would write.
TEST_P(RtlDla, AgreesOnDamagedCommands) {
  MatrixProduct test;
  RtlRig rtl(kDefaultBuild, GetParam());
  const std::string memory = test.rig.memory.bytes;
  rvdla_dla_pool pool{};
  pool.opcode = RVDLA_DLA_OP_POOL;
  pool.element_type = RVDLA_TYPE_FX16;
  pool.window = {8, 8, 3, 3, 2, 2, 1, 1, 1, 1, 1, 1};
  pool.input = pool.output = {0, 16, 128};
  pool.channels = pool.lanes = 8;
  pool.output_min = -20000;
  pool.output_max = 20000;

  Random random(GetParam());
  std::map<std::uint32_t, unsigned> causes;
  for (int round = 0; round < 2500 && !HasFailure(); ++round) {
    SCOPED_TRACE(round);
    std::string list = test.list();
    constexpr std::size_t kBytes = RVDLA_DLA_COMMAND_BYTES;
    if (round % 3 == 0) list.replace(2 * kBytes, kBytes, bytes_of(pool));
    if (round % 2 == 0) list = damaged(list, random);
    if (round % 2 == 1)
      list.replace(2 * kBytes, kBytes, damaged(list.substr(2 * kBytes, kBytes), random));
    // A move that races the engine has no one right result.
    for (std::size_t at = 0; at < list.size(); at += kBytes)
      list[at + 1] |= RVDLA_DLA_FLAG_WAIT_ENGINE;
    test.rig.memory.bytes = memory;
    test.rig.put(0x8003, list);
    compare(test.rig, rtl, {0x8003, 4, {}});
    ++causes[test.rig.accelerator.error_cause()];
  }
  EXPECT_EQ(causes.size(), RVDLA_DLA_ERROR_CAUSE_BUS + 1) << "every cause should come up";
  EXPECT_GT(causes[RVDLA_DLA_ERROR_CAUSE_NONE], 300U);
}

INSTANTIATE_TEST_SUITE_P(BusStallPercent, RtlDla, testing::Values(0, 40));

}  // namespace
}  // namespace rvdla::test

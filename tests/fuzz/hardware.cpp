// What firmware can do to the models.

#include "tests/fuzz/targets.hpp"
#include "tests/support/accelerator_rig.hpp"
#include "tests/support/random_program.hpp"

namespace rvdla::fuzz {
namespace {

constexpr Bytes kMemoryBytes = 0x4000;
constexpr rvdla_dla_build kBuild{3, 4, 2, 3, 2048, 32, 64, 1024, 256, 64};

}  // namespace

// The translator must agree with the interpreter, whatever the code.
void guest(const std::string& bytes) {
  std::vector<std::uint8_t> image(bytes.begin(), bytes.end());
  image.resize(kMemoryBytes);
  core::Config config;
  config.isa = core::Isa::parse("rv32imac_zba_zbb_xdot").value();
  config.user_mode = core::UserMode::WithPmp;
  test::CoreRig reference(config, image);
  if (core::translator_available()) config.engine = core::Engine::Translator;
  config.translator.hot_visits = 1;
  config.translator.buffer_bytes = 1 << 18;
  test::CoreRig translated(config, image);
  for (const Cycles cycle : {500, 1500, 4000}) {
    reference.interrupt_at(cycle, 100);
    translated.interrupt_at(cycle, cycle);
    if (test::visible_state(translated.hart()) != test::visible_state(reference.hart()) ||
        translated.ram != reference.ram)
      throw std::logic_error("the engines disagree");
  }
}

std::string random_guest(unsigned seed) {
  test::Random random(seed);
  const auto image = test::ProgramGenerator(random, seed % 3 == 0).generate().image(0xa00);
  return {image.begin(), image.end()};
}

// A sound command may take hours, so the list is left after a while.
void commands(const std::string& bytes) {
  constexpr Cycles kPatience = 30000;
  struct TooLong {};
  test::FlatMemory memory(kMemoryBytes);
  const std::size_t size = bytes.copy(memory.bytes.data(), kMemoryBytes);
  dla::Accelerator accelerator(kBuild, {}, {}, memory, memory.finisher());
  accelerator.on_command = [](const dla::CommandEvent& event) {
    if (event.end > kPatience) throw TooLong();
  };
  memory::Arbiter arbiter({});
  arbiter.add_memory({0, kMemoryBytes}, {});
  arbiter.add_master(accelerator);
  accelerator.start({0, static_cast<std::uint32_t>(size / RVDLA_DLA_COMMAND_BYTES), {}}, 0);
  try {
    arbiter.advance(kPatience);
  } catch (const TooLong&) {
    return;
  }
}

std::string random_commands(unsigned seed) {
  test::Random random(seed);
  const compiler::Loadable loadable =
      test::compile(test::random_layer(random).graph, kBuild, ignore_warning);
  const compiler::LoadableLayer& layer = loadable.layers.at(0);
  const std::size_t count = layer.on_accelerator() ? std::min(layer.record.body_count, 8U) : 0;
  return loadable.bytes.substr(layer.record.body_offset, count * RVDLA_DLA_COMMAND_BYTES);
}

}  // namespace rvdla::fuzz

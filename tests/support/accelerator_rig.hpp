#pragma once

#include "compiler/compile.hpp"
#include "models/dla/accelerator.hpp"
#include "models/memory/arbiter.hpp"
#include "support/bytes.hpp"
#include "tests/support/flat_memory.hpp"
#include "tests/support/reference.hpp"

namespace rvdla::test {

inline constexpr rvdla_dla_build kDefaultBuild{8, 8, 4, 8, 32768, 128, 4096, 16384, 2048, 256};

// An accelerator alone with one RAM.
class AcceleratorRig {
 public:
  explicit AcceleratorRig(const rvdla_dla_build& build, Bytes bytes = 1 << 16)
      : memory(bytes), accelerator(build, {}, memory, memory.finisher()), arbiter_({}) {
    arbiter_.add_memory({0, bytes}, {});
    arbiter_.add_master(accelerator);
  }

  void put(Address address, std::string_view data) {
    memory.bytes.replace(address, data.size(), data);
  }

  template <typename T>
  std::vector<T> get(Address address, std::size_t count) const {
    return values_of<T>(std::string_view(memory.bytes).substr(address, count * sizeof(T)));
  }

  // Returns the cycles that the list took.
  Cycles run(const dla::CommandList& list) {
    const Cycles start = now_;
    accelerator.start(list, start);
    arbiter_.advance(kNever);
    now_ = memory.finished;
    return now_ - start;
  }

  FlatMemory memory;
  dla::Accelerator accelerator;

 private:
  memory::Arbiter arbiter_;
  Cycles now_ = 0;
};

// Does the firmware runtime's job, for a loadable whose layers are all on the accelerator.
class LoadableRig : public AcceleratorRig {
 public:
  explicit LoadableRig(const compiler::Loadable& loadable)
      : AcceleratorRig(loadable.header.build, arena_of(loadable) + loadable.header.arena_bytes),
        header_(loadable.header),
        arena_(arena_of(loadable)) {
    put(0, loadable.bytes);
  }

  void put_input(const Values& input) { put(arena_ + header_.input.arena_offset, bytes_of(input)); }

  std::vector<dla::CommandList> lists() const {
    std::vector<dla::CommandList> result;
    for (const auto& layer :
         get<rvdla_loadable_layer>(header_.layers_offset, header_.layer_count)) {
      result.push_back({layer.body_offset, layer.command_count, {0, arena_}});
    }
    return result;
  }

  Values output() const {
    return get<std::int16_t>(arena_ + header_.output.arena_offset,
                             compiler::elements_of(header_.output));
  }

  Values infer(const Values& input) {
    put_input(input);
    cycles = 0;
    for (const dla::CommandList& list : lists()) {
      cycles += run(list);
      if (memory.failed) return {};
    }
    return output();
  }

  Cycles cycles = 0;

 private:
  static Address arena_of(const compiler::Loadable& loadable) {
    return round_up(loadable.bytes.size(), RVDLA_LOADABLE_ALIGNMENT);
  }

  rvdla_loadable header_;
  Address arena_;
};

}  // namespace rvdla::test

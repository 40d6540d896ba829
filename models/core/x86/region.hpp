#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <vector>

#include "models/core/context.hpp"
#include "models/core/x86/cost.hpp"
#include "models/core/x86/place.hpp"

namespace rvdla::core::x64 {

// The code of one memory, and the states of the pipeline that its translations know.
struct Source {
  CodeCache& code;
  CodeMemory memory;
  StateTable states;
};

// One course that an instruction can take, and the time from its start to that of the next one.
struct Edge {
  enum class To : std::uint8_t {
    Node,
    Region,  // The one that starts at `place`. After a jalr, that has no pc.
    Interpreter,
  };

  To to = To::Interpreter;
  Place place;
  std::size_t node = 0;
  Cost cost;
  // The lines that must be in the instruction cache, in the order of their use.
  std::vector<Address> lines;
  unsigned words_at_target = 0;  // That a jalr fetches from the cache, after `lines`.
  bool external = false;         // Of an access: the memory that it goes to.
  std::int32_t access_cycle = 0;

  bool leads_to(std::size_t index) const { return to == To::Node && node == index; }
};

// An instruction in the decoder, in one state of the pipeline.
struct Node {
  // A branch has two edges, with the taken one second. So has an access that goes to two memories.
  std::vector<Edge> edges;
  Place place;
  Instruction instruction{};
  // If its time depends on an operand: the cost for each width, and a bit for each width that
  // leads along the edge. The others are left to the interpreter.
  std::vector<Cost> costs_by_width;
  std::uint64_t usual_widths = 0;
  // Of a branch over one instruction of plain arithmetic, to which nothing else leads.
  std::optional<std::size_t> skipped;

  unsigned predecessors = 0;
  bool jumped_to = false;  // It is not only reached from the node that is laid out before it.
  bool loop_head = false;

  Address next() const { return place.pc + instruction.length(); }
  bool leads_back(const Edge& edge) const {
    return edge.to == Edge::To::Node && edge.place.pc <= place.pc;
  }
};

// The unit of translation: the code that an entry point reaches without a call or an indirect jump.
// It is often a whole function, loops included. An instruction has a node for each state in which
// it is reached, so that every cost is a constant. With no wait states that is mostly one.
class Region {
 public:
  Region(Context& context, Source& source, const Place& entry);

  const Place& entry() const { return entry_; }
  const Edge& entry_edge() const { return entry_edge_; }
  bool beside_masters() const { return beside_masters_; }
  bool uses_external_data() const { return uses_external_data_; }
  const Node& node(std::size_t index) const { return nodes_[index]; }
  std::size_t size() const { return nodes_.size(); }
  // The order of the host code: by address, but with each node's first edge falling through.
  const std::vector<std::size_t>& layout() const { return layout_; }

  // The most cycles that can pass between two checks of the deadline, which are at the entry and at
  // each backward jump.
  std::int32_t longest_path() const { return longest_path_; }
  // How much each guest register is used inside loops.
  const std::array<std::uint32_t, 33>& loop_uses() const { return loop_uses_; }

 private:
  FixedTiming timing_at(const Place& place) const;
  Edge edge_of(const Node& node, const Course& course, bool adds_node = true);
  Edge edge_into(FixedTiming& timing, Address pc, bool adds_node);
  Edge edge_so_far(const FixedTiming& timing, Edge::To to, Address pc);
  bool translatable(const Instruction& in) const;
  bool has_room_for(Address pc) const;
  void add_edges(Node& node);
  void add_access_edges(Node& node);
  void add_variable_edge(Node& node);

  std::vector<std::size_t> by_address() const;
  void find_selects();
  void lay_out();
  void find_loops();
  void find_longest_path();

  Context& context_;
  Source& source_;
  Place entry_;
  bool beside_masters_;
  bool uses_external_data_ = false;
  Edge entry_edge_;
  std::deque<Node> nodes_;
  std::map<Place, std::size_t> indices_;
  std::map<Address, unsigned> states_at_;
  std::deque<std::size_t> unfinished_;
  std::vector<std::size_t> layout_;
  std::int32_t longest_path_ = 0;
  std::array<std::uint32_t, 33> loop_uses_{};
};

}  // namespace rvdla::core::x64

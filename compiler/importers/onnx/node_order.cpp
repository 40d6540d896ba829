#include "compiler/importers/onnx/node_order.hpp"

#include <map>

namespace rvdla::compiler::from_onnx {
namespace {

void note_uses_of(const onnx::NodeProto& node, std::set<std::string>& used) {
  used.insert(node.input().begin(), node.input().end());
  for (const onnx::AttributeProto& attribute : node.attribute()) {
    note_uses(attribute.g().node(), used);
    for (const onnx::ValueInfoProto& output : attribute.g().output()) used.insert(output.name());
  }
  used.erase("");
}

}  // namespace

void note_uses(const Nodes& nodes, std::set<std::string>& used) {
  for (const onnx::NodeProto& node : nodes) note_uses_of(node, used);
}

std::vector<int> running_order(const Nodes& nodes) {
  std::map<std::string, int> producers;
  for (int i = 0; i < nodes.size(); ++i) {
    for (const std::string& name : nodes[i].output()) producers.emplace(name, i);
  }
  std::vector<std::vector<int>> readers(nodes.size());
  std::vector<int> awaited(nodes.size());
  std::set<int> ready;
  for (int i = 0; i < nodes.size(); ++i) {
    std::set<std::string> used;
    note_uses_of(nodes[i], used);
    for (const std::string& name : used) {
      const auto producer = producers.find(name);
      if (producer == producers.end() || producer->second == i) continue;
      readers[producer->second].push_back(i);
      ++awaited[i];
    }
    if (awaited[i] == 0) ready.insert(i);
  }
  std::vector<int> order;
  while (!ready.empty()) {
    order.push_back(*ready.begin());
    ready.erase(ready.begin());
    for (const int reader : readers[order.back()]) {
      --awaited[reader];
      if (awaited[reader] == 0) ready.insert(reader);
    }
  }
  for (int i = 0; i < nodes.size(); ++i) {
    if (awaited[i] != 0) order.push_back(i);
  }
  return order;
}

}  // namespace rvdla::compiler::from_onnx

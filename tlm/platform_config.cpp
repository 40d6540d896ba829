// Apart from platform.cpp, so that a program which only reads settings links no SystemC.

#include "tlm/platform.hpp"

namespace rvdla::sim {

bool PlatformConfig::runs_verilog(const PluginConfig& plugin) const {
  if (!plugin.verilog) return false;
  if (!plugin.has_model() || rtl.plugins == PluginChoice::Verilog) return true;
  return plugin.prefers_verilog && rtl.plugins == PluginChoice::AsStated;
}

const PluginConfig* PlatformConfig::users_core() const {
  for (const PluginConfig& plugin : plugins) {
    if (plugin.kind == PluginKind::Core && runs_verilog(plugin)) return &plugin;
  }
  return nullptr;
}

}  // namespace rvdla::sim

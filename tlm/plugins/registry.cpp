#include "tlm/plugins/registry.hpp"

#include <dlfcn.h>

#include "support/error.hpp"
#include "tlm/devices/alarm.hpp"
#include "tlm/devices/dma.hpp"

namespace rvdla::sim {
namespace {

using Maker = std::function<void(Site&)>;

void make_alarm(Site& site) {
  auto& alarm = site.make<Alarm>(site.name().c_str(), site.clock());
  site.map(alarm.socket);
  alarm.interrupt.out(site.interrupt());
}

void make_dma(Site& site) {
  auto& dma = site.make<Dma>(site.name().c_str(), site.clock(), site.bus());
  site.map(dma.socket);
  site.complex.bus.add_master(dma.master(), dma.memory_socket);
  dma.interrupt.out(site.interrupt());
  dma.on_start = [&site](Cycles at) { site.complex.bus.reschedule(at); };
  dma.on_idle = [&site](Cycles start, Cycles end) { site.worked(start, end); };
}

Maker find_builtin(const PluginConfig& plugin) {
  static const std::map<std::string, Maker> kBuiltins{{"alarm", make_alarm}, {"dma", make_dma}};
  const auto found = kBuiltins.find(plugin.builtin);
  if (found != kBuiltins.end()) return found->second;
  throw InputError("plug-in {}: model.builtin is \"{}\", but must be alarm or dma", plugin.name,
                   plugin.builtin);
}

// The library is never closed, because its objects last until the process ends.
Maker load_library(const PluginConfig& plugin) {
  void* library = dlopen(plugin.library.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) throw InputError("plug-in {}: cannot load {}", plugin.name, dlerror());
  const auto version = reinterpret_cast<unsigned (*)()>(dlsym(library, "rvdla_plugin_interface"));
  if (version != nullptr && version() != kPluginInterface) {
    throw InputError(
        "plug-in {}: {} was built for version {} of the plug-in interface, and this rvdla has "
        "version {}; build it again",
        plugin.name, plugin.library, version(), kPluginInterface);
  }
  const auto entry = reinterpret_cast<void (*)(Slot&)>(dlsym(library, "rvdla_plugin"));
  if (version == nullptr || entry == nullptr) {
    throw InputError("plug-in {}: {} has no entry point; RVDLA_PLUGIN defines one", plugin.name,
                     plugin.library);
  }
  return entry;
}

}  // namespace

void make_model(Site& site) {
  const PluginConfig& plugin = site.config;
  const Maker make = plugin.library.empty() ? find_builtin(plugin) : load_library(plugin);
  make(site);
  site.check_settings();
}

}  // namespace rvdla::sim

// Which layers the plug-ins take.

#include <fmt/format.h>

#include <boost/algorithm/string/erase.hpp>

#include "compiler/dla/plan.hpp"
#include "compiler/operators/kernel_calls.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace rvdla::compiler {
namespace {

std::uint32_t kernel_of(const Claim& claim) {
  std::vector<std::string> names;
  for (const KernelRow& row : kernel_rows()) {
    names.push_back(boost::erase_all_copy(std::string(row.function), "_nhwc"));
    if (names.back() == claim.kernel) return row.kernel;
  }
  throw InputError("plug-in {}: it claims \"{}\", which is no kernel{}", claim.plugin, claim.kernel,
                   suggest(claim.kernel, names));
}

const rvdla_window* window_in(const KernelConfig& config) {
  if (const auto* with_range = std::get_if<rvdla_window_config>(&config))
    return &with_range->window;
  return std::get_if<rvdla_window>(&config);
}

bool suits_window(const Claim& claim, const KernelCall& call) {
  if (!claim.window && !claim.stride && !claim.max_padding) return true;
  const rvdla_window* window = window_in(call.config);
  if (window == nullptr) {
    throw InputError("plug-in {}: {} has no window, stride or padding to claim", claim.plugin,
                     claim.kernel);
  }
  const auto both_are = [](std::optional<std::uint32_t> wanted, std::uint32_t y, std::uint32_t x) {
    return !wanted || (y == *wanted && x == *wanted);
  };
  if (claim.window && !both_are(1, window->dilation_y, window->dilation_x)) return false;
  const std::uint32_t padding =
      std::max({window->pad_top, window->pad_left, window->pad_bottom, window->pad_right});
  return both_are(claim.window, window->kernel_height, window->kernel_width) &&
         both_are(claim.stride, window->stride_y, window->stride_x) &&
         padding <= claim.max_padding.value_or(padding);
}

bool suits(const Claim& claim, const KernelCall& call) {
  const rvdla_loadable_tensor& first = call.operands[0].record;
  if (call.kernel != kernel_of(claim)) return false;
  if (!claim.type.empty() && claim.type != type_name(first.element_type)) return false;
  return first.shape[first.rank - 1] % claim.channel_multiple == 0 && suits_window(claim, call);
}

}  // namespace

std::string claimant_of(const Compilation& compilation, const Node& node) {
  if (compilation.target.claims.empty()) return {};
  const std::vector<KernelCall> calls = kernel_calls(compilation.graph, node);
  for (const Claim& claim : compilation.target.claims) {
    const auto is_suited = [&claim](const KernelCall& call) { return suits(claim, call); };
    if (!calls.empty() && std::all_of(calls.begin(), calls.end(), is_suited)) return claim.plugin;
  }
  return {};
}

}  // namespace rvdla::compiler

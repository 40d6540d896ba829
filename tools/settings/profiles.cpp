#include "tools/settings/profiles.hpp"

#include <fmt/format.h>

#include <map>

#include "support/error.hpp"
#include "support/text_proto.hpp"

namespace rvdla::tools {
namespace {

constexpr const char* kBuiltIn =
#include "spec/core_profiles.inc"
    ;

using Profiles = std::map<std::string, settings::Timing>;

const settings::Timing& find(const Profiles& profiles, const std::string& name,
                             std::string_view setting) {
  if (const auto found = profiles.find(name); found != profiles.end()) return found->second;
  std::vector<std::string> names;
  for (const auto& entry : profiles) names.push_back(entry.first);
  throw InputError("{} is \"{}\", but must be one of {}", setting, name, fmt::join(names, ", "));
}

void add(const settings::Profile& profile, Profiles& profiles) {
  if (profile.name().empty()) throw InputError("core.profiles: a profile has no name");
  const std::string where = fmt::format("core.profiles: {}", profile.name());
  settings::Timing timing;
  if (profile.has_base()) timing = find(profiles, profile.base(), where + ": base");
  timing.MergeFrom(profile.timing());

  std::vector<std::string> missing;
  for (int i = 0; i < settings::Timing::descriptor()->field_count(); ++i) {
    const auto* field = settings::Timing::descriptor()->field(i);
    if (!field->has_default_value() && !settings::Timing::GetReflection()->HasField(timing, field))
      missing.push_back(field->name());
  }
  if (!missing.empty()) {
    throw InputError("{} needs a base profile, or these costs: {}", where,
                     fmt::join(missing, ", "));
  }
  if (!profiles.emplace(profile.name(), timing).second) {
    throw InputError("{}: there is already a profile of that name", where);
  }
}

}  // namespace

core::Timing resolve_timing(const settings::Core& core) {
  settings::Core built_in;
  parse_text_proto(kBuiltIn, "core_profiles.txtpb", built_in);
  Profiles profiles;
  for (const settings::Profile& profile : built_in.profiles()) add(profile, profiles);
  for (const settings::Profile& profile : core.profiles()) add(profile, profiles);

  settings::Timing chosen = find(profiles, core.profile(), "core.profile");
  chosen.MergeFrom(core.timing());
  core::Timing timing;
  timing.load = chosen.load();
  timing.load_use = chosen.load_use();
  timing.store = chosen.store();
  timing.split_access = chosen.split_access();
  timing.atomic = chosen.atomic();
  timing.multiply = chosen.multiply();
  timing.multiply_high = chosen.multiply_high();
  timing.multiply_bits_per_cycle = chosen.multiply_bits_per_cycle();
  timing.divide = chosen.divide();
  timing.divide_by_zero = chosen.divide_by_zero();
  timing.dot_product = chosen.dot_product();
  timing.jump = chosen.jump();
  timing.branch_taken = chosen.branch_taken();
  timing.branch_not_taken = chosen.branch_not_taken();
  timing.split_target = chosen.split_target();
  timing.csr = chosen.csr();
  timing.fence_i = chosen.fence_i();
  timing.trap = chosen.trap();
  timing.mret = chosen.mret();
  timing.wake = chosen.wake();
  timing.stages = chosen.stages();
  timing.fetch_words = chosen.fetch_words();
  timing.fetch_requests = chosen.fetch_requests();
  timing.fetch_aligner = chosen.fetch_aligner();
  timing.divide_per_leading_bit = chosen.divide_per_leading_bit();
  timing.csr_write_flush = chosen.csr_write_flush();
  timing.csr_status_flush = chosen.csr_status_flush();
  timing.illegal_instruction = chosen.illegal_instruction();
  timing.fence_refetches = chosen.fence_refetches();
  timing.wfi = chosen.wfi();
  return timing;
}

}  // namespace rvdla::tools

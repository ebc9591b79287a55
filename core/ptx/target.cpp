#include "core/ptx/target.h"

#include <fmt/core.h>

#include "core/base/text.h"

namespace warpglass::ptx {

bool Target::runs_on(uint32_t compute_capability) const {
  if (features == Features::specific) return compute_capability == capability;
  return compute_capability >= capability &&
         (features == Features::portable || compute_capability / 10 == capability / 10);
}

std::string Target::name() const {
  if (features == Features::portable) return std::to_string(capability);
  return fmt::format("{}{}", capability, features == Features::family ? 'f' : 'a');
}

std::string Target::devices() const {
  const std::string first = fmt::format("compute capability {}.{}", capability / 10, capability % 10);
  if (features == Features::specific) return "exactly " + first;
  return first +
         (features == Features::family ? fmt::format(" or a later {}.x", capability / 10) : " or later");
}

std::optional<Target> target_named(std::string_view name) {
  if (!name.starts_with("sm_") && !name.starts_with("compute_")) return std::nullopt;
  name.remove_prefix(name.find('_') + 1);
  Target target;
  if (name.ends_with('a') || name.ends_with('f')) {
    target.features = name.back() == 'a' ? Target::Features::specific : Target::Features::family;
    name.remove_suffix(1);
  }
  target.capability = name.size() == 2 || name.size() == 3 ? parse_unsigned(name).value_or(0) : 0;
  return target.capability >= 10 ? std::optional(target) : std::nullopt;
}

std::optional<Target> target_in(std::string_view text) {
  const size_t at = text.find("sm_", text.find(".target"));
  if (at == std::string_view::npos) return std::nullopt;
  return target_named(text.substr(at, text.find_first_of(", \t\r\n", at) - at));
}

}  // namespace warpglass::ptx

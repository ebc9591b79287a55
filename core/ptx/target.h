#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace warpglass::ptx {

/// An architecture that PTX is written for. Among the targets that a device can run, the greatest is the
/// best.
struct Target {
  enum class Features : uint8_t {
    portable,  ///< sm_90, for every later device too.
    family,    ///< sm_100f, for later devices of the same major version.
    specific,  ///< sm_90a, for that compute capability alone.
  };

  uint32_t capability = 0;  ///< 90 for 9.0.
  Features features = Features::portable;

  bool runs_on(uint32_t compute_capability) const;
  std::string name() const;  ///< "90a"
  /// For a message: "compute capability 9.0 or later".
  std::string devices() const;

  auto operator<=>(const Target&) const = default;
};

/// Reads "sm_90a" or "compute_90a".
std::optional<Target> target_named(std::string_view name);

/// What the first .target directive of a text names, without parsing the rest.
std::optional<Target> target_in(std::string_view text);

}  // namespace warpglass::ptx

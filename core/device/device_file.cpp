#include "core/device/device_file.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <filesystem>

#include "core/base/errors.h"
#include "core/base/files.h"
#include "core/base/text.h"
#include "core/base/toml.h"
#include "core/device/fields.h"

namespace warpglass::device {
namespace {

struct Preset {
  const char* name;
  const char* text;
};

constexpr Preset kPresets[] = {
#include "resources/device_presets.inc"
};

TomlValue preset_file(const std::string& name, const std::string& where) {
  for (const Preset& preset : kPresets) {
    if (preset.name == lower_case(name)) return parse_toml(preset.text, name + ".toml");
  }
  throw InputError(fmt::format("{}{}unknown device '{}'; give a .toml device file or one of {}", where,
                               where.empty() ? "" : ": ", name, joined(preset_names())));
}

/// DRAM's bandwidth and latency are given in SM cycles, so they follow the clocks unless given as well.
void follow_clocks(Parameters& parameters, const Parameters& overrides) {
  const auto value_in = [](const Parameters& from, const std::string& key) {
    return from.contains(key) ? parse_real(from.at(key).text).value_or(0) : 0;
  };
  const auto change_of = [&](const std::string& clock) {
    const double before = value_in(parameters, clock);
    const double after = value_in(overrides, clock);
    return before > 0 && after >= kMinClock && after <= kMaxClock ? after / before : 1;
  };
  const double sm = change_of("sm_clock_mhz");
  const double dram = change_of("dram_clock_mhz");
  const auto rescale = [&](const std::string& key, double fixed, double factor) {
    const double value = value_in(parameters, key);
    if (factor != 1 && value > 0)
      parameters.at(key).text = std::to_string(std::max(1LL, std::llround(fixed + (value - fixed) * factor)));
  };
  rescale("dram.bytes_per_cycle", 0, dram / sm);
  // What DRAM adds to L2's latency is mostly its own access time, which no clock changes.
  rescale("dram.latency", value_in(parameters, "l2.latency"), sm);
}

void overlay(Parameters& parameters, const Parameters& overrides) {
  follow_clocks(parameters, overrides);
  // Sets or ways alone divide the capacity. So if the base gives only one of them, an override replaces it.
  for (const std::string level : {"l1", "l2"}) {
    const std::string sets = level + ".sets";
    const std::string ways = level + ".ways";
    const bool stood_alone = parameters.contains(sets) != parameters.contains(ways);
    if (stood_alone && (overrides.contains(sets) || overrides.contains(ways))) {
      parameters.erase(sets);
      parameters.erase(ways);
    }
  }
  for (const auto& [key, parameter] : overrides) parameters[key] = parameter;
}

std::string text_of(const TomlValue& value) {
  if (value.kind != TomlValue::Kind::array) return value.scalar();
  std::vector<std::string> items;
  items.reserve(value.items.size());
  for (const TomlValue& item : value.items) items.push_back(item.scalar());
  return joined(items);
}

Parameters parameters_of(const TomlValue& file);

/// A file need not describe time. It gets that from the preset whose compute capability is nearest.
Parameters with_assumed_time(Parameters own) {
  const auto capability_of = [](const Parameters& parameters) {
    const auto found = parameters.find("compute_capability");
    return found != parameters.end() ? parse_real(found->second.text).value_or(0) : 0;
  };
  const std::vector<std::string> keys = time_keys();
  if (std::ranges::all_of(keys, [&](const std::string& key) { return own.contains(key); })) return own;
  std::vector<Parameters> presets;
  for (const std::string& name : preset_names()) presets.push_back(parameters_of(preset_file(name, "")));
  const Parameters nearest = std::ranges::min(presets, {}, [&](const Parameters& preset) {
    return std::abs(capability_of(preset) - capability_of(own));
  });
  for (const std::string& key : keys) own.try_emplace(key, Parameter{nearest.at(key).text, "assumed"});
  return own;
}

Parameters parameters_of(const TomlValue& file) {
  Parameters own;
  for (const TomlValue& value : file.flattened()) {
    if (value.key == "title" || value.key == "base") continue;
    std::string key = value.key;
    std::string origin = "assumed";
    for (const std::string section : {"documented", "measured", "fitted", "assumed"}) {
      if (value.key.starts_with(section + ".")) {
        origin = section;
        key.erase(0, section.size() + 1);
      }
    }
    if (!own.emplace(key, Parameter{text_of(value), origin, value.where}).second) {
      value.fail(fmt::format("'{}' is given twice", key));
    }
  }
  const TomlValue* base = file.find("base");
  if (base == nullptr) return with_assumed_time(std::move(own));
  Parameters parameters = parameters_of(preset_file(base->string(), base->where));
  overlay(parameters, own);
  return parameters;
}

}  // namespace

std::vector<std::string> preset_names() {
  std::vector<std::string> names;
  for (const Preset& preset : kPresets) names.emplace_back(preset.name);
  return names;
}

Device load_device(const std::string& name_or_path, const Settings& settings,
                   const std::map<std::string, std::string>& locations) {
  const auto location_of = [&](const std::string& key) {
    return locations.contains(key) ? locations.at(key) : "";
  };
  const bool is_file = names_toml_file(name_or_path);
  const TomlValue file = is_file ? read_toml(name_or_path) : preset_file(name_or_path, location_of("device"));

  Parameters parameters = parameters_of(file);
  Parameters overrides;
  for (const auto& [key, text] : settings) overrides[key] = {text, "set", location_of(key)};
  overlay(parameters, overrides);

  const std::string name =
      is_file ? std::filesystem::path(name_or_path).stem().string() : lower_case(name_or_path);
  Device device = device_from(name, parameters);
  const TomlValue* title = file.find("title");
  device.title = title != nullptr ? title->string() : name;
  device.settings = settings;
  return device;
}

}  // namespace warpglass::device

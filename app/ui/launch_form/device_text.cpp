#include "app/ui/launch_form/device_text.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/text.h"
#include "core/base/toml.h"

namespace warpglass::ui {
namespace {

/// Integers and lists of integers are written unquoted. Any other value is written as a string.
std::string toml_value(const std::string& text) {
  const auto is_bare = [](const std::string& item) {
    const auto number = parse_unsigned(item);
    return number && *number <= INT64_MAX && std::to_string(*number) == item;
  };
  const std::vector<std::string> items = split(text, ',');
  if (!std::ranges::all_of(items, is_bare)) return toml_string(text);
  return items.size() == 1 ? items[0] : fmt::format("[{}]", joined(items));
}

}  // namespace

std::string device_text(const std::string& title, const device::Figures& parameters) {
  std::map<std::string, std::string> sections;
  for (const auto& [key, parameter] : parameters)
    sections[parameter.origin] += fmt::format("{} = {}\n", key, toml_value(parameter.text));
  std::string text = fmt::format("title = {}\n", toml_string(title));
  for (const auto& [origin, lines] : sections) text += fmt::format("\n[{}]\n{}", origin, lines);
  return text;
}

}  // namespace warpglass::ui

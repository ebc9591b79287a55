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
  return items.size() == 1 ? items[0] : toml_array(items);
}

}  // namespace

std::string device_text(const std::string& title, const device::Parameters& parameters) {
  std::map<std::string, TomlTable> sections;
  for (const auto& [key, parameter] : parameters)
    sections[parameter.origin].add_dotted(key, toml_value(parameter.text));
  TomlTable root;
  root.add("title", toml_string(title));
  std::string text = root.lines();
  for (const auto& [origin, table] : sections) text += table.section(fmt::format("[{}]", origin));
  return text;
}

}  // namespace warpglass::ui

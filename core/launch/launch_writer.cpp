#include "core/launch/launch_writer.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cmath>

#include "core/base/errors.h"
#include "core/base/files.h"
#include "core/base/text.h"
#include "core/base/toml.h"
#include "core/compile/flags.h"
#include "core/launch/npy.h"

namespace warpglass::launch {
namespace {

namespace fs = std::filesystem;

/// Bare only where the reader gives back the same text: 0x10 and 1e3 are quoted.
std::string scalar_text(const std::string& text) {
  const std::optional<double> real = parse_real(text);
  const bool is_plain = real && std::abs(*real) < 1e15 &&
                        (text == std::to_string(static_cast<int64_t>(*real)) ||
                         (text == fmt::format("{:#}", *real) && text.find('e') == std::string::npos));
  return is_plain || text == "true" || text == "false" ? text : toml_string(text);
}

/// A long list is spread over lines, since the reader bounds their length.
std::string list_text(const std::vector<std::string>& items) {
  constexpr size_t kLongestList = 100;
  std::string text = "[";
  size_t line_start = 0;
  for (const std::string& item : items) {
    if (text.size() > 1) {
      const bool wraps = text.size() - line_start + item.size() > kLongestList;
      if (wraps) line_start = text.size();
      text += wraps ? ",\n  " : ", ";
    }
    text += item;
  }
  return text + ']';
}

std::string key_text(const std::string& key) {
  const bool is_bare = !key.empty() && std::ranges::all_of(key, [](unsigned char letter) {
    return letter < 0x80 && (std::isalnum(letter) != 0 || letter == '_');
  });
  return is_bare ? key : toml_string(key);
}

std::string sizes_text(const Dim3& size) {
  const size_t count = size[2] != 1 ? 3 : size[1] != 1 ? 2 : 1;
  return fmt::format("[{}]", fmt::join(size.begin(), size.begin() + count, ", "));
}

class LaunchWriter {
 public:
  LaunchWriter(const LaunchFile& file, const fs::path& folder)
      : file_(file), folder_(fs::absolute(folder / ".")) {}

  std::string text() const {
    std::string text =
        fmt::format("source = {}\ndevice = {}\n", toml_string(moved(file_.source)), toml_string(device()));
    text += section("compile", compile_lines());
    std::string settings;
    for (const auto& [key, value] : file_.settings)
      settings += fmt::format("{} = {}\n", key_text(key), scalar_text(value));
    text += section("set", settings);
    text += section("buffers", spec_lines(file_.buffers));
    text += section("variables", spec_lines(file_.variables));
    for (const LaunchSpec& launch : file_.launches) text += section("[launch]", launch_lines(launch));
    return text;
  }

 private:
  static std::string section(std::string_view name, const std::string& lines) {
    return lines.empty() ? "" : fmt::format("\n[{}]\n{}", name, lines);
  }

  /// Links among the folders are followed, as ".." will follow them. The file keeps its own name.
  std::string moved(const fs::path& path) const {
    const fs::path whole = fs::absolute(path);
    std::error_code error;
    const fs::path way = fs::relative(whole.parent_path(), folder_, error);
    return (error || way.empty() ? whole : (way / whole.filename()).lexically_normal()).string();
  }

  std::string device() const {
    if (!names_toml_file(file_.device)) return file_.device;
    const std::string path = moved(file_.device);
    return names_toml_file(path) ? path : "./" + path;
  }

  std::string compile_lines() const {
    const compile::Options& options = file_.compile;
    std::vector<std::string> flags = compile::with_paths(
        options.flags, options.flags_folder, [this](const fs::path& path) { return moved(path); });
    for (std::string& flag : flags) flag = toml_string(flag);
    std::string lines = flags.empty() ? "" : fmt::format("flags = {}\n", list_text(flags));
    if (options.compile_commands)
      lines += fmt::format("commands = {}\n", toml_string(moved(*options.compile_commands)));
    return lines;
  }

  std::string arguments_text(const std::vector<Argument>& arguments) const {
    std::vector<std::string> items;
    items.reserve(arguments.size());
    for (const Argument& argument : arguments) {
      if (!argument.fields.empty()) {
        items.push_back(arguments_text(argument.fields));
      } else {
        items.push_back(has_npy_extension(argument.text) ? toml_string(moved(file_.folder / argument.text))
                                                         : scalar_text(argument.text));
      }
    }
    return list_text(items);
  }

  std::string spec_text(const BufferSpec& spec) const {
    if (spec.is_auto) return toml_string("auto");
    std::vector<std::string> keys;
    const auto add = [&](std::string_view key, const auto& value) {
      keys.push_back(fmt::format("{} = {}", key, value));
    };
    if (!spec.type.empty()) add("type", toml_string(spec.type));
    if (spec.count) add("count", *spec.count);
    if (!spec.shape.empty()) add("shape", fmt::format("[{}]", fmt::join(spec.shape, ", ")));
    if (!spec.file.empty()) add("file", toml_string(moved(spec.file)));
    if (!spec.values.empty()) add("values", arguments_text(spec.values));
    if (!spec.fill.empty()) add("fill", scalar_text(spec.fill));
    if (!spec.min.empty()) add("min", scalar_text(spec.min));
    if (!spec.max.empty()) add("max", scalar_text(spec.max));
    if (!spec.step.empty()) add("step", scalar_text(spec.step));
    if (spec.seed != 0) add("seed", spec.seed);
    if (spec.holds_locks) add("locks", *spec.holds_locks);
    if (spec.address) add("address", fmt::format("{:#x}", *spec.address));
    if (spec.holds_pointers) add("pointers", true);
    return fmt::format("{{ {} }}", joined(keys));
  }

  std::string spec_lines(const std::vector<BufferSpec>& specs) const {
    std::string lines;
    for (const BufferSpec& spec : specs)
      lines += fmt::format("{} = {}\n", key_text(spec.name), spec_text(spec));
    return lines;
  }

  std::string launch_lines(const LaunchSpec& launch) const {
    std::string lines = launch.kernel.empty() ? "" : fmt::format("kernel = {}\n", toml_string(launch.kernel));
    lines += fmt::format("{} = {}\n", launch.threads ? "threads" : "grid",
                         sizes_text(launch.threads.value_or(launch.grid)));
    if (launch.block) lines += fmt::format("block = {}\n", sizes_text(*launch.block));
    if (launch.shared_bytes != 0) lines += fmt::format("shared = {}\n", launch.shared_bytes);
    if (launch.registers) lines += fmt::format("registers = {}\n", *launch.registers);
    return lines + fmt::format("args = {}\n", arguments_text(launch.arguments));
  }

  const LaunchFile& file_;
  fs::path folder_;
};

}  // namespace

std::string launch_file_text(const LaunchFile& file, const fs::path& folder) {
  std::string text = LaunchWriter(file, folder).text();
  parse_toml(text, "the new launch file");
  return text;
}

bool is_as_written(const fs::path& path, const LaunchFile& file) {
  try {
    const std::string text = launch_file_text(file, path.parent_path());
    return read_file(path, text.size()) == text;
  } catch (const InputError&) {
    return false;
  }
}

}  // namespace warpglass::launch

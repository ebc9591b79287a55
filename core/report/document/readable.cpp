#include "core/report/document/readable.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <span>

#include "core/report/derived.h"
#include "core/report/document/call_text.h"

namespace warpglass::report {
namespace {

std::string three_digits(double value) {
  return std::abs(value) >= 100 ? fmt::format("{:.0f}", value) : fmt::format("{:.3g}", value);
}

std::string scaled(double value, double step, std::span<const std::string_view> units) {
  size_t unit = 0;
  for (; std::abs(value) >= step - 0.5 && unit + 1 < units.size(); ++unit) value /= step;
  return fmt::format("{} {}", three_digits(value), units[unit]);
}

}  // namespace

std::string with_commas(uint64_t count) {
  std::string text = std::to_string(count);
  for (size_t end = text.size(); end > 3; end -= 3) text.insert(end - 3, 1, ',');
  return text;
}

std::string readable_count(double count) {
  static constexpr std::array<std::string_view, 6> kUnits = {"", "k", "M", "G", "T", "P"};
  if (std::abs(count) >= 9999.5) return scaled(count, 1000, kUnits);
  return count >= 1000 ? with_commas(std::llround(count)) : three_digits(count);
}

std::string readable_bytes(double bytes) {
  static constexpr std::array<std::string_view, 6> kUnits = {"B", "KiB", "MiB", "GiB", "TiB", "PiB"};
  return scaled(bytes, 1024, kUnits);
}

std::string readable_percent(double pct) {
  if (pct > 0 && pct < 0.1) return "<0.1%";
  if (pct > 99.9 && pct < 100) return ">99.9%";
  return three_digits(std::round(pct * 10) / 10) + '%';
}

std::string readable_duration(double nanoseconds) {
  static constexpr std::array<std::string_view, 4> kUnits = {"ns", "µs", "ms", "s"};
  return scaled(nanoseconds, 1000, kUnits);
}

std::string rounded_percent(double pct) { return readable_percent(pct < 1 ? pct : std::round(pct)); }

std::string readable_size(const Dim3& size) {
  if (size[2] != 1) return fmt::format("{}×{}×{}", size[0], size[1], size[2]);
  return size[1] != 1 ? fmt::format("{}×{}", size[0], size[1]) : std::to_string(size[0]);
}

std::string counted(uint64_t count, std::string_view noun) {
  const char* plural = noun.ends_with('s') || noun.ends_with("ch") ? "es" : "s";
  return fmt::format("{} {}{}", with_commas(count), noun, count == 1 ? "" : plural);
}

std::string readable_location(std::string_view file, uint32_t line) {
  return fmt::format("{}:{}", file.substr(file.find_last_of("/\\") + 1), line);
}

std::string readable_name(std::string_view key) {
  std::string label(key);
  std::ranges::replace(label, '_', ' ');
  if (!label.empty()) label[0] = static_cast<char>(std::toupper(static_cast<unsigned char>(label[0])));
  return label;
}

std::string_view source_text(const Line& line) {
  const std::string_view text = line.text;
  return text.substr(std::min(text.size(), text.find_first_not_of(" \t")));
}

std::string device_label(const Device& device) {
  std::string label = device.title.empty() ? device.name : device.title;
  if (label.empty()) {
    label = device.compute_capability.empty()
                ? "unknown GPU"
                : fmt::format("GPU of compute capability {}", device.compute_capability);
  }
  for (const auto& [key, value] : device.settings) label += fmt::format(", {}={}", key, value);
  return label;
}

std::string context_of(const Report& report, const Kernel& kernel) {
  const auto size_text = [&](const Dim3& size, const char* total_name) {
    if (size != kUnknownSize) return readable_size(size);
    const auto total = value_of(kernel.counters, total_name);
    return total ? fmt::format("of {}", *total) : std::string("unknown");
  };
  std::string context =
      fmt::format("grid {}, block {} · {} · {}", size_text(kernel.grid, "launch__grid_size"),
                  size_text(kernel.block, "launch__block_size"), device_label(report.device), report.origin);
  if (kernel.measurement && kernel.measurement->repeats > 1) {
    context += fmt::format(" over {}", counted(kernel.measurement->repeats, "run"));
  }
  if (kernel.sampled_fraction.value_or(1) < 1) {
    context += fmt::format(" from {} of the work", readable_percent(100 * *kernel.sampled_fraction));
  }
  return context;
}

std::string caption_of(const Report& report, const Kernel& kernel) {
  const std::string caption = short_kernel_name(kernel.name) + " · " + context_of(report, kernel);
  return kernel.status == Status::completed ? caption
                                            : fmt::format("{} · incomplete ({})", caption, kernel.status);
}

}  // namespace warpglass::report

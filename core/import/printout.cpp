#include "core/import/printout.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/errors.h"

namespace warpglass::ncu {
namespace {

// Beyond these, the report would be too large to read again.
constexpr size_t kMaxLaunches = 100'000;
constexpr size_t kMaxValues = 2'000'000;
constexpr size_t kMaxLines = 8'000'000;

[[noreturn]] void refuse_size(const std::string& file, size_t limit, std::string_view what) {
  throw InputError(
      fmt::format("{} has more than {} {}, which is the limit; choose fewer with ncu's --kernel-name, "
                  "--launch-count or --metrics",
                  file, limit, what));
}

}  // namespace

Printout::Printout(std::string_view text, std::string file, std::stop_token stop)
    : file_(std::move(file)), stop_(std::move(stop)) {
  while (true) {
    const auto end = std::ranges::find_if(text, [](char c) { return c == '\n' || c == '\r'; });
    lines_.emplace_back(text.begin(), end);
    if (end == text.end()) return;
    if (lines_.size() > kMaxLines) refuse_size(file_, kMaxLines, "lines");
    text.remove_prefix(lines_.back().size());
    text.remove_prefix(text.starts_with("\r\n") ? 2 : 1);
  }
}

size_t Printout::add_launch(PrintedLaunch launch) {
  if (launches.size() == kMaxLaunches) refuse_size(file_, kMaxLaunches, "launches");
  launches.push_back(std::move(launch));
  return launches.size() - 1;
}

void Printout::add_value(size_t launch, PrintedValue value) {
  if (stop_.stop_requested()) throw Cancelled();
  if (++values_ > kMaxValues) refuse_size(file_, kMaxValues, "values");
  launches[launch].values.push_back(std::move(value));
}

void Printout::fail(size_t index, std::string_view message) const {
  throw InputError(fmt::format("{}:{}: {}", file_, index + 1, message));
}

}  // namespace warpglass::ncu

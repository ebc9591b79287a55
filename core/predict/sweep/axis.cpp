#include "core/predict/sweep/axis.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/errors.h"
#include "core/base/text.h"

namespace warpglass::sweep {
namespace {

[[noreturn]] void refuse_axis(const std::string& text, const std::string& why) {
  throw InputError(
      fmt::format("--vary {}: {}. The forms are KEY=A,B,C; KEY=1..8; KEY=0..64+16; KEY=32..1024*2; "
                  "and KEY+KEY=A/B,C/D for keys that change together",
                  text, why));
}

/// The values of "FIRST..LAST", with "+STEP" or "*FACTOR"; anything else stands for itself.
std::vector<std::string> expand(const std::string& item, const std::string& text) {
  const size_t dots = item.find("..");
  const auto first = parse_unsigned(item.substr(0, dots));
  if (dots == std::string::npos || !first) return {item};
  const size_t sign = item.find_first_of("+*", dots);
  const bool multiplies = sign != std::string::npos && item[sign] == '*';
  const auto last = parse_unsigned(item.substr(dots + 2, sign - dots - 2));
  const auto step =
      sign == std::string::npos ? std::optional<uint64_t>(1) : parse_unsigned(item.substr(sign + 1));
  if (!last || !step || *last < *first || *step <= (multiplies ? 1U : 0U) || (multiplies && *first == 0))
    refuse_axis(text, fmt::format("'{}' is not an ascending range of whole numbers", item));
  std::vector<std::string> values;
  for (uint64_t value = *first;; value = multiplies ? value * *step : value + *step) {
    if (values.size() == kMaxPoints)
      refuse_axis(text, fmt::format("a sweep can have at most {} points", kMaxPoints));
    values.push_back(std::to_string(value));
    if (multiplies ? *step > *last / value : *step > *last - value) return values;
  }
}

}  // namespace

Axis parse_axis(const std::string& text) {
  const size_t equals = text.find('=');
  if (equals == std::string::npos) refuse_axis(text, "it has no values");
  Axis axis{split(text.substr(0, equals), '+')};
  if (axis.keys.empty() || std::ranges::count(axis.keys, "") != 0) refuse_axis(text, "a key is empty");
  for (const std::string& item : split(text.substr(equals + 1), ',')) {
    const std::vector<std::string> parts = axis.keys.size() > 1 ? split(item, '/') : std::vector{item};
    if (parts.empty() || std::ranges::count(parts, "") != 0) refuse_axis(text, "a value is empty");
    if (parts.size() == 1) {
      for (const std::string& value : expand(item, text)) axis.steps.emplace_back(axis.keys.size(), value);
    } else if (parts.size() == axis.keys.size()) {
      axis.steps.push_back(parts);
    } else {
      refuse_axis(text, fmt::format("'{}' has {} values for {} keys", item, parts.size(), axis.keys.size()));
    }
    if (axis.steps.size() > kMaxPoints)
      refuse_axis(text, fmt::format("a sweep can have at most {} points", kMaxPoints));
  }
  if (axis.steps.empty()) refuse_axis(text, "it has no values");
  return axis;
}

std::vector<std::string> keys_of(const std::vector<Axis>& axes) {
  std::vector<std::string> keys;
  for (const Axis& axis : axes) keys.insert(keys.end(), axis.keys.begin(), axis.keys.end());
  return keys;
}

uint64_t count_points(const std::vector<Axis>& axes) {
  if (axes.empty()) throw InputError("say what to vary, as in --vary block=64,128,256");
  const std::vector<std::string> keys = keys_of(axes);
  for (const std::string& key : keys) {
    if (std::ranges::count(keys, key) > 1) throw InputError(fmt::format("'{}' is varied twice", key));
  }
  uint64_t points = 1;
  for (const Axis& axis : axes) {
    points *= axis.steps.size();
    if (points == 0 || points > kMaxPoints)
      throw InputError(fmt::format("a sweep has 1 to {} points", kMaxPoints));
  }
  return points;
}

std::vector<std::string> values_at(const std::vector<Axis>& axes, uint64_t point) {
  std::vector<std::string> values;
  for (auto axis = axes.rbegin(); axis != axes.rend(); point /= axis++->steps.size()) {
    const std::vector<std::string>& step = axis->steps[point % axis->steps.size()];
    values.insert(values.begin(), step.begin(), step.end());
  }
  return values;
}

Shard parse_shard(const std::string& text) {
  const std::vector<std::string> parts = split(text, '/');
  if (parts.size() != 2) throw InputError(fmt::format("--shard takes I/N, such as 2/8, not '{}'", text));
  const uint64_t count = parse_bounded(parts[1], 1, kMaxPoints, "the N of --shard I/N");
  return {parse_bounded(parts[0], 0, count, "the I of --shard I/N"), count};
}

}  // namespace warpglass::sweep

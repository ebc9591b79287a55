#include "core/import/numeral.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/base/text.h"

namespace warpglass::ncu {
namespace {

constexpr size_t kMaxNumeralBytes = 100;

bool is_digits(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, [](char c) { return c >= '0' && c <= '9'; });
}

/// With an apostrophe for each mark that only ever groups digits.
std::string with_plain_groups(std::string_view text) {
  std::string plain(text);
  // A space, its narrow and thin forms, a curly apostrophe, and Latin-1's no-break space.
  for (const std::string_view mark : {" ", "\u202f", "\u2009", "\u2019", "\xa0"}) {
    for (size_t at = plain.find(mark); at != std::string::npos; at = plain.find(mark, at)) {
      plain.replace(at, mark.size(), 1, '\'');
    }
  }
  return plain;
}

/// The digits of "1234", "1,234,567" or India's "12,34,567".
std::optional<std::string> ungrouped(std::string_view whole, char mark) {
  const std::vector<std::string> groups =
      split(whole, whole.find('\'') != std::string_view::npos ? '\'' : mark);
  if (!std::ranges::all_of(groups, is_digits)) return std::nullopt;
  if (groups.size() == 1) return groups[0];
  const size_t inner = groups[1].size() == 2 ? 2 : 3;
  if (groups[0].size() > inner || groups[0][0] == '0' || groups.back().size() != 3) return std::nullopt;
  for (size_t i = 1; i + 1 < groups.size(); ++i) {
    if (groups[i].size() != inner) return std::nullopt;
  }
  return joined(groups, "");
}

std::optional<double> read_digits(std::string_view digits, char decimal, char group, int exponent) {
  const size_t mark = digits.find(decimal);
  const std::optional<std::string> whole = ungrouped(digits.substr(0, mark), group);
  const std::string_view fraction = mark == std::string_view::npos ? "0" : digits.substr(mark + 1);
  if (!whole || !is_digits(fraction)) return std::nullopt;
  return parse_real(fmt::format("{}.{}e{}", *whole, fraction, exponent));  // multiplying would round twice
}

}  // namespace

Numeral::Numeral(std::string_view text, int exponent) {
  // After a total may come its instances, "12 (4; 8)", or their number, "12 {2}".
  text = trimmed(text.substr(0, text.find_first_of("({%")));
  if (text.size() > kMaxNumeralBytes) return;
  const double sign = text.starts_with('-') ? -1 : 1;
  if (text.starts_with('-') || text.starts_with('+')) text.remove_prefix(1);
  if (const size_t e = text.find_first_of("eE"); e != std::string_view::npos) {
    const std::optional<double> power = parse_real(text.substr(e + 1));
    if (!power || !(std::abs(*power) < 400) || *power != std::trunc(*power)) return;
    exponent += static_cast<int>(*power);
    text = text.substr(0, e);
    is_scientific_ = true;
  }
  const std::string digits = with_plain_groups(text);
  with_point_ = read_digits(digits, '.', is_scientific_ ? '\'' : ',', exponent);
  with_comma_ = read_digits(digits, ',', is_scientific_ ? '\'' : '.', exponent);
  if (with_point_) *with_point_ *= sign;
  if (with_comma_) *with_comma_ *= sign;
}

std::optional<Decimal> Numeral::proven_mark() const {
  if (with_point_.has_value() == with_comma_.has_value()) return std::nullopt;
  return with_point_ ? Decimal::point : Decimal::comma;
}

}  // namespace warpglass::ncu

#include "core/base/text.h"

#include <fmt/core.h>

#include <charconv>

#include "core/base/errors.h"

namespace warpglass {
namespace {

/// The length of the printable UTF-8 character that the text starts with, or 0.
size_t printable_length(std::string_view text) {
  const auto byte = [&](size_t i) { return i < text.size() ? static_cast<unsigned char>(text[i]) : 0; };
  const int lead = byte(0);
  if (lead < 0x80) return lead == '\n' || (lead >= ' ' && lead != 0x7F) ? 1 : 0;
  if (lead < 0xC2 || lead > 0xF4) return 0;
  if (lead == 0xC2 && byte(1) < 0xA0) return 0;  // the C1 controls
  const size_t length = lead < 0xE0 ? 2 : (lead < 0xF0 ? 3 : 4);
  for (size_t i = 1; i < length; ++i) {
    if ((byte(i) & 0xC0) != 0x80) return 0;
  }
  return length;
}

}  // namespace

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view kBlanks = " \t\r\n";
  const size_t first = text.find_first_not_of(kBlanks);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(kBlanks) - first + 1);
}

std::string_view take_line(std::string_view& text) {
  std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(line.size() + 1, text.size()));
  if (line.ends_with('\r')) line.remove_suffix(1);
  return line;
}

std::string lower_case(std::string_view text) {
  std::string result(text);
  for (char& c : result) {
    if (c >= 'A' && c <= 'Z') c += 'a' - 'A';
  }
  return result;
}

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> pieces;
  while (true) {
    const size_t end = text.find(separator);
    pieces.emplace_back(trimmed(text.substr(0, end)));
    if (end == std::string_view::npos) return pieces;
    text.remove_prefix(end + 1);
  }
}

std::string joined(const std::vector<std::string>& pieces, std::string_view separator) {
  std::string text;
  for (size_t i = 0; i < pieces.size(); ++i) text.append(i == 0 ? "" : separator).append(pieces[i]);
  return text;
}

std::optional<uint64_t> parse_unsigned(std::string_view text) {
  const bool is_hex = text.starts_with("0x") || text.starts_with("0X");
  if (is_hex) text.remove_prefix(2);
  uint64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, is_hex ? 16 : 10);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return value;
}

std::optional<double> parse_real(std::string_view text) {
  if (text.starts_with('+')) text.remove_prefix(1);
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return value;
}

uint64_t parse_bounded(std::string_view text, uint64_t minimum, uint64_t maximum, std::string_view what) {
  const auto value = parse_unsigned(trimmed(text));
  if (!value || *value < minimum || *value > maximum) {
    throw InputError(
        fmt::format("{} must be a whole number from {} to {}, not '{}'", what, minimum, maximum, text));
  }
  return *value;
}

std::string printable(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const size_t length = printable_length(text);
    if (length > 0) {
      result += text.substr(0, length);
    } else if (text[0] == '\t') {
      result += ' ';
    } else if (!text.starts_with("\r\n")) {
      result += fmt::format("\\x{:02x}", static_cast<unsigned char>(text[0]));
    }
    text.remove_prefix(length > 0 ? length : 1);
  }
  return result;
}

}  // namespace warpglass

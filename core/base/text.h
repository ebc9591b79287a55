#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace warpglass {

std::string_view trimmed(std::string_view text);
std::string lower_case(std::string_view text);

/// Removes the first line from the text, and returns it without its line end.
std::string_view take_line(std::string_view& text);

/// The pieces between separators, trimmed. Empty pieces are kept.
std::vector<std::string> split(std::string_view text, char separator);
std::string joined(const std::vector<std::string>& pieces, std::string_view separator = ", ");

/// The whole text as a decimal or 0x number, or nothing.
std::optional<uint64_t> parse_unsigned(std::string_view text);
/// The whole text as a real number, whatever the locale, or nothing.
std::optional<double> parse_real(std::string_view text);

/// Like parse_unsigned, but throws InputError, naming `what`, unless the number is within the bounds.
uint64_t parse_bounded(std::string_view text, uint64_t minimum, uint64_t maximum, std::string_view what);

/// Text that is safe on a terminal: control characters other than the line feed, and bytes that are not
/// UTF-8, are spelled as \xNN. Tabs become spaces.
std::string printable(std::string_view text);

}  // namespace warpglass

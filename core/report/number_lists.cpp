#include "core/report/number_lists.h"

#include <fmt/core.h>

#include <algorithm>

namespace warpglass::report {
namespace {

/// Of the items and their closing bracket, if they are many, as Warpglass writes them, and fit 64 bits; else
/// 0.
size_t length_of_numbers(std::string_view text) {
  constexpr size_t kMinNumbers = 16;
  constexpr size_t kMaxDigits = 19;
  size_t start = 0;
  size_t numbers = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] >= '0' && text[i] <= '9') continue;
    const size_t digits = i - start;
    if (digits == 0 || digits > kMaxDigits || (digits > 1 && text[start] == '0')) return 0;
    ++numbers;
    if (text[i] != ',') return text[i] == ']' && numbers >= kMinNumbers ? i + 1 : 0;
    start = i + 1;
  }
  return 0;
}

}  // namespace

NumberLists::NumberLists(std::string_view json) {
  size_t copied = 0;
  for (size_t i = 0; i < json.size(); ++i) {
    if (json[i] == '"') {
      for (++i; i < json.size() && json[i] != '"';) i += json[i] == '\\' ? 2 : 1;
    } else if (const size_t length = json[i] == '[' ? length_of_numbers(json.substr(i + 1)) : 0) {
      rest_.append(json.substr(copied, i - copied))
          .append(fmt::format(R"({{"{}":{}}})", kKey, lists_.size()));
      lists_.push_back(json.substr(i + 1, length - 1));
      i += length;
      copied = i + 1;
    }
  }
  rest_ += json.substr(copied);
}

std::vector<uint64_t> NumberLists::numbers_in(std::string_view list) {
  std::vector<uint64_t> numbers(std::ranges::count(list, ',') + 1);
  uint64_t* number = numbers.data();
  for (const char letter : list) {
    if (letter == ',') {
      ++number;
    } else {
      *number = *number * 10 + (letter - '0');
    }
  }
  return numbers;
}

}  // namespace warpglass::report

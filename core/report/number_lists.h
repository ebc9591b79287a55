#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace warpglass::report {

/// Takes the long lists of whole numbers out of a JSON text. They are most of a report, and a general parser
/// is ten times as slow on them. Only what is certainly such a list is taken, so the parser still finds every
/// error.
class NumberLists {
 public:
  static constexpr const char* kKey = "taken list";

  /// The text must outlive it.
  explicit NumberLists(std::string_view json);

  /// The text with {"taken list":NUMBER} for each.
  const std::string& rest() const { return rest_; }

  std::optional<std::string_view> list(uint64_t number) const {
    return number < lists_.size() ? std::optional(lists_[number]) : std::nullopt;
  }

  static std::vector<uint64_t> numbers_in(std::string_view list);

 private:
  std::string rest_;
  std::vector<std::string_view> lists_;
};

}  // namespace warpglass::report

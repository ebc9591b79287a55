#include "core/report/device_functions.h"

#include <algorithm>
#include <cctype>
#include <optional>
#include <string>

#include "core/base/text.h"

namespace warpglass::report {
namespace {

constexpr size_t kMaxBracketDepth = 256;

bool is_word_letter(unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; }

bool looks_like_macro(std::string_view word) {
  const auto is_lower = [](unsigned char letter) { return std::islower(letter) != 0; };
  return word.size() > 1 && std::isdigit(static_cast<unsigned char>(word[0])) == 0 &&
         (word[0] == '_' || std::ranges::none_of(word, is_lower));
}

class FunctionScanner {
 public:
  explicit FunctionScanner(std::string_view source) : source_(source) {}

  /// Empty if the brackets do not pair.
  std::vector<DeviceFunction> scan() {
    while (at_ < source_.size()) {
      const std::string_view rest = source_.substr(at_);
      if (rest.starts_with("//")) {
        at_ = end_of_line();
      } else if (rest.starts_with("/*")) {
        skip_past("*/", 2);
      } else if (rest[0] == '#') {
        take_directive();
      } else if (std::isspace(static_cast<unsigned char>(rest[0])) != 0) {
        ++at_;
      } else if (!take_token()) {
        return {};
      }
    }
    if (open_.size() != 1) found_.clear();
    return std::move(found_);
  }

 private:
  /// The declaration, statement or argument that is being read at one depth of brackets.
  struct Heading {
    std::optional<size_t> begin;
    bool is_marked = false;
    bool has_macro = false;
    bool has_parameters = false;
  };
  struct Bracket {
    char closer = '}';
    Heading heading;
  };

  size_t end_of_line() const {
    size_t end = source_.find('\n', at_);
    while (end != std::string_view::npos && source_[end - 1] == '\\') end = source_.find('\n', end + 1);
    return std::min(end, source_.size());
  }

  void skip_past(std::string_view closer, size_t opener_bytes) {
    const size_t end = source_.find(closer, at_ + opener_bytes);
    at_ = end == std::string_view::npos ? source_.size() : end + closer.size();
  }

  // Each branch of an #if may open the same brace, so each starts from the brackets before it.
  void take_directive() {
    const size_t end = end_of_line();
    const std::string_view directive = trimmed(source_.substr(at_ + 1, end - at_ - 1));
    if (directive.starts_with("if")) before_branches_.push_back(open_);
    if (directive.starts_with("el") && !before_branches_.empty()) open_ = before_branches_.back();
    if (directive.starts_with("endif") && !before_branches_.empty()) before_branches_.pop_back();
    at_ = end;
  }

  bool take_token() {
    Heading& heading = open_.back().heading;
    if (!heading.begin) heading.begin = at_;
    const char letter = source_[at_];
    if (is_word_letter(letter)) {
      take_word(heading);
      return true;
    }
    ++at_;
    switch (letter) {
      case '"':
      case '\'':
        while (at_ < source_.size() && source_[at_] != letter && source_[at_] != '\n')
          at_ += source_[at_] == '\\' ? 2 : 1;
        ++at_;
        break;
      case '(': open_.push_back({')'}); break;
      case '[': open_.push_back({']'}); break;
      case '{': open_.push_back({'}'}); break;
      case ')':
      case ']':
      case '}': return close_bracket(letter);
      case ',':
        if (open_.back().closer != '}') heading = {};
        break;
      case ';': heading = {}; break;
      default: break;
    }
    return open_.size() <= kMaxBracketDepth;
  }

  void take_word(Heading& heading) {
    const size_t begin = at_;
    const bool is_number = std::isdigit(static_cast<unsigned char>(source_[at_])) != 0;
    while (at_ < source_.size() && (is_word_letter(source_[at_]) || (is_number && source_[at_] == '\'')))
      ++at_;
    const std::string_view word = source_.substr(begin, at_ - begin);
    if (word.ends_with('R') && source_.substr(at_).starts_with('"')) {
      const std::string_view delimiter = source_.substr(at_ + 1, source_.find('(', at_) - at_ - 1);
      skip_past(std::string(1, ')').append(delimiter) + '"', 1);
    } else if (word == "__global__" || word == "__device__") {
      // What stands on earlier lines may be a macro's call, which needs no semicolon.
      if (!heading.is_marked && !source_.substr(*heading.begin).starts_with("template"))
        heading.begin = std::max(*heading.begin, source_.rfind('\n', begin) + 1);
      heading.is_marked = true;
    } else {
      heading.has_macro |= word == "constexpr" || looks_like_macro(word);
    }
  }

  bool close_bracket(char closer) {
    if (open_.size() == 1 || open_.back().closer != closer) return false;
    open_.pop_back();
    Heading& heading = open_.back().heading;
    heading.has_parameters |= closer == ')';
    const auto is_function = [](const Bracket& outer) { return outer.heading.has_parameters; };
    // Outside functions, a macro's call may define a whole kernel.
    const bool may_define =
        closer == ')' && heading.has_macro && std::none_of(open_.begin(), open_.end() - 1, is_function);
    const bool is_body =
        closer == '}' && (heading.is_marked || (heading.has_macro && heading.has_parameters));
    if (is_body || may_define) found_.push_back({*heading.begin, at_, is_body && heading.is_marked});
    if (closer != '}') return true;
    const size_t next = std::min(source_.find_first_not_of(" \t\r\n", at_), source_.size() - 1);
    const bool ends_initialiser = source_[next] == '{' || source_[next] == ',';
    if (!ends_initialiser) heading = {};
    return true;
  }

  std::string_view source_;
  size_t at_ = 0;
  std::vector<Bracket> open_{1};
  std::vector<std::vector<Bracket>> before_branches_;
  std::vector<DeviceFunction> found_;
};

}  // namespace

std::vector<DeviceFunction> find_device_functions(std::string_view source) {
  std::vector<DeviceFunction> functions = FunctionScanner(source).scan();
  if (!source.empty() && std::ranges::none_of(functions, &DeviceFunction::is_certain))
    return {{0, source.size()}};
  return functions;
}

}  // namespace warpglass::report

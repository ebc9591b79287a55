#include "views/selection/line_match.h"

#include <algorithm>
#include <cctype>
#include <map>
#include <set>
#include <string>

namespace warpglass::views {
namespace {

/// The lines of one file on one side, in order.
struct Listed {
  size_t index = 0;
  uint32_t number = 0;
  std::string text;  ///< Without white space, which a formatter moves.
  bool is_matched = false;
};

using FileLines = std::vector<Listed>;

std::string_view file_name(const report::Line& line) {
  return std::string_view(line.file).substr(line.file.find_last_of("/\\") + 1);
}

/// Files that only one side has share the empty name, so that a copy under another name still matches.
std::map<std::string_view, FileLines> lines_by_file(const report::Kernel& kernel,
                                                    const report::Kernel& other) {
  constexpr size_t kMaxBytes = 400;
  std::set<std::string_view> known;
  for (const report::Line& line : other.lines) known.insert(file_name(line));
  std::map<std::string_view, FileLines> files;
  for (size_t i = 0; i < kernel.lines.size(); ++i) {
    const report::Line& line = kernel.lines[i];
    std::string text = line.text.substr(0, kMaxBytes);
    std::erase_if(text, [](unsigned char letter) { return std::isspace(letter) != 0; });
    files[known.contains(file_name(line)) ? file_name(line) : ""].push_back({i, line.line, std::move(text)});
  }
  return files;
}

/// The Dice coefficient of two texts, over pairs of adjacent characters.
double likeness(std::string_view one, std::string_view other) {
  if (one.size() < 2 || other.size() < 2) return 0;
  const auto pairs_of = [](std::string_view text) {
    std::vector<int> pairs;
    for (size_t i = 1; i < text.size(); ++i) pairs.push_back(text[i - 1] * 256 + text[i]);
    std::ranges::sort(pairs);
    return pairs;
  };
  std::vector<int> common;
  std::ranges::set_intersection(pairs_of(one), pairs_of(other), std::back_inserter(common));
  return 2 * static_cast<double>(common.size()) / static_cast<double>(one.size() + other.size() - 2);
}

class FileMatcher {
 public:
  FileMatcher(FileLines& from, FileLines& to, LineMatches& matches)
      : from_(from), to_(to), matches_(matches) {}

  void match_by_text() {
    const std::vector<std::pair<size_t, size_t>> anchors = common_subsequence();
    for (const auto& [a, b] : anchors) join(from_[a], to_[b]);
    for (Listed& line : from_) {
      const auto moved = std::ranges::find_if(
          to_, [&](const Listed& other) { return !other.is_matched && is_same(line, other); });
      if (!line.is_matched && moved != to_.end()) join(line, *moved);
    }
    std::pair<size_t, size_t> start;
    for (const auto& anchor : anchors) {
      match_edited(start, anchor);
      start = anchor;
    }
    match_edited(start, {from_.size(), to_.size()});
  }

  /// With `needs_no_text`, matches two lines only if one of them has no text.
  void match_by_number(bool needs_no_text) {
    std::map<uint32_t, Listed*> numbered;
    for (Listed& other : to_) numbered.emplace(other.number, &other);
    for (Listed& line : from_) {
      const auto found = numbered.find(line.number);
      if (line.is_matched || found == numbered.end() || found->second->is_matched) continue;
      if (!needs_no_text || line.text.empty() || found->second->text.empty()) join(line, *found->second);
    }
  }

 private:
  static bool is_same(const Listed& one, const Listed& other) {
    return !one.text.empty() && one.text == other.text;
  }

  void join(Listed& line, Listed& other) {
    line.is_matched = other.is_matched = true;
    matches_[line.index] = other.index;
  }

  std::vector<std::pair<size_t, size_t>> common_subsequence() const {
    std::vector longest(from_.size() + 1, std::vector<uint32_t>(to_.size() + 1));
    for (size_t a = from_.size(); a-- > 0;) {
      for (size_t b = to_.size(); b-- > 0;) {
        longest[a][b] = is_same(from_[a], to_[b]) ? longest[a + 1][b + 1] + 1
                                                  : std::max(longest[a + 1][b], longest[a][b + 1]);
      }
    }
    std::vector<std::pair<size_t, size_t>> pairs;
    for (size_t a = 0, b = 0; a < from_.size() && b < to_.size();) {
      if (is_same(from_[a], to_[b])) {
        pairs.emplace_back(a++, b++);
      } else {
        ++(longest[a + 1][b] >= longest[a][b + 1] ? a : b);
      }
    }
    return pairs;
  }

  /// Pairs the free lines between two anchors, the most alike first.
  void match_edited(std::pair<size_t, size_t> start, std::pair<size_t, size_t> end) {
    constexpr double kMinLikeness = 0.6;
    constexpr size_t kMaxPairs = 2500;  // more is a rewrite
    if ((end.first - start.first) * (end.second - start.second) > kMaxPairs) return;
    std::multimap<double, std::pair<Listed*, Listed*>, std::greater<>> candidates;
    for (size_t a = start.first; a < end.first; ++a) {
      for (size_t b = start.second; b < end.second; ++b) {
        if (from_[a].is_matched || to_[b].is_matched) continue;
        const double share = likeness(from_[a].text, to_[b].text);
        if (share >= kMinLikeness) candidates.emplace(share, std::pair(&from_[a], &to_[b]));
      }
    }
    for (const auto& [share, both] : candidates) {
      if (!both.first->is_matched && !both.second->is_matched) join(*both.first, *both.second);
    }
  }

  FileLines& from_;
  FileLines& to_;
  LineMatches& matches_;
};

}  // namespace

LineMatches match_lines(const report::Kernel& from, const report::Kernel& to) {
  constexpr size_t kMaxPairs = 1 << 20;  // a prediction lists 128 lines, but a report may be anything
  LineMatches matches(from.lines.size());
  auto others = lines_by_file(to, from);
  for (auto& [name, lines] : lines_by_file(from, to)) {
    FileMatcher matcher(lines, others[name], matches);
    const bool reads_text = lines.size() * others[name].size() <= kMaxPairs;
    if (reads_text) matcher.match_by_text();
    if (!name.empty()) matcher.match_by_number(reads_text);
  }
  return matches;
}

}  // namespace warpglass::views

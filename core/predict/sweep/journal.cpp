#include "core/predict/sweep/journal.h"

#include <fmt/core.h>

#include "core/base/errors.h"
#include "core/base/files.h"

namespace warpglass::sweep {
namespace {

constexpr std::string_view kLineStart = R"({"point":)";

}  // namespace

Journal::Journal(const std::filesystem::path& path, const Results& sweep)
    : path_(path), sweep_{sweep.identity, sweep.keys, sweep.total_points} {
  if (path.empty()) return;
  check_writable(path);
  std::ifstream old(path, std::ios::binary);
  bool is_journal = false;
  for (std::string line; std::getline(old, line);) {
    // The file is added to and then removed, so it must not be one of the user's.
    is_journal |= !line.empty() && kLineStart.starts_with(line.substr(0, kLineStart.size()));
    if (!line.empty() && !is_journal)
      throw InputError(
          fmt::format("{} is not the journal of a sweep; move it, or give -o another name", path.string()));
    if (auto entry = from_journal_line(sweep_, line)) earlier_[entry->first.index] = *entry;
  }
}

const Point* Journal::find(uint64_t index, const std::string& inputs) const {
  const auto found = earlier_.find(index);
  return found != earlier_.end() && found->second.second == inputs ? &found->second.first : nullptr;
}

void Journal::add(const Point& point, const std::string& inputs) {
  if (path_.empty()) return;
  if (!file_.is_open()) {
    file_.open(path_, std::ios::binary | std::ios::app);
    std::error_code ignored;  // the output may be private
    permissions(path_, std::filesystem::perms::owner_read | std::filesystem::perms::owner_write, ignored);
    file_ << '\n';  // the last run may have stopped within a line
  }
  if (!(file_ << to_journal_line(sweep_, point, inputs) << std::flush))
    throw InputError(fmt::format("cannot write {}", path_.string()));
}

}  // namespace warpglass::sweep

#include "core/sweep/journal.h"

#include <fmt/core.h>

#include "core/support/errors.h"
#include "core/support/files.h"

namespace warpglass::sweep {

Journal::Journal(const std::filesystem::path& path, const Results& sweep)
    : path_(path), sweep_{sweep.identity, sweep.keys, sweep.total_points} {
  if (path.empty()) return;
  check_writable(path);
  std::ifstream old(path, std::ios::binary);
  for (std::string line; std::getline(old, line);) {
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
    file_ << '\n';  // the last run may have stopped within a line
  }
  if (!(file_ << to_journal_line(sweep_, point, inputs) << std::flush))
    throw InputError(fmt::format("cannot write {}", path_.string()));
}

}  // namespace warpglass::sweep

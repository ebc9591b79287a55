#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "views/selection/selection.h"

namespace warpglass::views {

/// The selections and views that the user has visited, for Back and Forward.
class History {
 public:
  struct Entry {
    Selection selection;
    size_t view = 0;

    bool operator==(const Entry&) const = default;
  };

  /// Drops the forward history. Consecutive steps are merged into one entry.
  void visit(const Entry& entry, bool is_step);

  bool can_go(int direction) const { return direction < 0 ? present_ > 0 : present_ + 1 < entries_.size(); }

  /// Goes back for -1 and forward for 1. can_go(direction) must hold.
  Entry go(int direction);

  /// Translates every entry to another report, and drops those that have no translation.
  void carry(const std::function<std::optional<Selection>(const Selection&)>& translate,
             const Entry& present);

 private:
  std::vector<Entry> entries_;
  size_t present_ = 0;
  bool was_step_ = false;
};

}  // namespace warpglass::views

#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "views/selection/selection.h"

namespace warpglass::views {

/// Where the user has been, for Back and Forward.
class History {
 public:
  struct Entry {
    Selection selection;
    int tab = 0;

    bool operator==(const Entry&) const = default;
  };

  /// Drops what lay ahead. A step takes the place of a step before it.
  void visit(const Entry& entry, bool is_step);

  bool can_go(int direction) const { return direction < 0 ? present_ > 0 : present_ + 1 < entries_.size(); }

  /// Back for -1 and forward for 1, which it must be able to go.
  Entry go(int direction);

  /// Translates every place for another report, and drops those that have no translation.
  void carry(const std::function<std::optional<Selection>(const Selection&)>& translate,
             const Entry& present);

 private:
  std::vector<Entry> entries_;
  size_t present_ = 0;
  bool was_step_ = false;
};

}  // namespace warpglass::views

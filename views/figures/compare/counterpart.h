#pragma once

#include <optional>
#include <string>

#include "views/figures/compare/sides.h"
#include "views/selection/line_match.h"
#include "views/selection/selection.h"

namespace warpglass::views {

/// The launch that the selected one is compared with, for the views that show changes beside their own
/// values. A change is always measured from the counterpart to the value shown beside it, so that "better" is
/// never said of the worse of the two.
class Counterpart {
 public:
  using Unit = report::CounterTerm::Unit;

  /// Nothing if the launch has no partner in another report.
  static std::optional<Counterpart> of(const Subject& subject);

  /// For the second side, whose changes run from first to second as in the Compare tab.
  Counterpart of_second_side() const;

  const Sides& sides() const { return sides_; }
  const Subject& subject() const { return sides_.subjects[1 - sides_.own]; }
  const report::Kernel& kernel() const { return subject().kernel(); }
  const std::string& name() const { return sides_.names[1 - sides_.own]; }  ///< "Baseline"
  std::string direction() const;                                            ///< "from Baseline to Current"

  bool has_verdicts() const { return sides_.has_verdicts(); }

  Change change(const report::Reading& own, const report::Reading& other, Unit unit, Aim aim) const;
  Change change(std::optional<double> own, std::optional<double> other, Unit unit, Aim aim) const;

  const report::Line* line_like(size_t own) const;
  const report::Buffer* buffer_like(const report::Buffer& own) const;

  /// The line or buffer that matches the selected one, the whole launch if none is selected, or null.
  const report::Traffic* part_like(const Subject& own) const;

 private:
  explicit Counterpart(Sides sides);

  Sides sides_;
  LineMatches lines_;
};

}  // namespace warpglass::views

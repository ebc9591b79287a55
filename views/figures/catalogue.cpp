#include "views/figures/catalogue.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/errors.h"
#include "core/report/document/readable.h"
#include "core/report/document/time_scale.h"
#include "views/figures/figure_data.h"
#include "views/selection/absence.h"

namespace warpglass::views {

const std::vector<FigureKind>& figure_kinds() {
  static const std::vector<FigureKind> kinds = {arrays_figure(),   traffic_figure(),  reuse_figure(),
                                                sets_figure(),     activity_figure(), coalescing_figure(),
                                                sharing_figure(),  locks_figure(),    roofline_figure(),
                                                launches_figure(), compare_figure()};
  return kinds;
}

const FigureKind& figure_kind_named(std::string_view name) {
  std::string names;
  for (const FigureKind& kind : figure_kinds()) {
    if (kind.name == name) return kind;
    names += (names.empty() ? "" : ", ") + kind.name;
  }
  throw InputError(fmt::format("there is no view named '{}'; the views are {}", name, names));
}

Figure make_figure(const FigureKind& kind, const Subject& subject, Choices choices) {
  for (const Variant& variant : kind.variants) choices.try_emplace(variant.name, variant.values.front().key);
  Figure figure = kind.describe(subject, choices);
  figure.name = kind.name;
  figure.choices = choices;
  if (!figure.data)
    figure.data = [name = kind.name, subject, choices] { return figure_csv(name, subject, choices); };
  if (!figure.caption.empty()) return figure;
  figure.caption = report::caption_of(subject.report, subject.kernel());
  const bool has_data =
      std::ranges::any_of(figure.rows, [](const Row& row) { return row.panels[0].absence.empty(); });
  if (kind.part && has_data) {
    const std::string basis = report::basis_text(subject.report, subject.kernel(), *kind.part);
    if (basis != name_of(subject.report.origin)) figure.caption += fmt::format(" · {}", basis);
    if (const std::string part = logged_part(subject.kernel()); !part.empty()) figure.caption += " · " + part;
  }
  if (kind.name != "roofline" && subject.is_filtered_by_time() && subject.selection.time)
    figure.caption +=
        " · " +
        report::TimeScale(subject.kernel()).range(subject.selection.time->from, subject.selection.time->to);
  return figure;
}

}  // namespace warpglass::views

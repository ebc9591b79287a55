#pragma once

#include <QWidget>
#include <functional>
#include <optional>

#include "views/figures/catalogue.h"
#include "views/pages/tables.h"
#include "views/selection.h"

namespace warpglass::views {

/// One tab of a ReportPane.
class View : public QWidget {
 public:
  /// The report stays alive until the next call.
  virtual void present(const Subject& subject) = 0;

  /// What an export of this view would hold.
  virtual std::optional<Figure> figure() const { return std::nullopt; }

  /// The user chose an entry of Kernel::lines.
  std::function<void(size_t line)> on_line_chosen;

  /// The user asked for the what-if of an entry of Kernel::findings.
  std::function<void(size_t finding)> on_finding_tried;
};

using DescribePage = std::string (*)(const Subject&);

/// Rich text, whose links choose lines or try what-ifs.
View* new_page_view(DescribePage describe);

/// A table, whose links choose lines.
View* new_table_view(DescribeTable describe);

/// The table of lines above the selected line's instructions.
View* new_lines_view();

/// A figure below a box for each of its variants.
View* new_figure_view(const FigureKind& kind);

/// That, and each of the kind's tables, on pages below a row of labels.
View* new_paged_view(const FigureKind& kind);

}  // namespace warpglass::views

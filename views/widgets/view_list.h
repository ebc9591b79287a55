#pragma once

#include <QString>
#include <string>
#include <vector>

#include "views/widgets/view.h"

namespace warpglass::views {

struct ListedView {
  std::string name;  ///< As Pick::view takes it.
  QString label;
  QString group;  ///< The label of the tab that it is under.
  View* view = nullptr;
  bool has_figure = false;
};

/// In the order of their views.
std::vector<const FigureKind*> ordered_figure_kinds();

/// Makes every view, with no parent. The summary is first, and the views of a group are adjacent.
std::vector<ListedView> new_views();

}  // namespace warpglass::views

#pragma once

#include <gtest/gtest.h>
#include <qtestmouse.h>

#include <QApplication>
#include <QTabBar>
#include <algorithm>

#include "views/widgets/view_tabs.h"

namespace warpglass::views {

/// Shows the view with that label as the mouse does: by its group's tab, and then its own.
inline void click_view(ViewTabs& tabs, const QString& label) {
  const auto listed = std::ranges::find(tabs.views(), label, &ListedView::label);
  ASSERT_NE(listed, tabs.views().end()) << label.toStdString();
  for (const auto& [name, text] : {std::pair{"view_groups", listed->group}, {"group_views", label}}) {
    for (QTabBar* bar : tabs.findChildren<QTabBar*>(name)) {
      for (int i = 0; i < bar->count(); ++i) {
        if (bar->tabText(i) == text && bar->isVisibleTo(&tabs) && bar->property("active") != false)
          QTest::mouseClick(bar, Qt::LeftButton, {}, bar->tabRect(i).center());
      }
    }
    QApplication::processEvents();
  }
}

}  // namespace warpglass::views

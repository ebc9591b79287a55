#pragma once

#include <QObject>
#include <array>
#include <functional>

#include "views/figures/wording.h"
#include "views/widgets/view.h"

class QFormLayout;
class QLineEdit;
class QListWidget;
class QTabWidget;
class QWidget;

namespace warpglass::ui {

/// The export dialog's pages for a figure's title, labels and counters.
class FigureEditor : public QObject {
 public:
  /// Adds its pages to `tabs`. `scene` is what the figure was made from, if anything.
  FigureEditor(QTabWidget& tabs, views::Figure figure, views::Scene scene);

  views::Figure edited() const { return views::reworded(figure_, wording_); }

  std::function<void()> on_change;

 private:
  QWidget* new_text_page();
  void add_side_names(QFormLayout& form);
  void add_counters_page(QTabWidget& tabs);
  void list_labels();
  void take_counters();
  void remake();

  views::Figure figure_;  ///< With the chosen counters and names of sides.
  views::Scene scene_;
  views::Wording wording_;
  std::array<QLineEdit*, 2> sides_{};
  QLineEdit* title_ = nullptr;
  QFormLayout* labels_ = nullptr;
  QListWidget* counters_ = nullptr;
};

}  // namespace warpglass::ui

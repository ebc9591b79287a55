#pragma once

#include <QWidget>
#include <array>
#include <functional>
#include <memory>
#include <optional>

#include "app/ui/shell/worker.h"
#include "core/predict/predict_options.h"
#include "core/report/report.h"

class QLabel;
class QStackedWidget;

namespace warpglass::views {
class ReportPane;
}

namespace warpglass::ui {

class Banner;

using SharedReport = std::shared_ptr<const report::Report>;

/// How to make a result again with other options, whatever has been typed in the form since.
struct Recipe {
  PredictOptions options;
  std::function<report::Report(const PredictOptions&, TaskContext&)> run;
  std::string caveat;  ///< Follows the name of a report that is made so.
};

/// The window's right side: the views of a result, of what lies beside it, and of errors.
class Results : public QWidget {
 public:
  Results();

  /// A page to show until there is a file.
  void set_welcome(QWidget* page);

  /// Which page to show while there is no result: one that was added, or null for the plain one.
  void add_page(QWidget* page);
  void set_placeholder(QWidget* page);

  /// Null shows that there is no prediction yet.
  void set_result(SharedReport report, std::optional<Recipe> recipe = {});

  /// Stands in for the result, until that or null is set.
  void set_estimate(SharedReport estimate);

  /// What the result is compared with, or null. It hides a baseline. With no result, the views show this
  /// alone.
  void set_beside(SharedReport report, const QString& name = {});

  /// Lays a what-if beside the result, and has the views show it.
  void show_what_if(SharedReport report, const QString& name);

  /// Compares the results that follow with the present one, whichever file they come from.
  void pin_baseline();

  /// Removes what the result is compared with. A baseline that it hid comes back.
  void remove_beside();

  /// Has the views show the result, if they showed what lies beside it.
  void unswap();

  const std::optional<Recipe>& recipe() const { return recipe_; }
  const SharedReport& result() const { return result_; }
  const SharedReport& beside() const { return beside_ ? beside_ : baseline_; }
  const SharedReport& shown() const { return shown_; }
  const SharedReport& compared() const {
    return shown_ == beside() ? (estimate_ ? estimate_ : result_) : beside();
  }
  bool shows_estimate() const { return estimate_ && shown_ == estimate_; }
  bool shows_what_if() const { return is_what_if_ && beside_ && shown_ == beside_; }

  views::ReportPane& pane() const { return *pane_; }
  Banner& banner() const { return *banner_; }

  std::function<void()> on_change;

 private:
  QWidget* new_beside_bar();
  QWidget* new_report_page();
  void present();

  SharedReport result_;
  std::optional<Recipe> recipe_;
  SharedReport estimate_;
  SharedReport beside_;
  SharedReport baseline_;
  SharedReport shown_;
  QString beside_name_;
  bool is_what_if_ = false;
  bool is_swapped_ = false;  ///< The views show beside(), against the result.

  Banner* banner_;
  QLabel* estimate_bar_;
  QLabel* beside_label_;
  QWidget* beside_bar_;
  QStackedWidget* pages_;
  QWidget* unpredicted_;
  QWidget* placeholder_ = unpredicted_;
  views::ReportPane* pane_;
  QWidget* report_page_;
};

}  // namespace warpglass::ui

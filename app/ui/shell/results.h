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

/// How to recompute a result with other options, regardless of later edits to the form.
struct Recipe {
  PredictOptions options;
  std::function<report::Report(const PredictOptions&, TaskContext&)> run;
  std::string caveat;  ///< Appended to the name of a recomputed report.
};

/// The right side of the window: the views of the result or of the other report, and the error banner.
class Results : public QWidget {
 public:
  Results();

  /// A page to show until there is a file.
  void set_welcome(QWidget* page);

  /// The page to show while there is no result: one that was added, or null for the default.
  void add_page(QWidget* page);
  void set_placeholder(QWidget* page);

  /// Null shows that there is no prediction yet.
  void set_result(SharedReport report, std::optional<Recipe> recipe = {});

  /// Shown in place of the result, until a result or a null estimate is set.
  void set_estimate(SharedReport estimate);

  /// Sets the report to compare with, or null. It takes precedence over a baseline. If there is no result,
  /// the views show this report alone.
  void set_other_report(SharedReport report, const QString& name = {});

  /// Compares a what-if with the result, and shows the what-if in the views.
  void show_what_if(SharedReport report, const QString& name);

  /// Compares all later results with the current one, whichever file they come from.
  void pin_baseline();

  /// Removes the report that the result is compared with. If it had hidden a baseline, that returns.
  void stop_comparing();

  /// Shows the result in the views, if they showed the other report.
  void unswap();

  const std::optional<Recipe>& recipe() const { return recipe_; }
  const SharedReport& result() const { return result_; }
  const SharedReport& other_report() const { return other_ ? other_ : baseline_; }
  const SharedReport& shown() const { return shown_; }
  const SharedReport& compared() const {
    return shown_ == other_report() ? (estimate_ ? estimate_ : result_) : other_report();
  }
  bool shows_estimate() const { return estimate_ && shown_ == estimate_; }
  bool shows_what_if() const { return is_what_if_ && other_ && shown_ == other_; }

  views::ReportPane& pane() const { return *pane_; }
  Banner& banner() const { return *banner_; }

  std::function<void()> on_change;

 private:
  QWidget* new_comparison_bar();
  QWidget* new_report_page();
  void present();

  SharedReport result_;
  std::optional<Recipe> recipe_;
  SharedReport estimate_;
  SharedReport other_;
  SharedReport baseline_;
  SharedReport shown_;
  QString other_name_;
  bool is_what_if_ = false;
  bool is_swapped_ = false;  ///< The views show other_report() instead of the result.

  Banner* banner_;
  QLabel* estimate_bar_;
  QLabel* comparison_label_;
  QWidget* comparison_bar_;
  QStackedWidget* pages_;
  QWidget* unpredicted_;
  QWidget* placeholder_ = unpredicted_;
  views::ReportPane* pane_;
  QWidget* report_page_;
};

}  // namespace warpglass::ui

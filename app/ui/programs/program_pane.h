#pragma once

#include <QDockWidget>
#include <QStringDecoder>
#include <functional>
#include <optional>
#include <string_view>

#include "core/report/report.h"

class QLabel;
class QListWidget;
class QPlainTextEdit;
class QPushButton;

namespace warpglass::ui {

/// A running program's state, its launches and its output, below the views.
class ProgramPane : public QDockWidget {
 public:
  ProgramPane();

  void clear();
  void show_state(const QString& text, bool is_running, bool has_failed = false);

  /// UTF-8, which may end inside a character. Only the last lines are kept.
  void add_output(std::string_view bytes);

  /// Adds the report's launches that are not listed yet.
  void add_launches(const report::Report& report);

  /// Marks the launch that the views show; none if they show another report.
  void mark_launch(std::optional<size_t> launch);

  std::function<void(size_t launch)> on_launch_chosen;
  std::function<void()> on_cancel;

 private:
  QLabel* state_;
  QPushButton* cancel_;
  QListWidget* launches_;
  QPlainTextEdit* output_;
  QStringDecoder decoder_{QStringDecoder::Utf8};
  int column_ = 0;
};

}  // namespace warpglass::ui

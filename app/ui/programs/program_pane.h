#pragma once

#include <QDockWidget>
#include <QStringDecoder>
#include <functional>
#include <map>
#include <optional>
#include <string_view>

#include "core/report/report.h"

class QLabel;
class QListWidget;
class QPlainTextEdit;
class QPushButton;

namespace warpglass::ui {

enum class LaunchAction { analyse, open, what_if, measure, back };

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

  /// The launch to which the buttons apply.
  struct Offer {
    uint64_t number = 0;
    bool is_listed = false;
    bool is_alone = false;  ///< It is open on its own.
  };
  void offer(std::optional<Offer> launch);

  std::function<void(LaunchAction)> on_launch_action;
  std::function<void(size_t launch)> on_launch_chosen;
  std::function<void()> on_cancel;

 private:
  QWidget* new_launch_buttons();

  QLabel* state_;
  QLabel* offered_ = nullptr;
  std::map<LaunchAction, QPushButton*> actions_;
  QPushButton* cancel_;
  QListWidget* launches_;
  QPlainTextEdit* output_;
  QStringDecoder decoder_{QStringDecoder::Utf8};
  int column_ = 0;
};

}  // namespace warpglass::ui

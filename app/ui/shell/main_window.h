#pragma once

#include <QMainWindow>
#include <filesystem>

#include "app/ui/shell/workbench.h"

namespace warpglass::ui {

class Panes;

/// Sets the application's name, icon and saved theme. Call it before creating a window.
void set_up_application();

/// Builds the menus from the features in features.h.
class MainWindow : public QMainWindow {
 public:
  MainWindow();
  ~MainWindow() override;

  /// Opens a source, a launch file, a report or ncu output.
  void open(const std::filesystem::path& path);

  Workbench& bench() { return bench_; }

  /// What the views show, or null.
  const report::Report* shown_report() const { return bench_.results.shown().get(); }
  bool is_busy() const {
    return bench_.jobs.can_cancel() || bench_.jobs.is_writing() || bench_.jobs.is_busy(JobSlot::replay);
  }

 protected:
  void closeEvent(QCloseEvent* event) override;

 private:
  void close_if_written();

  Workbench bench_;
  Panes* panes_ = nullptr;
  bool closes_when_written_ = false;
};

}  // namespace warpglass::ui

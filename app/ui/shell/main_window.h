#pragma once

#include <QMainWindow>
#include <filesystem>

#include "app/ui/shell/workbench.h"

namespace warpglass::ui {

class Panes;

/// Gives the application its name, its icon and the saved theme. It comes before the first window.
void set_up_application();

/// Gives each feature (features.h) its place in the menus.
class MainWindow : public QMainWindow {
 public:
  MainWindow();
  ~MainWindow() override;

  /// Opens a source, a launch file, a report or a file of ncu's.
  void open(const std::filesystem::path& path);

  Workbench& bench() { return bench_; }

  /// What the views show, or null.
  const report::Report* shown_report() const { return bench_.results.shown().get(); }
  bool is_busy() const { return bench_.jobs.can_cancel() || bench_.jobs.is_writing(); }

 protected:
  void closeEvent(QCloseEvent* event) override;

 private:
  void close_if_written();

  Workbench bench_;
  Panes* panes_ = nullptr;
  bool closes_when_written_ = false;
};

}  // namespace warpglass::ui

#pragma once

#include <QObject>

class QDockWidget;
class QMenu;

namespace warpglass::ui {

class Workbench;

/// Arranges the docks that the features added. A dock is visible while it has content, unless the user closed
/// it.
class Panes : public QObject {
 public:
  Panes(Workbench& bench, QMenu& view);

  /// Keeps the window's size and its layout for the next start.
  void save();

 private:
  struct Pane {
    QDockWidget* dock = nullptr;
    QWidget* no_title = nullptr;  ///< Replaces the title bar while a tab shows the title.
    bool has_content = true;
    bool is_wanted = true;  ///< Whether to show it again when it gets content.
    int width = 0;          ///< Its last visible width, or 0. Qt forgets the width of a hidden pane.
  };

  void add_entries(QMenu& view);
  void follow_work();
  void offer(Pane& pane, bool has_content);
  void note_widths();
  void restore_widths();
  void arrange(bool side_by_side);
  bool is_wide() const;
  void hide_repeated_titles();

  Workbench& bench_;
  Pane form_;
  Pane source_;
  QDockWidget* program_;
  bool is_arranged_ = false;  ///< Set by the first file, when the window has its real size.
  bool is_resizing_ = false;  ///< The docks' own widths are not settled yet.
  bool had_result_ = false;
};

}  // namespace warpglass::ui

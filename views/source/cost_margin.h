#pragma once

#include <QWidget>
#include <functional>
#include <vector>

#include "views/source/line_notes.h"

class QsciScintilla;

namespace warpglass::views {

/// The strip to the left of an editor: line numbers, marks, cost bars, and the change from another report.
class CostMargin : public QWidget {
 public:
  /// `origins` holds each row's line in the notes, or 0. It must stay valid while the margin is painted.
  CostMargin(QsciScintilla& editor, const std::vector<uint32_t>& origins);

  void set_notes(LineNotes notes);
  void set_stale(bool is_stale);
  const LineNote* note_at(size_t row) const;

  /// Shows the tooltip of the row at that height.
  void explain(int y, const QPoint& on_screen);
  void fit_width();

  bool numbers_by_origin = false;
  std::function<void(size_t row)> on_clicked;

 protected:
  bool event(QEvent* event) override;
  void paintEvent(QPaintEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void wheelEvent(QWheelEvent* event) override;

 private:
  std::optional<size_t> row_at(int y) const;
  void paint_bar(QPainter& painter, const LineNote& note, const QRect& cell) const;

  QsciScintilla& editor_;
  const std::vector<uint32_t>& origins_;
  LineNotes notes_;
  bool is_stale_ = false;
  bool has_changes_ = false;
  int number_width_ = 0;
  int bar_width_ = 0;
  int change_width_ = 0;
};

}  // namespace warpglass::views

#pragma once

#include <QDialog>
#include <QTimer>
#include <functional>
#include <optional>

#include "app/ui/export/figure_editor.h"
#include "app/ui/shell/worker.h"
#include "views/plot/page.h"

class QCheckBox;
class QComboBox;
class QDoubleSpinBox;
class QLabel;
class QPushButton;
class QScrollArea;
class QSpinBox;

namespace warpglass::ui {

/// A figure as it is displayed. It keeps its scene alive, since a new result or replay may arrive during the
/// export.
struct ShownFigure {
  views::Figure figure;
  QSize size;  ///< On the screen, in pixels.
  views::Scene kept;
};

/// The page style that reproduces a figure of that size on the screen.
views::PageStyle screen_style(QSize size, double font_points = views::PageStyle().font_points);

/// Chooses a figure's size, font, theme and words, with a preview. It remembers the last style.
class ExportDialog : public QDialog {
 public:
  ExportDialog(QWidget& parent, ShownFigure shown);

  /// The page for the current choices; empty if the figure does not fit.
  const std::optional<views::Page>& page() const { return page_; }
  const ShownFigure& shown() const { return shown_; }
  QString extension() const;  ///< "pdf"

  std::function<void()> on_save;
  std::function<void()> on_save_data;
  std::function<void()> on_copy;

  void done(int result) override;

 protected:
  void resizeEvent(QResizeEvent* event) override;

 private:
  QWidget* new_pages();
  QLayout* new_form();
  QLayout* new_buttons();
  void recall();
  void follow_size();
  views::PageStyle chosen_style() const;
  void lay_out();
  void draw_preview();

  ShownFigure shown_;
  std::optional<views::Page> page_;
  QComboBox* format_;
  QComboBox* size_;
  QDoubleSpinBox* width_;
  QDoubleSpinBox* height_;
  QCheckBox* fits_height_;
  QDoubleSpinBox* font_;
  QSpinBox* dpi_;
  QComboBox* theme_;
  QCheckBox* has_notes_;
  FigureEditor* editor_ = nullptr;
  QLabel* facts_;
  QLabel* problem_;
  QScrollArea* stage_;
  QLabel* preview_;
  QPushButton* copy_;
  QPushButton* save_;
  QTimer poller_;
  Worker previewer_;
};

}  // namespace warpglass::ui

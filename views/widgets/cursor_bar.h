#pragma once

#include <QTimer>
#include <QWidget>
#include <functional>

#include "views/widgets/view.h"

class QComboBox;
class QSlider;
class QSpinBox;
class QToolButton;

namespace warpglass::views {

/// Chooses a block and a warp, and plays, steps or drags the time cursor through their requests.
class CursorBar : public QWidget {
 public:
  /// `unit` is the combo box of step_variant, which the bar takes over.
  explicit CursorBar(QComboBox* unit);

  void set_scene(const Scene& scene);

  /// Whether the replay has caught up with the cursor.
  bool is_ready() const;

  /// False at an end.
  bool step(int direction);

  std::function<void(const Selection&)> on_selected;
  std::function<std::optional<Figure>()> figure;  ///< What the cursor's view shows.

 protected:
  void hideEvent(QHideEvent* event) override;

 private:
  QToolButton* add_button(const char* name, const QString& text, const QString& tip);
  QSpinBox* add_number(const char* name, const QString& prefix, const QString& none);
  void choose_block(int block, int warp);
  void play(bool is_on);

  Scene scene_;
  QComboBox* unit_;
  QToolButton* play_ = nullptr;
  QSlider* position_ = nullptr;
  QSpinBox* block_ = nullptr;
  QSpinBox* warp_ = nullptr;
  QTimer timer_;
};

}  // namespace warpglass::views

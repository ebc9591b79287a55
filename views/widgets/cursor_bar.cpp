#include "views/widgets/cursor_bar.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QSlider>
#include <QSpinBox>
#include <QToolButton>
#include <algorithm>
#include <climits>

#include "views/figures/arrays/cursor.h"

namespace warpglass::views {
namespace {

int as_int(uint64_t number) { return static_cast<int>(std::min<uint64_t>(number, INT_MAX)); }

}  // namespace

CursorBar::CursorBar(QComboBox* unit) : unit_(unit) {
  setObjectName("cursor_bar");
  setSizePolicy(QSizePolicy::Ignored,
                QSizePolicy::Fixed);  // otherwise it would set the window's minimum width
  auto* row = new QHBoxLayout(this);
  row->setContentsMargins(16, 4, 16, 6);
  row->setSpacing(4);
  play_ = add_button("play", "Play", "Play the chosen block's requests");
  play_->setCheckable(true);
  play_->setMinimumWidth(fontMetrics().horizontalAdvance("Pause") + 16);
  connect(play_, &QToolButton::toggled, this, &CursorBar::play);
  for (const int direction : {-1, 1}) {
    QToolButton* button = direction < 0 ? add_button("step_back", "Step back", "Step back (Left)")
                                        : add_button("step_on", "Step", "Step (Right)");
    button->setArrowType(direction < 0 ? Qt::LeftArrow : Qt::RightArrow);
    button->setAutoRepeat(true);
    connect(button, &QToolButton::clicked, this, [this, direction] {
      play_->setChecked(false);
      step(direction);
    });
  }
  unit_->setToolTip("The length of a step");
  row->addWidget(unit_);
  connect(unit_, &QComboBox::currentIndexChanged, this, [this] { play(play_->isChecked()); });

  position_ = new QSlider(Qt::Horizontal);
  position_->setObjectName("cursor_position");
  position_->setAccessibleName("Time cursor");
  row->addWidget(position_, 1);
  connect(position_, &QSlider::valueChanged, this, [this](int step) {
    on_selected(with_pick(scene_.selection, {.cursor = cursor_at(scene_.subject(), step)}));
  });

  block_ = add_number("chosen_block", "Block ", "No block");
  block_->setToolTip("The block's linear index");
  warp_ = add_number("chosen_warp", "Warp ", "All warps");
  connect(block_, &QSpinBox::valueChanged, this, [this](int block) { choose_block(block, warp_->value()); });
  connect(warp_, &QSpinBox::valueChanged, this,
          [this](int warp) { choose_block(std::max(block_->value(), 0), warp); });
  connect(&timer_, &QTimer::timeout, this, [this] {
    if (is_ready() && !step(1)) play_->setChecked(false);
  });
}

QToolButton* CursorBar::add_button(const char* name, const QString& text, const QString& tip) {
  auto* button = new QToolButton;
  button->setObjectName(name);
  button->setText(text);
  button->setToolTip(tip);
  layout()->addWidget(button);
  return button;
}

QSpinBox* CursorBar::add_number(const char* name, const QString& prefix, const QString& none) {
  auto* box = new QSpinBox;
  box->setObjectName(name);
  box->setAccessibleName(prefix.trimmed());
  box->setPrefix(prefix);
  box->setMinimum(-1);
  box->setValue(-1);
  box->setSpecialValueText(none);
  box->setKeyboardTracking(false);
  layout()->addWidget(box);
  return box;
}

void CursorBar::choose_block(int block, int warp) {
  Selection chosen = scene_.selection;
  if (block < 0) {
    chosen.block.reset(), chosen.warp.reset(), chosen.cursor.reset();
    return on_selected(chosen);
  }
  on_selected(
      with_pick(chosen, {.block = block, .warp = warp >= 0 ? std::optional<uint32_t>(warp) : std::nullopt}));
}

void CursorBar::play(bool is_on) {
  constexpr std::array kMilliseconds{100, 400, 1000};
  play_->setText(is_on ? "Pause" : "Play");
  is_on ? timer_.start(kMilliseconds.at(unit_->currentIndex())) : timer_.stop();
}

void CursorBar::hideEvent(QHideEvent* /*event*/) { play_->setChecked(false); }

bool CursorBar::is_ready() const {
  if (!scene_.report || !scene_.selection.block) return true;
  const report::BlockSteps* block = block_steps_of(scene_.subject());
  return block != nullptr && block->chosen == steps_wanted(scene_.selection);
}

bool CursorBar::step(int direction) {
  if (!scene_.report) return false;
  const Pick pick =
      step_cursor(scene_.subject(), {{"step", unit_->currentData().toString().toStdString()}}, direction);
  if (!pick.is_empty()) on_selected(with_pick(scene_.selection, pick));
  return !pick.is_empty();
}

void CursorBar::set_scene(const Scene& scene) {
  if (!scene.is_same_launch(scene_) || (scene_.selection.cursor && !scene.selection.cursor))
    play_->setChecked(false);
  scene_ = scene;
  const Subject subject = scene_.subject();
  const Selection& selection = scene_.selection;
  setVisible(scene.report->replayer && subject.kernel().arrays);
  const report::BlockSteps* block = block_steps_of(subject);
  const std::array quiet{QSignalBlocker(position_), QSignalBlocker(block_), QSignalBlocker(warp_)};
  block_->setMaximum(as_int(volume(subject.kernel().grid) - 1));
  block_->setValue(selection.block ? as_int(*selection.block) : -1);
  warp_->setMaximum(as_int((volume(subject.kernel().block) - 1) / kWarpSize));
  warp_->setValue(selection.warp ? as_int(*selection.warp) : -1);
  position_->setEnabled(block != nullptr && block->count > 0);
  if (position_->isEnabled()) position_->setMaximum(as_int(block->count - 1));
  position_->setPageStep(std::max(1, position_->maximum() / 20));
  position_->setValue(as_int(selection.cursor.value_or(Cursor{}).step));

  // A cursor can move ahead of the replay, which then supplies its cycle and line.
  QTimer::singleShot(0, this, [this] {
    const std::optional<Cursor> cursor = scene_.selection.cursor;
    if (!cursor || !isVisible() || step_at_cursor(scene_.subject()) == nullptr) return;
    const Cursor known = cursor_at(scene_.subject(), cursor->step);
    if (known != *cursor) on_selected(with_pick(scene_.selection, {.cursor = known}));
  });
}

}  // namespace warpglass::views

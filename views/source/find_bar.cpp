#include "views/source/find_bar.h"

#include <QBoxLayout>
#include <QKeyEvent>
#include <QLabel>
#include <QLineEdit>
#include <QToolButton>

#include "views/source/code_editor.h"

namespace warpglass::views {

FindBar::FindBar() : field_(new QLineEdit), verdict_(new QLabel) {
  field_->setObjectName("find");
  field_->setPlaceholderText("Find");
  verdict_->setObjectName("problem");
  auto* layout = new QHBoxLayout(this);
  layout->setContentsMargins(6, 3, 6, 3);
  layout->setSpacing(2);
  layout->addWidget(field_, 1);
  layout->addWidget(verdict_);
  const auto add_button = [&](const char* text, const char* tip, const std::function<void()>& act) {
    auto* button = new QToolButton;
    button->setText(text);
    button->setToolTip(tip);
    button->setAccessibleName(tip);
    button->setAutoRaise(true);
    connect(button, &QToolButton::clicked, this, act);
    layout->addWidget(button);
  };
  add_button("↑", "Previous match (Shift+F3)", [this] { search(-1); });
  add_button("↓", "Next match (F3)", [this] { search(1); });
  add_button("×", "Close (Esc)", [this] { dismiss(); });
  connect(field_, &QLineEdit::textEdited, this, [this] { search(0); });
  hide();
}

void FindBar::open(CodeEditor& editor) {
  editor_ = &editor;
  const QString selected = editor.selected_text();
  if (!selected.isEmpty() && !selected.contains('\n')) field_->setText(selected);
  verdict_->clear();
  show();
  field_->setFocus();
  field_->selectAll();
}

void FindBar::step(CodeEditor& editor, int step) {
  if (field_->text().isEmpty()) return open(editor);
  editor_ = &editor;
  search(step);
}

void FindBar::search(int step) {
  const bool is_found = field_->text().isEmpty() || (editor_ && editor_->find_text(field_->text(), step));
  verdict_->setText(is_found ? "" : " No match ");
  if (!is_found) show();
}

void FindBar::dismiss() {
  if (editor_) editor_->setFocus();
  hide();
}

// The field passes these keys up. Esc is also the window's Cancel.
bool FindBar::event(QEvent* event) {
  if (event->type() != QEvent::ShortcutOverride && event->type() != QEvent::KeyPress)
    return QWidget::event(event);
  const auto& key = static_cast<const QKeyEvent&>(*event);
  if (key.key() != Qt::Key_Escape && key.key() != Qt::Key_Return && key.key() != Qt::Key_Enter)
    return QWidget::event(event);
  event->accept();
  if (event->type() == QEvent::ShortcutOverride) return true;
  if (key.key() == Qt::Key_Escape) {
    dismiss();
  } else {
    search(key.modifiers().testFlag(Qt::ShiftModifier) ? -1 : 1);
  }
  return true;
}

}  // namespace warpglass::views

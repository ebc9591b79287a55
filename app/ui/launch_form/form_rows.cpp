#include "app/ui/launch_form/form_rows.h"

#include <QGridLayout>
#include <QLabel>

#include "app/ui/shell/chrome.h"
#include "views/plot/qt_text.h"

namespace warpglass::ui {

FormRows::FormRows() : grid_(new QGridLayout(this)) {
  grid_->setContentsMargins({});
  grid_->setHorizontalSpacing(8);
  grid_->setVerticalSpacing(5);
  grid_->setColumnMinimumWidth(
      0, fontMetrics().horizontalAdvance("Shared bytes") + 6);  // so that sections line up
  grid_->setColumnStretch(1, 1);
}

QLabel* FormRows::add(const QString& label, QWidget* field, QWidget* beside) {
  const int row = grid_->rowCount();
  QLabel* name = nullptr;
  if (label.isEmpty()) {
    add_across(field);
  } else {
    name = new_label(label);
    name->setBuddy(field);
    grid_->addWidget(name, row, 0);
    grid_->addWidget(field, row, 1, 1, beside ? 1 : 2);
    if (beside) grid_->addWidget(beside, row, 2);
  }
  QLabel* problem = new_problem_label();
  problem->setMinimumWidth(1);  // a long word must not widen the form
  add_across(problem);
  rows_.push_back({field, problem});
  return name;
}

void FormRows::add_across(QWidget* widget) { grid_->addWidget(widget, grid_->rowCount(), 0, 1, 3); }

void FormRows::show_errors(const FieldErrors& errors) {
  for (const auto& [field, problem] : rows_) {
    const auto found = errors.find(field->objectName().toStdString());
    QString message = found == errors.end() ? "" : views::qt_text(found->second);
    // Any other first word may be a name, whose case matters.
    if (QStringList{"a", "it", "the", "this", "launch", "cannot", "unknown"}.contains(
            message.section(' ', 0, 0)))
      message[0] = message[0].toUpper();
    problem->setText(message);
    problem->setVisible(!message.isEmpty());
    field->setAccessibleDescription(message);
    set_style_flag(*field, "invalid", !message.isEmpty());
  }
}

}  // namespace warpglass::ui

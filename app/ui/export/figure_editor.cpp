#include "app/ui/export/figure_editor.h"

#include <QFormLayout>
#include <QLabel>
#include <QLineEdit>
#include <QListWidget>
#include <QPushButton>
#include <QScrollArea>
#include <QTabWidget>
#include <algorithm>

#include "core/base/text.h"
#include "views/figures/compare/sides.h"
#include "views/plot/axes.h"
#include "views/plot/qt_text.h"

namespace warpglass::ui {
namespace {

QLineEdit* new_text_field(const char* name, const std::string& original, const std::string& text) {
  auto* field = new QLineEdit(views::qt_text(text));
  field->setObjectName(name);
  field->setAccessibleName(views::qt_text(original));
  field->setToolTip(views::plain_tooltip(original));
  field->setMaxLength(400);
  field->setCursorPosition(0);
  return field;
}

}  // namespace

FigureEditor::FigureEditor(QTabWidget& tabs, views::Figure figure, views::Scene scene)
    : QObject(&tabs), figure_(std::move(figure)), scene_(std::move(scene)) {
  tabs.addTab(new_text_page(), "Text");
  add_counters_page(tabs);
}

QWidget* FigureEditor::new_text_page() {
  auto* page = new QWidget;
  auto* form = new QFormLayout(page);
  form->setRowWrapPolicy(QFormLayout::WrapAllRows);
  title_ = new_text_field("export_title", "Title", figure_.title);
  connect(title_, &QLineEdit::textEdited, this, [this](const QString& text) {
    wording_.title = text.toStdString();
    on_change();
  });
  form->addRow("Title", title_);
  add_side_names(*form);
  labels_ = new QFormLayout;
  form->addRow("Axes, legend and panels", labels_);
  list_labels();
  auto* scroll = new QScrollArea;
  scroll->setFrameShape(QFrame::NoFrame);
  scroll->setWidgetResizable(true);
  scroll->setWidget(page);
  return scroll;
}

// A side's name also appears inside sentences, so the figure is made again with it.
void FigureEditor::add_side_names(QFormLayout& form) {
  if (!scene_.against) return;
  const std::array<std::string, 2> names = views::names_of(scene_.subject());
  if (figure_.caption.find(names[1] + ": ") == std::string::npos) return;
  auto* row = new QHBoxLayout;
  for (size_t side = 0; side < sides_.size(); ++side) {
    sides_[side] =
        new_text_field(side == 0 ? "export_own_name" : "export_other_name", names[side], names[side]);
    connect(sides_[side], &QLineEdit::textEdited, this, &FigureEditor::remake);
    row->addWidget(sides_[side]);
  }
  form.addRow("Names of the two sides", row);
}

void FigureEditor::add_counters_page(QTabWidget& tabs) {
  if (!scene_.report || !views::takes_counters(figure_.name, figure_.choices)) return;
  const std::optional<views::Sides> sides = views::sides_of(scene_.subject());
  if (!sides) return;
  counters_ = new QListWidget;
  counters_->setObjectName("export_counters");
  counters_->setAccessibleName("Counters");
  counters_->setDragDropMode(QAbstractItemView::InternalMove);
  for (const views::OfferedCounter& counter : views::offered_counters(*sides)) {
    auto* item = new QListWidgetItem(views::qt_text(counter.label), counters_);
    item->setData(Qt::UserRole, views::qt_text(counter.name));
    item->setToolTip(views::plain_tooltip(counter.name));
    item->setCheckState(counter.is_default ? Qt::Checked : Qt::Unchecked);
  }
  connect(counters_, &QListWidget::itemChanged, this, &FigureEditor::take_counters);
  connect(counters_->model(), &QAbstractItemModel::rowsMoved, this, &FigureEditor::take_counters);
  auto* none = new QPushButton("Untick &all");
  none->setObjectName("export_no_counters");
  none->setAutoDefault(false);
  connect(none, &QPushButton::clicked, this, [this] {
    const QSignalBlocker quiet(counters_);
    for (int row = 0; row < counters_->count(); ++row) counters_->item(row)->setCheckState(Qt::Unchecked);
    take_counters();
  });
  auto* hint = new QLabel("Drag a counter to move its bars.");
  hint->setObjectName("hint");
  auto* page = new QWidget;
  auto* layout = new QVBoxLayout(page);
  for (QWidget* part : std::array<QWidget*, 3>{hint, counters_, none}) layout->addWidget(part);
  tabs.addTab(page, "Counters");
}

void FigureEditor::list_labels() {
  constexpr int kMaxLabels = 100;
  while (labels_->rowCount() > 0) labels_->removeRow(0);
  for (const std::string& label : views::editable_labels(figure_)) {
    if (labels_->rowCount() == kMaxLabels) return;
    const auto names_side = [&](const QLineEdit* side) {
      return side && side->text().toStdString() == label;
    };
    if (std::ranges::any_of(sides_, names_side)) continue;
    const auto own = wording_.labels.find(label);
    QLineEdit* field =
        new_text_field("export_label", label, own == wording_.labels.end() ? label : own->second);
    connect(field, &QLineEdit::textEdited, this, [this, label](const QString& text) {
      wording_.labels[label] = text.toStdString();
      on_change();
    });
    labels_->addRow(field);
  }
}

void FigureEditor::take_counters() {
  std::vector<std::string> names;
  for (int row = 0; row < counters_->count(); ++row) {
    const QListWidgetItem& item = *counters_->item(row);
    if (item.checkState() == Qt::Checked) names.push_back(item.data(Qt::UserRole).toString().toStdString());
  }
  figure_.choices[views::kCountersChoice] = joined(names, "\n");
  remake();
}

void FigureEditor::remake() {
  views::Subject subject = scene_.subject();
  if (sides_[0]) subject.names = {sides_[0]->text().toStdString(), sides_[1]->text().toStdString()};
  views::Figure figure = views::make_figure(views::figure_kind_named(figure_.name), subject, figure_.choices);
  if (views::is_zoomed(figure_)) views::copy_x_zoom(figure_, figure);
  figure_ = views::without_absolute_paths(std::move(figure));
  if (!wording_.title) title_->setText(views::qt_text(figure_.title));
  list_labels();
  on_change();
}

}  // namespace warpglass::ui

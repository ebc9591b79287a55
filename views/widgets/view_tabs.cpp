#include "views/widgets/view_tabs.h"

#include <QApplication>
#include <QBoxLayout>
#include <QPainter>
#include <QScopedValueRollback>
#include <QSplitter>
#include <QStackedWidget>
#include <QStyle>
#include <QTabBar>
#include <QToolButton>
#include <algorithm>

#include "views/plot/theme.h"

namespace warpglass::views {
namespace {

/// Draws its own icon, which so follows the theme.
class SplitButton : public QToolButton {
 public:
  explicit SplitButton(Split split) : split_(split) {}

  QSize sizeHint() const override { return {28, 24}; }

 protected:
  void paintEvent(QPaintEvent* event) override {
    QToolButton::paintEvent(event);
    QPainter painter(this);
    painter.setPen(on_screen(isChecked() ? colour::kBlue : colour::kFaintInk));
    const QRect frame(width() / 2 - 8, height() / 2 - 6, 16, 12);
    painter.drawRect(frame);
    painter.drawRect(split_ == Split::stacked ? frame.adjusted(0, 6, 0, 0) : frame.adjusted(8, 0, 0, 0));
  }

 private:
  Split split_;
};

QTabBar* new_view_bar(const char* name) {
  auto* bar = new QTabBar;
  bar->setObjectName(name);
  bar->setExpanding(false);
  bar->setUsesScrollButtons(true);
  bar->setFocusPolicy(Qt::StrongFocus);  // otherwise keys would still go to the last field after a click
  return bar;
}

QBoxLayout* new_tight_layout(QBoxLayout::Direction direction, QWidget* parent = nullptr) {
  auto* layout = new QBoxLayout(direction, parent);
  layout->setContentsMargins({});
  layout->setSpacing(0);
  return layout;
}

}  // namespace

ViewTabs::ViewTabs(QWidget* parent)
    : QWidget(parent), groups_(new_view_bar("view_groups")), splitter_(new QSplitter) {
  for (size_t view = 0; view < views_.size(); ++view) {
    if (view == 0 || views_[view].group != views_[view - 1].group) {
      groups_->addTab(views_[view].group);
      last_in_group_.push_back(view);
      continue;
    }
    const int tab = groups_->count() - 1;
    const QString others = groups_->tabToolTip(tab);
    groups_->setTabToolTip(tab,
                           (others.isEmpty() ? views_[view - 1].label : others) + ", " + views_[view].label);
  }
  connect(groups_, &QTabBar::currentChanged, this, &ViewTabs::choose_group);
  setFocusProxy(groups_);

  QBoxLayout* top = new_tight_layout(QBoxLayout::LeftToRight);
  top->setContentsMargins(0, 0, 6, 0);
  top->addWidget(groups_, 1);
  split_buttons_ = {new_split_button(Split::side_by_side), new_split_button(Split::stacked)};
  for (QToolButton* button : split_buttons_) top->addWidget(button);
  QBoxLayout* layout = new_tight_layout(QBoxLayout::TopToBottom, this);
  layout->addLayout(top);
  layout->addWidget(splitter_, 1);
  splitter_->setObjectName("view_sides");
  splitter_->setChildrenCollapsible(false);
  for (size_t side = 0; side < sides_.size(); ++side) add_side(side);
  for (const ListedView& listed : views_) sides_[0].stack->addWidget(listed.view);
  sides_[1].shown = 1;
  connect(qApp, &QApplication::focusChanged, this, [this](QWidget*, QWidget* now) { follow_focus(now); });
  show_state();
}

ViewTabs::~ViewTabs() { disconnect(qApp, nullptr, this, nullptr); }

void ViewTabs::add_side(size_t index) {
  Side& side = sides_[index];
  side = {new QWidget, new QFrame, new_view_bar("group_views"), new QToolButton, new QStackedWidget};
  side.frame->setFocusPolicy(Qt::ClickFocus);  // so that a click on a blank part also makes its view current
  side.header->setObjectName("side_header");
  side.close->setObjectName("close_side");
  side.close->setText("×");
  side.close->setAccessibleName("Close this view");
  side.close->setToolTip("Close this view");
  side.close->setAutoRaise(true);
  side.close->setFocusPolicy(Qt::NoFocus);
  side.stack->setMinimumSize(240, 120);  // otherwise two views could widen the window
  QBoxLayout* row = new_tight_layout(QBoxLayout::LeftToRight, side.header);
  row->addWidget(side.tabs, 1);
  row->addWidget(side.close);
  QBoxLayout* column = new_tight_layout(QBoxLayout::TopToBottom, side.frame);
  column->addWidget(side.header);
  column->addWidget(side.stack, 1);
  splitter_->addWidget(side.frame);
  connect(side.close, &QToolButton::clicked, this, [this, index] { close_side(index); });
  connect(side.tabs, &QTabBar::currentChanged, this, [this, index](int tab) {
    if (is_arranging_) return;
    active_ = index;
    choose(sides_[index].tabs->tabData(tab).toULongLong());
  });
}

QToolButton* ViewTabs::new_split_button(Split split) {
  auto* button = new SplitButton(split);
  const bool is_stacked = split == Split::stacked;
  button->setObjectName(is_stacked ? "split_stacked" : "split_side_by_side");
  button->setToolTip(is_stacked ? "Two views, one above the other" : "Two views, side by side");
  button->setAccessibleName(button->toolTip());
  button->setCheckable(true);
  button->setAutoRaise(true);
  button->setFocusPolicy(Qt::NoFocus);
  connect(button, &QToolButton::clicked, this,
          [this, split](bool is_on) { set_split(is_on ? split : Split::none); });
  return button;
}

std::vector<size_t> ViewTabs::visible_views() const {
  if (split_ == Split::none) return {sides_[0].shown};
  return {sides_[0].shown, sides_[1].shown};
}

bool ViewTabs::is_visible(size_t view) const { return std::ranges::count(visible_views(), view) > 0; }

std::optional<size_t> ViewTabs::find_view(std::string_view name) const {
  const auto found = std::ranges::find(views_, name, &ListedView::name);
  if (found == views_.end()) return std::nullopt;
  return found - views_.begin();
}

bool ViewTabs::show_view(std::string_view name) {
  const std::optional<size_t> view = find_view(name);
  if (view) choose(*view);
  return view.has_value();
}

void ViewTabs::choose(size_t view) {
  bring_up(view);
  follow_tabs(false);
}

// If the other side has the group's last view, another of the group is shown, so that the two can be paired.
void ViewTabs::choose_group(int tab) {
  if (is_arranging_) return;
  size_t view = last_in_group_[tab];
  for (size_t other = 0; other < views_.size() && is_visible(view); ++other) {
    if (views_[other].group == views_[view].group && !is_visible(other)) view = other;
  }
  choose(view);
}

void ViewTabs::bring_up(size_t view, bool keeps_current) {
  if (view == current_index()) return;
  const QScopedValueRollback arranging(is_arranging_, true);
  const bool had_focus = splitter_->isAncestorOf(QApplication::focusWidget());
  const bool changes_side = split_ != Split::none && (keeps_current || is_visible(view));
  if (changes_side) active_ = 1 - active_;
  place(sides_[active_], view);
  show_state();
  if (had_focus && changes_side) current_view().setFocus();
}

void ViewTabs::set_split(Split split, std::string_view second) {
  if (split == split_) return;
  if (split == Split::none) return close_side(1 - active_);
  {
    const QScopedValueRollback arranging(is_arranging_, true);
    if (std::exchange(split_, split) == Split::none) {
      size_t view = find_view(second).value_or(sides_[1].shown);
      if (view == sides_[0].shown) view = view == 1 ? 0 : 1;
      place(sides_[1], view);
      active_ = second.empty() ? 1 : 0;  // the user's next step is to choose the new side's view
    }
    splitter_->setOrientation(split == Split::stacked ? Qt::Vertical : Qt::Horizontal);
    show_state();
    splitter_->setSizes({10'000, 10'000});
    if (splitter_->isAncestorOf(QApplication::focusWidget())) current_view().setFocus();
  }
  follow_tabs(false);
}

void ViewTabs::close_side(size_t index) {
  {
    const QScopedValueRollback arranging(is_arranging_, true);
    const bool had_focus = splitter_->isAncestorOf(QApplication::focusWidget());
    if (index == 0) place(sides_[0], std::exchange(sides_[1].shown, sides_[0].shown));
    split_ = Split::none;
    active_ = 0;
    if (had_focus) current_view().setFocus();
    show_state();
  }
  follow_tabs(false);
}

void ViewTabs::follow_focus(const QWidget* focused) {
  if (is_arranging_ || split_ == Split::none || !sides_[1 - active_].frame->isAncestorOf(focused)) return;
  active_ = 1 - active_;
  show_state();
  follow_tabs(true);
}

void ViewTabs::place(Side& side, size_t view) {
  side.shown = view;
  View* widget = views_[view].view;
  if (side.stack->indexOf(widget) < 0) side.stack->addWidget(widget);
  side.stack->setCurrentWidget(widget);
}

void ViewTabs::show_side_tabs(const Side& side, bool is_active) {
  const QString& group = views_[side.shown].group;
  const auto first =
      static_cast<size_t>(std::ranges::find(views_, group, &ListedView::group) - views_.begin());
  if (side.tabs->tabData(0) != qulonglong{first}) {
    while (side.tabs->count() > 0) side.tabs->removeTab(0);
    for (size_t view = first; view < views_.size() && views_[view].group == group; ++view)
      side.tabs->setTabData(side.tabs->addTab(views_[view].label), qulonglong{view});
  }
  side.tabs->setCurrentIndex(static_cast<int>(side.shown - first));
  if (side.tabs->property("active") != is_active) {
    side.tabs->setProperty("active", is_active);
    side.tabs->style()->polish(side.tabs);
    side.tabs->update();
  }
  side.close->setVisible(split_ != Split::none);
  side.header->setVisible(split_ != Split::none || side.tabs->count() > 1);
}

void ViewTabs::show_state() {
  const QScopedValueRollback arranging(is_arranging_, true);
  for (int tab = 0; tab < groups_->count(); ++tab) {
    if (views_[last_in_group_[tab]].group != current().group) continue;
    groups_->setCurrentIndex(tab);
    last_in_group_[tab] = current_index();
  }
  for (size_t side = 0; side < sides_.size(); ++side) show_side_tabs(sides_[side], side == active_);
  sides_[1].frame->setVisible(split_ != Split::none);
  split_buttons_[0]->setChecked(split_ == Split::side_by_side);
  split_buttons_[1]->setChecked(split_ == Split::stacked);
}

}  // namespace warpglass::views

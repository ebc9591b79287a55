#pragma once

#include <QWidget>
#include <array>
#include <string_view>
#include <vector>

#include "views/widgets/view_list.h"

class QSplitter;
class QStackedWidget;
class QTabBar;
class QToolButton;

namespace warpglass::views {

enum class Split { none, side_by_side, stacked };

/// Shows one or two of the views, under a row of tabs for their groups. Of two, the current view is the one
/// that last had the focus, and the tabs act on its side.
class ViewTabs : public QWidget {
 public:
  const std::vector<ListedView>& views() const { return views_; }
  const ListedView& current() const { return views_[current_index()]; }
  View& current_view() const { return *current().view; }
  size_t current_index() const { return sides_[active_].shown; }

  /// In views(), from left to right.
  std::vector<size_t> visible_views() const;

  /// Makes it the current view, as its tab does. Returns false if no view has that name.
  bool show_view(std::string_view name);

  Split split() const { return split_; }

  /// A new second side shows the view of that name, or else the one that it last showed.
  void set_split(Split split, std::string_view second = {});

  QSplitter& splitter() const { return *splitter_; }

 protected:
  explicit ViewTabs(QWidget* parent);
  ~ViewTabs() override;

  std::optional<size_t> find_view(std::string_view name) const;

  /// Makes it the current view. Unless it is visible, it replaces the current one, or the one beside that.
  void bring_up(size_t view, bool keeps_current = false);

  /// The user changed the visible views, or only which of them is current.
  virtual void follow_tabs(bool is_same_views) = 0;

 private:
  struct Side {
    QWidget* frame = nullptr;
    QWidget* header = nullptr;
    QTabBar* tabs = nullptr;  ///< The views of the shown view's group.
    QToolButton* close = nullptr;
    QStackedWidget* stack = nullptr;
    size_t shown = 0;
  };

  void add_side(size_t index);
  QToolButton* new_split_button(Split split);
  void choose(size_t view);
  void choose_group(int tab);
  void close_side(size_t index);
  void follow_focus(const QWidget* focused);
  void place(Side& side, size_t view);
  void show_side_tabs(const Side& side, bool is_active);
  void show_state();
  bool is_visible(size_t view) const;

  std::vector<ListedView> views_ = new_views();
  std::vector<size_t> last_in_group_;  ///< For each of the groups' tabs.
  QTabBar* groups_;
  QSplitter* splitter_;
  std::array<QToolButton*, 2> split_buttons_{};
  std::array<Side, 2> sides_;
  size_t active_ = 0;
  Split split_ = Split::none;
  bool is_arranging_ = false;  ///< The focus and the tabs move as views do, which is not the user's choice.
};

}  // namespace warpglass::views

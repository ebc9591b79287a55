#include <QActionGroup>
#include <QMenu>

#include "app/ui/shell/features.h"
#include "app/ui/shell/theme.h"

namespace warpglass::ui {

void add_theme_menu(Workbench& bench, QMenu& view) {
  QMenu& menu = *view.addMenu("T&heme");
  auto* group = new QActionGroup(&menu);
  const auto offer = [&](const QString& text, ThemeChoice choice) {
    QAction* action = bench.add_action(menu, text, {}, [choice] {
      save_theme(choice);
      apply_theme(choice);
    });
    action->setCheckable(true);
    action->setChecked(choice == saved_theme());
    group->addAction(action);
  };
  offer("&System", ThemeChoice::system);
  offer("&Light", ThemeChoice::light);
  offer("&Dark", ThemeChoice::dark);
}

}  // namespace warpglass::ui

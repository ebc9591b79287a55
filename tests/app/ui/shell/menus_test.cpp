#include <QMenu>
#include <QMenuBar>
#include <set>

#include "app/ui/launch_form/launch_form.h"
#include "tests/app/ui/window_fixture.h"

namespace warpglass::ui {
namespace {

using Menus = Window;

TEST_F(Menus, NoTwoEntriesShareAShortcutOrAMnemonic) {
  const auto mnemonic = [](const QString& text) {
    return QKeySequence::mnemonic(text).toString().toStdString();
  };
  std::set<std::string> keys;
  const auto claim = [](std::set<std::string>& taken, const std::string& key, const QString& text) {
    EXPECT_TRUE(key.empty() || taken.insert(key).second) << key << " of " << text.toStdString();
  };
  for (const QAction* title : window->menuBar()->actions())
    claim(keys, mnemonic(title->text()), title->text());
  for (const QLabel* label : window->bench().form.findChildren<QLabel*>())
    claim(keys, mnemonic(label->text()), label->text());
  for (const QMenu* menu : window->menuBar()->findChildren<QMenu*>()) {
    std::set<std::string> letters;
    for (const QAction* action : menu->actions()) {
      claim(letters, mnemonic(action->text()), action->text());
      claim(keys, action->shortcut().toString().toStdString(), action->text());
    }
  }
  EXPECT_TRUE(keys.contains("F5") && keys.contains("Alt+G"));
}

}  // namespace
}  // namespace warpglass::ui

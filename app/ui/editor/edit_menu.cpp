#include <QApplication>
#include <QDockWidget>
#include <QKeyEvent>
#include <QMainWindow>
#include <QMenu>
#include <QSettings>
#include <QStatusBar>

#include "app/ui/editor/edit_loop.h"
#include "app/ui/shell/features.h"
#include "core/predict/stored_report.h"
#include "views/source/code_editor.h"
#include "views/source/source_pane.h"

namespace warpglass::ui {
namespace {

/// Makes Ctrl+S save the source instead of the report while the source pane has the focus.
class SourceSaveKey : public QObject {
 public:
  SourceSaveKey(QWidget& pane, std::function<bool()> applies, std::function<void()> save)
      : QObject(&pane), pane_(pane), applies_(std::move(applies)), save_(std::move(save)) {
    qApp->installEventFilter(this);
  }

 protected:
  bool eventFilter(QObject* watched, QEvent* event) override {
    if (event->type() != QEvent::ShortcutOverride && event->type() != QEvent::KeyPress) return false;
    if (!static_cast<QKeyEvent*>(event)->matches(QKeySequence::Save) ||
        !pane_.isAncestorOf(qobject_cast<QWidget*>(watched)) || !applies_()) {
      return false;
    }
    event->accept();
    if (event->type() == QEvent::KeyPress) save_();
    return true;
  }

 private:
  QWidget& pane_;
  std::function<bool()> applies_;
  std::function<void()> save_;
};

// Every field, table and editor handles these keys itself, so the menu entries only send the key press.
void add_text_entries(Workbench& bench, QMenu& menu, views::SourcePane& pane) {
  const auto add = [&](const QString& text, QKeyCombination keys, bool changes_text) {
    const auto send = [&pane, keys, changes_text] {
      QWidget* target = QApplication::focusWidget();
      const views::CodeEditor* editor = pane.isVisible() ? pane.current_editor() : nullptr;
      const bool takes_text = target != nullptr && target->testAttribute(Qt::WA_InputMethodEnabled);
      if (changes_text && !takes_text) target = editor != nullptr ? editor->focusProxy() : nullptr;
      QKeyEvent press(QEvent::KeyPress, keys.key(), keys.keyboardModifiers());
      if (target != nullptr) QApplication::sendEvent(target, &press);
    };
    bench.add_action(menu, text + "\t" + QKeySequence(keys).toString(QKeySequence::NativeText), {}, send);
  };
  add("&Undo", Qt::CTRL | Qt::Key_Z, true);
  add("&Redo", Qt::CTRL | Qt::SHIFT | Qt::Key_Z, true);
  menu.addSeparator();
  add("Cu&t", Qt::CTRL | Qt::Key_X, false);
  add("&Copy", Qt::CTRL | Qt::Key_C, false);
  add("&Paste", Qt::CTRL | Qt::Key_V, false);
  add("Select &all", Qt::CTRL | Qt::Key_A, false);
}

void add_find_entries(Workbench& bench, QMenu& menu, QDockWidget& dock, views::SourcePane& pane) {
  const auto add = [&](const QString& text, const QKeySequence& keys, int step) {
    const auto find = [&dock, &pane, step] {
      dock.show();
      dock.raise();
      step == 0 ? pane.find_text() : pane.find_again(step);
    };
    bench.add_action(menu, text, keys, find, [&pane] { return pane.current_editor() != nullptr; });
  };
  add("&Find in source…", Qt::CTRL | Qt::Key_F, 0);
  add("Find &next", Qt::Key_F3, 1);
  add("Find pre&vious", Qt::SHIFT | Qt::Key_F3, -1);
}

void add_save_entries(Workbench& bench, QMenu& menu, views::SourcePane& pane, EditLoop& loop) {
  const auto save = [&bench, &loop] {
    if (loop.documents().unsaved().empty())
      bench.window.statusBar()->showMessage("The source has no unsaved edits");
    loop.documents().save_all();
  };
  QAction* save_action = bench.add_action(menu, "&Save source\tCtrl+S", {}, save);
  save_action->setIconText("Save");
  save_action->setToolTip("Save the edited source files (Ctrl+S in this pane)");
  pane.add_tool(save_action);
  new SourceSaveKey(pane, [&loop] { return loop.is_live(); }, save);
  QAction* save_as = bench.add_action(menu, "Save s&ource as…", {},
                                      [&pane, &loop] { loop.documents().ask_to_save_as(pane.shown_file()); });
  loop.on_change = [&bench, &pane, &loop, save_action, save_as, was_unsaved = false]() mutable {
    const bool is_unsaved = !loop.documents().unsaved().empty();
    save_action->setEnabled(is_unsaved);
    save_as->setEnabled(loop.is_live() && loop.documents().find(pane.shown_file()) != nullptr);
    if (std::exchange(was_unsaved, is_unsaved) != is_unsaved) bench.window.setWindowModified(is_unsaved);
  };
  loop.on_change();
}

/// It stays as it is unless the user has changed it, in this run or an earlier one.
void remember_toggle(QAction& toggle, const char* key) {
  toggle.setChecked(QSettings().value(key, toggle.isChecked()).toBool());
  QObject::connect(&toggle, &QAction::toggled, &toggle,
                   [key](bool is_on) { QSettings().setValue(key, is_on); });
}

}  // namespace

void add_edit_menu(Workbench& bench, QMenu& menu, QMenu& options) {
  auto* pane = new views::SourcePane;
  pane->find_whole_source = [&bench](const report::ListedFile& excerpt) {
    return find_whole_source(excerpt, bench.path.parent_path());
  };
  auto* dock = new QDockWidget("Source");
  dock->setObjectName("source_dock");
  dock->setWidget(pane);
  dock->setFocusProxy(pane);
  bench.window.addDockWidget(Qt::LeftDockWidgetArea, dock);

  // The guard owns the loop, so it is destroyed with the workbench, while its editors still exist.
  const auto loop = std::make_shared<EditLoop>(bench, *pane);
  bench.guards.emplace_back([loop] { return loop->documents().may_close(); });

  auto* predicts = new QAction("Predict after each &edit", pane);
  predicts->setCheckable(true);
  predicts->setChecked(true);
  predicts->setIconText("Auto");
  predicts->setToolTip("Predict again after each edit, here or in another editor");
  remember_toggle(*predicts, "source/predict_edits");
  remember_toggle(*pane->ptx_toggle(), "source/show_ptx");
  remember_toggle(*pane->time_toggle(), "source/show_time");
  remember_toggle(*pane->wrap_toggle(), "source/wrap");
  loop->set_predicts(predicts->isChecked());
  QObject::connect(predicts, &QAction::toggled, pane,
                   [&edits = *loop](bool is_on) { edits.set_predicts(is_on); });
  pane->add_tool(predicts);

  add_text_entries(bench, menu, *pane);
  menu.addSeparator();
  add_find_entries(bench, menu, *dock, *pane);
  menu.addSeparator();
  add_save_entries(bench, menu, *pane, *loop);
  menu.addSeparator();
  menu.addAction(predicts);
  options.addActions({pane->wrap_toggle(), pane->ptx_toggle(), pane->time_toggle()});
}

}  // namespace warpglass::ui

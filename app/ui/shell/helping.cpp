#include <QApplication>
#include <QDialogButtonBox>
#include <QGridLayout>
#include <QLabel>
#include <QMainWindow>
#include <QMenuBar>
#include <QMessageBox>
#include <QPushButton>

#include "app/ui/shell/chrome.h"
#include "app/ui/shell/features.h"
#include "app/ui/shell/manual.h"

namespace warpglass::ui {
namespace {

void show_manual(QWidget& window, const QString& page) {
  auto* manual = static_cast<Manual*>(window.findChild<QDialog*>("manual"));
  if (!manual) manual = new Manual(window);
  manual->show();
  manual->show_page(page);
  manual->activateWindow();
}

void add_shortcut_rows(QGridLayout& rows, const QMenu& menu, const QString& prefix) {
  for (const QAction* action : menu.actions()) {
    const QString text = prefix + action->text().remove('&').remove(QChar(u'…'));
    if (const QMenu* below = action->menu()) add_shortcut_rows(rows, *below, text + ": ");
    if (action->shortcut().isEmpty()) continue;
    const int row = rows.rowCount();
    rows.addWidget(new_label(text), row, 0);
    rows.addWidget(new_label(action->shortcut().toString(QKeySequence::NativeText), "hint"), row, 1);
  }
}

/// Read from the menus, so that it is never out of date.
void show_shortcuts(QMainWindow& window) {
  constexpr int kRowsBeforeANewColumn = 10;
  auto* page = new QWidget;
  auto* columns = new QHBoxLayout(page);
  columns->setSpacing(36);
  QGridLayout* rows = nullptr;
  for (const QAction* title : window.menuBar()->actions()) {
    if (!rows || rows->rowCount() > kRowsBeforeANewColumn) {
      rows = new QGridLayout;
      rows->setAlignment(Qt::AlignTop);
      rows->setVerticalSpacing(3);
      rows->setHorizontalSpacing(16);
      columns->addLayout(rows);
    }
    rows->addWidget(new_label(title->iconText(), "section"), rows->rowCount(), 0);
    add_shortcut_rows(*rows, *title->menu(), "");
  }
  auto* dialog = new QDialog(&window);
  dialog->setObjectName("shortcuts");
  dialog->setWindowTitle("Keyboard shortcuts");
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  auto* buttons = new QDialogButtonBox(QDialogButtonBox::Close);
  QObject::connect(buttons, &QDialogButtonBox::rejected, dialog, &QDialog::reject);
  auto* layout = new QVBoxLayout(dialog);
  layout->addWidget(page);
  layout->addWidget(
      new_label("In the form, Enter predicts, and Alt with an underlined letter goes to a field.", "hint"), 0,
      Qt::AlignHCenter);
  layout->addWidget(buttons);
  dialog->show();
}

void show_about(QMainWindow& window) {
  auto* about = new QMessageBox(
      QMessageBox::NoIcon, "About Warpglass",
      "<h2>Warpglass " WARPGLASS_VERSION
      "</h2><p>Shows what a CUDA kernel does to the memory system, line by line, with no GPU.</p>"
      "<p>© 2026 the Warpglass developers. Its own code is under the MIT licence. This program links "
      "QCustomPlot and QScintilla, so it is distributed under GPL-3.0, with no warranty.</p>",
      QMessageBox::Close, &window);
  about->setAttribute(Qt::WA_DeleteOnClose);
  about->setIconPixmap(QApplication::windowIcon().pixmap(72));
  QPushButton* licences = about->addButton("&Licences", QMessageBox::ActionRole);
  licences->setObjectName("licences");
  QObject::connect(licences, &QPushButton::clicked, &window,
                   [&window] { show_manual(window, "LICENSES/README.md"); });
  about->open();
}

}  // namespace

void add_help(Workbench& bench, QMenu& menu) {
  QMainWindow& window = bench.window;
  bench.add_action(menu, "&Manual", Qt::Key_F1,
                   [&window] { show_manual(window, "docs/reference/window.md"); });
  bench.add_action(menu, "&Keyboard shortcuts", Qt::CTRL | Qt::Key_Question,
                   [&window] { show_shortcuts(window); });
  menu.addSeparator();
  bench.add_action(menu, "&About Warpglass", {}, [&window] { show_about(window); });
}

}  // namespace warpglass::ui

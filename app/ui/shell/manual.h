#pragma once

#include <QDialog>

class QListWidget;
class QTextBrowser;
class QUrl;

namespace warpglass::ui {

/// Shows the pages of docs/, which are compiled into the program.
class Manual : public QDialog {
 public:
  explicit Manual(QWidget& parent);

  /// Takes a path from the project's root, such as "docs/reference/window.md", with an optional "#heading".
  void show_page(const QString& page);

 private:
  void follow(const QUrl& link);
  void list_pages(const QString& words);
  void find_next();

  QListWidget* pages_;
  QTextBrowser* text_;
  QString page_;
  QString words_;
};

}  // namespace warpglass::ui

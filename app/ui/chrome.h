#pragma once

#include <QFrame>
#include <QList>

class QPlainTextEdit;

// The window's look, and its parts that hold no state of the work.
namespace warpglass::ui {

/// Styles the application to match the figures.
void apply_theme();

/// An error above the views, which stays until it is dismissed or a new request starts.
class Banner : public QFrame {
 public:
  Banner();
  void show_message(const QString& message);

 private:
  QPlainTextEdit* text_;
};

/// A page that has only a title and a sentence.
QWidget* new_notice(const QString& title, const QString& sentence);

/// The page for a source that has a `main`.
QWidget* new_program_offer(QAction* run);

/// The first page, with a button for each action.
QWidget* new_welcome(QAction* open, const QList<QAction*>& examples);

}  // namespace warpglass::ui

#pragma once

#include <QPointer>
#include <QWidget>

class QLabel;
class QLineEdit;

namespace warpglass::views {

class CodeEditor;

/// Searches an editor as the user types. It is hidden until it is opened, and Esc closes it.
class FindBar : public QWidget {
 public:
  FindBar();

  void open(CodeEditor& editor);

  /// The next match for 1, and the one before for -1. With nothing to look for, it opens.
  void step(CodeEditor& editor, int step);

 protected:
  bool event(QEvent* event) override;

 private:
  void search(int step);
  void dismiss();

  QLineEdit* field_;
  QLabel* verdict_;
  QPointer<CodeEditor> editor_;
};

}  // namespace warpglass::views

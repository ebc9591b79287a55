#pragma once

#include <QWidget>
#include <vector>

#include "app/ui/launch_form/mistakes.h"

class QGridLayout;
class QLabel;

namespace warpglass::ui {

/// Labelled fields, each with room below it for its mistake.
class FormRows : public QWidget {
 public:
  FormRows();

  /// The label may have a mnemonic, or be empty for a field as wide as the rows. `beside` follows the field.
  QLabel* add(const QString& label, QWidget* field, QWidget* beside = nullptr);
  void add_across(QWidget* widget);

  /// Shows those that are for these fields, and hides the rest.
  void show_mistakes(const Mistakes& mistakes);

 private:
  struct Row {
    QWidget* field;
    QLabel* problem;
  };

  QGridLayout* grid_;
  std::vector<Row> rows_;
};

}  // namespace warpglass::ui

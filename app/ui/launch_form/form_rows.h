#pragma once

#include <QWidget>
#include <vector>

#include "app/ui/launch_form/field_errors.h"

class QGridLayout;
class QLabel;

namespace warpglass::ui {

/// Labelled fields, each with a label below it for its error.
class FormRows : public QWidget {
 public:
  FormRows();

  /// The label may have a mnemonic, or be empty for a field as wide as the rows. `beside` follows the field.
  QLabel* add(const QString& label, QWidget* field, QWidget* beside = nullptr);
  void add_across(QWidget* widget);

  /// Shows the errors that belong to these fields, and clears their old ones.
  void show_errors(const FieldErrors& errors);

 private:
  struct Row {
    QWidget* field;
    QLabel* problem;
  };

  QGridLayout* grid_;
  std::vector<Row> rows_;
};

}  // namespace warpglass::ui

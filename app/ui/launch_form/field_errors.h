#pragma once

#include <map>
#include <optional>
#include <string>

#include "app/ui/launch_form/form_text.h"
#include "app/ui/launch_form/outline.h"

namespace warpglass::ui {

/// The error message of each invalid field, keyed by the field's object name.
using FieldErrors = std::map<std::string, std::string>;

/// A copy of everything that validation needs, so that it can run on another thread.
struct FormState {
  launch::LaunchFile opened;
  FileText text;
  Outline outline;
  size_t launch = 0;  ///< The launch being shown. Of the others, only the first invalid one is reported.
  QString seed;
  QString seed_count;
  std::optional<QString> fraction;
};

/// Validates each field separately, with the same code as a prediction. It reads the headers of data files.
FieldErrors find_field_errors(const FormState& form);

/// Throws InputError if a field that a launch file stores is invalid, or if a kernel was not found.
void check_can_save(FormState form);

}  // namespace warpglass::ui

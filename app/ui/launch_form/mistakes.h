#pragma once

#include <map>
#include <optional>
#include <string>

#include "app/ui/launch_form/form_text.h"
#include "app/ui/launch_form/outline.h"

namespace warpglass::ui {

/// The message for each field that is wrong, by the field's object name.
using Mistakes = std::map<std::string, std::string>;

/// All that a check of the form needs, so that it can run on another thread.
struct FormState {
  launch::LaunchFile opened;
  FileText text;
  Outline outline;
  size_t launch = 0;  ///< The one on show. Of the others, only the first that is wrong is named.
  QString seed;
  QString tries;
  std::optional<QString> share;
};

/// Checks each field apart, with the code that a prediction runs. It reads the headers of data files.
Mistakes find_mistakes(const FormState& form);

/// Throws InputError if what a launch file holds of the form has a mistake, or a kernel that was not found.
void check_fit_to_save(FormState form);

}  // namespace warpglass::ui

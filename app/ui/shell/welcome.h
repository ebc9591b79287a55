#pragma once

#include <functional>
#include <string>

#include "app/ui/shell/file_dialog.h"

namespace warpglass::ui {

struct WelcomeActions {
  std::function<void()> ask_to_open;
  UsePath open;
  std::function<void(const std::string& name)> open_example;
};

/// The first page: the recent files beside the examples.
QWidget* new_welcome(const WelcomeActions& actions);

}  // namespace warpglass::ui

#pragma once

#include <string>

#include "core/device/fields.h"

namespace warpglass::ui {

/// The text of a device file, with each parameter in the section for its origin.
std::string device_text(const std::string& title, const device::Parameters& parameters);

}  // namespace warpglass::ui

#pragma once

#include <string>

#include "core/device/fields.h"

namespace warpglass::ui {

/// A device file that holds every figure, each in the section of its origin.
std::string device_text(const std::string& title, const device::Figures& figures);

}  // namespace warpglass::ui

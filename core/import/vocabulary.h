#pragma once

#include <string>
#include <string_view>

// How ncu spells metrics, units and kernels.
namespace warpglass::ncu {

inline constexpr std::string_view kDeviceName = "device__attribute_display_name";

bool is_metric_name(std::string_view text);

/// The longest known label that a line of console text starts with; empty if there is none.
std::string_view label_starting(std::string_view line);

/// The report's name for a metric's name, a label, or "Label (name)"; empty for a label that is not known.
std::string counter_name(std::string_view printed, std::string_view unit);

/// The power of ten that brings a value in this unit to bytes, nanoseconds, or a rate per second.
int unit_exponent(std::string_view unit);

/// A kernel's name as a prediction has it: demangled, with no return type, parameters or anonymous namespace.
std::string kernel_name(std::string_view printed);

}  // namespace warpglass::ncu

#pragma once

#include <filesystem>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>

#include "core/base/errors.h"
#include "core/report/report.h"

// Reading what Nsight Compute wrote.
namespace warpglass::ncu {

/// The decimal separator.
enum class Decimal { point, comma };

/// A number could be read two ways, and nothing else in its file says which.
class AmbiguousNumber : public InputError {
 public:
  using InputError::InputError;
};

/// "point" or "comma"; nothing for empty text. Throws InputError.
std::optional<Decimal> parse_decimal(std::string_view text);

/// Imports ncu's CSV or console output, or a .ncu-rep file through an installed ncu. The report has at least
/// one kernel. Throws InputError, MissingToolError or Cancelled.
report::Report import_file(const std::filesystem::path& path, std::optional<Decimal> decimal = {},
                           const std::stop_token& stop = {});

/// The same for text, which `file` names in messages.
report::Report import_text(std::string_view text, const std::string& file,
                           std::optional<Decimal> decimal = {}, const std::stop_token& stop = {});

/// Reads either a Warpglass report or ncu's output. Throws as import_file does.
report::Report read_report_or_profile(const std::filesystem::path& path, std::optional<Decimal> decimal = {},
                                      const std::stop_token& stop = {});

/// Whether a file is named as ncu's output usually is.
bool has_profile_extension(const std::filesystem::path& path);

}  // namespace warpglass::ncu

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

/// The mark before a number's fraction.
enum class Decimal { point, comma };

/// A number could be read two ways, and nothing else in its file says which.
class AmbiguousNumber : public InputError {
 public:
  using InputError::InputError;
};

/// "point" or "comma"; nothing for empty text. Throws InputError.
std::optional<Decimal> parse_decimal(std::string_view text);

/// Any CSV or console text of ncu's, or a .ncu-rep file through an installed ncu. The report has a kernel.
/// Throws InputError, MissingToolError or Cancelled.
report::Report import_file(const std::filesystem::path& path, std::optional<Decimal> decimal = {},
                           const std::stop_token& stop = {});

/// The same for text, which `file` names in messages.
report::Report import_text(std::string_view text, const std::string& file,
                           std::optional<Decimal> decimal = {}, const std::stop_token& stop = {});

/// A report of Warpglass's or a file of ncu's, whichever this is. Throws as import_file does.
report::Report read_report_or_profile(const std::filesystem::path& path, std::optional<Decimal> decimal = {},
                                      const std::stop_token& stop = {});

/// Whether a file is named as ncu's output usually is.
bool has_profile_extension(const std::filesystem::path& path);

}  // namespace warpglass::ncu

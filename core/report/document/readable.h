#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "core/report/report.h"

// Numbers and names as a person reads them, the same in the window and on the command line.
namespace warpglass::report {

std::string with_commas(uint64_t count);      ///< "1,234,567"
std::string readable_count(double count);     ///< "9,999", then "12.3 k" and "1.23 M"
std::string readable_bytes(double bytes);     ///< "512 B", "1.5 KiB", "40 MiB"
std::string readable_percent(double pct);     ///< "12.5%"; never rounded to "100%" or "0%"
std::string readable_size(const Dim3& size);  ///< "256", "16×16"

/// "850 ns", "412 µs", "1.25 ms".
std::string readable_duration(double nanoseconds);

/// "91%", or "0.4%" below one: a share that is only known roughly.
std::string rounded_percent(double pct);

/// "1 sector", "2,048 sectors".
std::string counted(uint64_t count, std::string_view noun);

/// "transpose.cu:12", without the file's folder.
std::string readable_location(std::string_view file, uint32_t line);

/// A report's key as a label: "Bank conflict" for bank_conflict.
std::string readable_name(std::string_view key);
std::string readable_name(Kind auto kind) { return readable_name(name_of(kind)); }

/// A line's source without its indentation.
std::string_view source_text(const Line& line);

/// A device's title or else what is known of it, with the settings that the user changed.
std::string device_label(const Device& device);

/// One line giving a kernel's launch, the device and the origin of the values.
std::string context_of(const Report& report, const Kernel& kernel);

/// The kernel's name, that context, and its status unless it completed.
std::string caption_of(const Report& report, const Kernel& kernel);

}  // namespace warpglass::report

#pragma once

#include <filesystem>
#include <string>

#include "core/base/errors.h"

namespace warpglass::ui {

/// Copies a file that is about to be replaced to the first unused name of NAME.bak, NAME.2.bak, ... and
/// returns that path. Throws InputError.
inline std::filesystem::path make_backup(const std::filesystem::path& file) {
  for (int number = 1;; ++number) {
    std::filesystem::path copy = file;
    if (number > 1) copy.concat(".").concat(std::to_string(number));
    copy += ".bak";
    std::error_code error;
    if (std::filesystem::copy_file(file, copy, error)) return copy;
    if (error != std::errc::file_exists)
      throw InputError("cannot back up " + file.string() + ": " + error.message());
  }
}

}  // namespace warpglass::ui

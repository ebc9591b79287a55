#include "core/base/files.h"

#include <fmt/core.h>

#include <cerrno>
#include <cstring>
#include <fstream>

#include "core/base/errors.h"
#include "core/base/output_guard.h"
#include "core/base/text.h"

namespace warpglass {
namespace fs = std::filesystem;

std::string read_file(const fs::path& path, uint64_t limit_bytes) {
  note_input(path);
  std::error_code error;
  const uint64_t size = fs::file_size(path, error);
  if (error) throw InputError(fmt::format("cannot read {}: {}", path.string(), error.message()));
  if (size > limit_bytes) {
    throw InputError(fmt::format("{} has {} bytes; the limit for this kind of file is {} MiB", path.string(),
                                 size, limit_bytes >> 20));
  }
  std::string bytes(size, '\0');
  std::ifstream file(path, std::ios::binary);
  if (!file.read(bytes.data(), static_cast<std::streamsize>(size))) {
    throw InputError(fmt::format("cannot read {}: {}", path.string(), std::strerror(errno)));
  }
  return bytes;
}

std::string read_text_file(const fs::path& path, uint64_t limit_bytes) {
  std::string text = read_file(path, limit_bytes);
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) {
    throw InputError(fmt::format("{} is saved as UTF-16; save it as UTF-8", path.string()));
  }
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  return text;
}

bool names_toml_file(std::string_view name_or_path) {
  return name_or_path.find('/') != std::string_view::npos || lower_case(name_or_path).ends_with(".toml");
}

}  // namespace warpglass

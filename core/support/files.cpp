#include "core/support/files.h"

#include <fmt/core.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstring>
#include <fstream>

#include "core/support/errors.h"
#include "core/support/text.h"

namespace warpglass {
namespace fs = std::filesystem;
namespace {

std::error_code write_in_place(const fs::path& path, std::string_view content) {
  errno = 0;
  std::ofstream file(path, std::ios::binary);
  file.write(content.data(), static_cast<std::streamsize>(content.size()));
  file.close();
  return {file ? 0 : (errno != 0 ? errno : EIO), std::generic_category()};
}

std::error_code replace(const fs::path& path, std::string_view content) {
  static std::atomic<unsigned> serial;
  std::error_code error;
  const fs::path target = fs::weakly_canonical(path, error);  // a link keeps pointing at the new file
  if (error) return error;
  const fs::path draft = target.parent_path() / fmt::format(".warpglass-{}-{}", getpid(), serial++);
  error = write_in_place(draft, content);
  if (!error) fs::rename(draft, target, error);
  std::error_code ignored;
  if (error) fs::remove(draft, ignored);
  return error;
}

}  // namespace

std::string read_file(const fs::path& path, uint64_t limit_bytes) {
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

void write_file(const fs::path& path, std::string_view content) {
  std::error_code error;
  // A rename would put a plain file in the place of a pipe or of /dev/null.
  error = fs::is_other(path, error) ? write_in_place(path, content) : replace(path, content);
  if (error) throw InputError(fmt::format("cannot write {}: {}", path.string(), error.message()));
}

void check_writable(const fs::path& path) {
  std::error_code error;
  if (fs::is_other(path, error)) return;
  const fs::path target = fs::weakly_canonical(fs::absolute(path, error), error);
  if (std::error_code absent; fs::is_directory(target, absent)) {
    error = std::make_error_code(std::errc::is_a_directory);
  } else if (!error && access((target.parent_path() / ".").c_str(), W_OK) != 0) {
    error.assign(errno, std::generic_category());
  }
  if (error) throw InputError(fmt::format("cannot write {}: {}", path.string(), error.message()));
}

bool names_toml_file(std::string_view name_or_path) {
  return name_or_path.find('/') != std::string_view::npos || lower_case(name_or_path).ends_with(".toml");
}

}  // namespace warpglass

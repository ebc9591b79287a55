#include "core/base/files.h"

#include <fmt/core.h>
#include <iconv.h>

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

std::string first_bytes(const fs::path& path, size_t count) {
  std::error_code error;
  if (!fs::is_regular_file(path, error)) return {};  // opening a pipe would block
  std::string bytes(count, '\0');
  std::ifstream file(path, std::ios::binary);
  file.read(bytes.data(), std::ssize(bytes));
  bytes.resize(file.gcount());
  return bytes;
}

bool is_utf16(std::string_view bytes) {
  return bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF");
}

std::string decode_text(std::string bytes, const std::string& file_name) {
  if (bytes.starts_with(kUtf8ByteOrderMark)) bytes.erase(0, kUtf8ByteOrderMark.size());
  if (!is_utf16(bytes)) return bytes;
  std::string text(bytes.size() / 2 * 3, '\0');
  char* in = bytes.data();
  char* out = text.data();
  size_t in_left = bytes.size();
  size_t out_left = text.size();
  iconv_t converter = iconv_open("UTF-8", "UTF-16");  // it takes the byte order from the mark
  iconv(converter, &in, &in_left, &out, &out_left);
  iconv_close(converter);
  if (in_left > 0) throw InputError(fmt::format("{} is not valid UTF-16; save it as UTF-8", file_name));
  text.resize(text.size() - out_left);
  return text;
}

std::string read_text_file(const fs::path& path, uint64_t limit_bytes) {
  return decode_text(read_file(path, limit_bytes), path.string());
}

bool names_toml_file(std::string_view name_or_path) {
  return name_or_path.find('/') != std::string_view::npos || lower_case(name_or_path).ends_with(".toml");
}

}  // namespace warpglass

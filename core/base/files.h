#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

namespace warpglass {

/// A file's bytes. Throws InputError, naming the path, if it cannot be read or is over the limit.
std::string read_file(const std::filesystem::path& path, uint64_t limit_bytes);

/// Up to `count` bytes from the start of a file. Empty if it is unreadable or is not a regular file.
std::string first_bytes(const std::filesystem::path& path, size_t count);

inline constexpr std::string_view kUtf8ByteOrderMark = "\xEF\xBB\xBF";

/// Whether the bytes start with a UTF-16 byte order mark, as the output of Windows PowerShell's `>` does.
bool is_utf16(std::string_view bytes);

/// A file's bytes as UTF-8 without a byte order mark. Bytes that have no mark are returned unchanged. Throws
/// InputError for invalid UTF-16.
std::string decode_text(std::string bytes, const std::string& file_name);

/// read_file followed by decode_text.
std::string read_text_file(const std::filesystem::path& path, uint64_t limit_bytes);

/// Writes a file atomically. It follows symbolic links and keeps the permissions of the file that it
/// replaces. A stream is appended to. Throws InputError naming the path.
void write_file(const std::filesystem::path& path, std::string_view content);

/// Throws what write_file would for a missing folder, or a read-only folder or file, and changes nothing.
void check_writable(const std::filesystem::path& path);

/// Whether it is a pipe, a device, or one of this process's descriptors, such as /dev/stdout.
bool is_stream(const std::filesystem::path& path);

/// The absolute path that a write would reach. Throws InputError if its folder is missing.
std::filesystem::path resolve_links(const std::filesystem::path& path);

/// Whether the text is the path of a TOML file and not the name of a preset.
bool names_toml_file(std::string_view name_or_path);

}  // namespace warpglass

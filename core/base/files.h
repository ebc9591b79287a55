#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

namespace warpglass {

/// A file's bytes. Throws InputError, naming the path, if it cannot be read or is over the limit.
std::string read_file(const std::filesystem::path& path, uint64_t limit_bytes);

/// As read_file, less a UTF-8 byte order mark. UTF-16 is refused by name.
std::string read_text_file(const std::filesystem::path& path, uint64_t limit_bytes);

/// Writes a file whole or not at all, through links, and with the permissions of the one that it replaces. A
/// stream is appended to. Throws InputError naming the path.
void write_file(const std::filesystem::path& path, std::string_view content);

/// Throws what write_file would for a missing folder, or a read-only folder or file, and changes nothing.
void check_writable(const std::filesystem::path& path);

/// Whether it is a pipe, a device, or one of this process's descriptors, such as /dev/stdout.
bool is_stream(const std::filesystem::path& path);

/// The absolute path that a write would reach. Throws InputError if its folder is missing.
std::filesystem::path resolve_links(const std::filesystem::path& path);

/// Whether a word that may be a preset's name is the path of a TOML file instead.
bool names_toml_file(std::string_view name_or_path);

}  // namespace warpglass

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

/// Writes the file whole or not at all. Throws InputError naming the path.
void write_file(const std::filesystem::path& path, std::string_view content);

/// Throws what write_file would for a missing or read-only folder, and changes nothing.
void check_writable(const std::filesystem::path& path);

/// Whether a word that may be a preset's name is the path of a TOML file instead.
bool names_toml_file(std::string_view name_or_path);

}  // namespace warpglass

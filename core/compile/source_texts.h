#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "core/compile/source.h"

namespace warpglass::compile {

/// Whether the file's extension is one that nvcc compiles.
bool is_cuda_source(const std::filesystem::path& file);

/// Throws InputError if an output, or the file that it links to, has the extension of a source or a launch
/// file. This catches a mistake such as `-o kernel.cu`.
void check_output_name(const std::filesystem::path& path);

/// A line table can name any file, and reports are shared, so only source code is ever kept: a regular
/// file of text whose name, and that of what it links to, has a source's extension.
std::optional<std::string> read_if_source(const std::filesystem::path& file);

/// Fills Source::texts with the user's files that the line table names, or their unsaved text.
void keep_texts(Source& source, const UnsavedFiles& unsaved_files = {});

}  // namespace warpglass::compile

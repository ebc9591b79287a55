#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "core/compile/nvcc.h"

// Compiling text that is not saved. The compiler reads a mirror of the file system, made of symbolic links
// except for the unsaved files and their folders, so that every #include finds what it would once they were
// saved.
namespace warpglass::compile {

/// The unit with its paths redirected into the mirror, relative to the folder that the compiler runs in.
Unit through_mirror(Unit unit);

/// Throws InputError if the folders around the unsaved files have too many entries to mirror.
void write_mirror(const Unit& unit, const std::filesystem::path& folder);

/// The compiler's output, with the real paths for the mirror's.
std::string with_real_paths(std::string text, const std::filesystem::path& folder);

/// The same for the quoted paths in PTX, or in an object that holds PTX, whose length must not change.
std::string with_real_line_table(std::string output, const std::filesystem::path& folder);

/// Throws InputError if the compiler read the saved version of an unsaved file, by a path that leaves the
/// mirror.
void check_unsaved_files_were_read(const UnsavedFiles& unsaved_files,
                                   const std::vector<std::string>& dependencies,
                                   const std::filesystem::path& folder);

}  // namespace warpglass::compile

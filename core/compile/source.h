#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "core/ptx/module.h"
#include "core/ptx/target.h"

namespace warpglass::compile {

/// Unsaved text that stands in for files, by their `unsaved_file_key`.
using UnsavedFiles = std::map<std::string, std::string>;

/// The absolute path, with symbolic links resolved in its folders but not in its file name.
std::string unsaved_file_key(const std::filesystem::path& file);

struct Options {
  std::vector<std::string> flags;      ///< As for nvcc; only those that cannot start a program are taken.
  std::filesystem::path flags_folder;  ///< What relative paths in `flags` start from.
  std::optional<std::filesystem::path> compile_commands;  ///< A compile_commands.json, or its folder.
  std::vector<std::string> later_flags;  ///< These follow `flags`, with paths from the working folder.
  UnsavedFiles unsaved_files;
};

/// Options of ptxas by their short names, such as "-dlcm", with their values.
using PtxasOptions = std::map<std::string, std::string>;

/// A module's PTX, and the ptxas options of its build.
struct ModuleCode {
  std::string text;
  PtxasOptions ptxas;
};

/// One of the PTX modules that are joined in a Source.
struct Part {
  uint32_t first_function = 0;  ///< In Module::functions.
  size_t first_byte = 0;        ///< In Source::ptx_text.
  ptx::Target target;
  PtxasOptions ptxas;
};

struct Source {
  std::string ptx_text;
  ptx::Module module;
  std::vector<std::string> notes;  ///< What was done to make it compile, for the user to read.
  /// The mangled name of each template that was instantiated, by the name that asked for it.
  std::map<std::string, std::string> instances;
  std::vector<Part> parts = {{}};
  std::map<std::string, std::string> texts;  ///< The user's files among Module::files, as they were compiled.
  std::vector<std::string> includes;         ///< The user's files that the compiler read.

  const Part& part_holding(uint32_t function) const;
  std::string_view text_of(const Part& part) const;
};

/// Opens a CUDA source or header, a PTX file, or a binary that holds PTX. Templates among `kernels` are
/// instantiated, and kernels that the device could not run are marked unsupported. Throws InputError,
/// MissingToolError or Cancelled.
Source open_source(const std::filesystem::path& file, const Options& options, uint32_t compute_capability,
                   const std::vector<std::string>& kernels, const std::stop_token& stop = {});

}  // namespace warpglass::compile

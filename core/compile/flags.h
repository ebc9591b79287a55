#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/compile/source.h"

namespace warpglass::compile {

/// The flags that decide a source's PTX, sorted by how they can safely reach the compiler.
struct Flags {
  /// Defines and include folders: any text, so they go in a response file and never through nvcc's shell.
  std::vector<std::string> preprocessor;
  std::vector<std::string> forced_includes;  ///< Also any text.
  std::vector<std::string> nvcc;             ///< Only words of a fixed list.
  std::vector<std::string> host;             ///< For the host compiler, in the response file too.
  PtxasOptions ptxas;                        ///< Only words of a fixed list.
  std::string cpp_standard;                  ///< "gnu++20"; empty for the compiler's default.
  std::string c_standard;
  std::string language;                     ///< "c", "c++" or "cu"; empty to go by the file's name.
  std::optional<ptx::Target> architecture;  ///< The user's -arch.
  /// What a build or -gencode compiles for, from which the best for the device is chosen: "sm_80", "all",
  /// "all-major".
  std::vector<std::string> offered_architectures;
  bool is_debug = false;
};

/// Adds the user's own flags, with paths from `folder`. Throws InputError for one that is not on the list.
void add_flags(Flags& flags, const std::vector<std::string>& words, const std::filesystem::path& folder);

/// Adds both of the options' lists.
void add_flags(Flags& flags, const Options& options);

/// Adds the flags of a build system's command, which starts with its compiler. Returns those that are not on
/// the list, and were ignored.
std::vector<std::string> add_build_flags(Flags& flags, const std::vector<std::string>& command,
                                         const std::filesystem::path& folder);

/// The words in a value of -Xcompiler or -Xptxas.
std::vector<std::string> forwarded_words(std::string_view value);

/// The same flags, with `change` applied to each path that is relative to `folder`.
std::vector<std::string> with_paths(const std::vector<std::string>& words,
                                    const std::filesystem::path& folder,
                                    const std::function<std::string(const std::filesystem::path&)>& change);

/// The words of a command line, by a shell's rules of quoting, with nothing expanded.
std::vector<std::string> split_command(std::string_view command);

}  // namespace warpglass::compile

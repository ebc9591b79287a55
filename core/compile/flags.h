#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace warpglass::compile {

/// The flags that decide a source's PTX, sorted by how they can safely reach the compiler.
struct Flags {
  /// Defines and include folders: any text, so they go in a response file and never through nvcc's shell.
  std::vector<std::string> preprocessor;
  std::vector<std::string> forced_includes;  ///< Also any text.
  std::vector<std::string> nvcc;             ///< Only words of a fixed list.
  std::string architecture;                  ///< "90a"; empty for the device's.
  std::optional<uint32_t> most_registers;
  bool is_debug = false;
};

/// Adds the user's own flags, with paths from `folder`. Throws InputError for one that is not on the list.
void add_flags(Flags& flags, const std::vector<std::string>& words, const std::filesystem::path& folder);

/// Adds the flags of a build system's command. Those not on the list are passed over, and so is the
/// architecture, which the device decides.
void add_build_flags(Flags& flags, const std::vector<std::string>& words,
                     const std::filesystem::path& folder);

/// The same flags, with each path that starts at `folder` as `change` gives it.
std::vector<std::string> with_paths(const std::vector<std::string>& words,
                                    const std::filesystem::path& folder,
                                    const std::function<std::string(const std::filesystem::path&)>& change);

/// The words of a command line, by a shell's rules of quoting, with nothing expanded.
std::vector<std::string> split_command(std::string_view command);

}  // namespace warpglass::compile

#pragma once

#include <cstdint>
#include <filesystem>
#include <stop_token>
#include <string>
#include <vector>

#include "core/compile/flags.h"
#include "core/compile/source.h"

namespace warpglass::compile {

struct Unit {
  std::filesystem::path file;  ///< Absolute.
  Flags flags;
  uint32_t compute_capability = 0;
  std::vector<std::string> instances;  ///< Kernel templates to instantiate, with their arguments.
  UnsavedFiles unsaved_files;
};

struct Compiled {
  std::string output;  ///< PTX, or an object file's bytes.
  std::vector<std::string> notes;
  std::vector<std::string> includes;  ///< The files that were read, except the toolkit's and the system's.
  ptx::Target target;
};

/// Compiles with nvcc, unless the cache has the result. Throws InputError with the compiler's errors,
/// MissingToolError or Cancelled.
Compiled compile_to_ptx(const Unit& unit, const std::stop_token& stop);

/// Like compile_to_ptx, but makes an object file with the host code, from C, C++, or CUDA with its PTX
/// uncompressed.
Compiled compile_to_object(const Unit& unit, const std::stop_token& stop);

}  // namespace warpglass::compile

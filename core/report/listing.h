#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace warpglass::report {

/// A source file as it was when the report was made.
struct ListedFile {
  std::string file;  ///< As in Line::file.
  std::string text;
  bool excerpt = false;  ///< It holds only device code: see excerpt.h.
};

/// Lines of PTX that came from one source line.
struct PtxRun {
  uint32_t from = 0;
  uint32_t to = 0;  ///< Included.
  std::string file;
  uint32_t line = 0;
};

/// The PTX of a kernel that was launched, or of a function that one calls.
struct ListedFunction {
  std::string name;         ///< As in Kernel::name.
  uint32_t first_line = 0;  ///< As Access::ptx_line counts.
  std::string text;
  std::vector<PtxRun> runs;
};

/// The text behind a report's lines, so that it can be read on a machine that lacks the files.
struct Listing {
  std::vector<ListedFile> files;
  std::vector<ListedFunction> functions;
  bool cut = false;  ///< Some were too long to keep.
};

}  // namespace warpglass::report

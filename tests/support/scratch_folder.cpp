#include "tests/support/scratch_folder.h"

#include <cstdlib>
#include <stdexcept>
#include <string>

#include "core/base/files.h"

namespace warpglass::testing {

ScratchFolder::ScratchFolder() {
  std::string pattern = std::filesystem::temp_directory_path() / "warpglass-test-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) throw std::runtime_error("cannot create " + pattern);
  path_ = pattern;
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::filesystem::path ScratchFolder::write(const std::filesystem::path& name,
                                           std::string_view content) const {
  auto file = path_ / name;
  std::filesystem::create_directories(file.parent_path());
  write_file(file, content);
  return file;
}

}  // namespace warpglass::testing

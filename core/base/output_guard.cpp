#include "core/base/output_guard.h"

#include <fmt/core.h>

#include <mutex>
#include <optional>
#include <vector>

#include "core/base/errors.h"
#include "core/base/files.h"

namespace warpglass {
namespace fs = std::filesystem;
namespace {

struct GuardedOutput {
  fs::path path;
  fs::path input;  ///< The name that it was read by, if it was.
};

std::mutex guard_mutex;
std::optional<std::vector<GuardedOutput>> guarded;

}  // namespace

OutputGuard::OutputGuard() {
  const std::scoped_lock lock(guard_mutex);
  guarded.emplace();
}

OutputGuard::~OutputGuard() {
  const std::scoped_lock lock(guard_mutex);
  guarded.reset();
}

void declare_output(const fs::path& path) {
  check_writable(path);
  const std::scoped_lock lock(guard_mutex);
  if (!guarded) return;
  for (const GuardedOutput& other : *guarded) {
    if (!is_stream(path) && resolve_links(other.path) == resolve_links(path))
      throw InputError(fmt::format("will not write two outputs to {}", path.string()));
  }
  guarded->push_back({path});
}

void note_input(const fs::path& path) {
  const std::scoped_lock lock(guard_mutex);
  if (!guarded) return;
  for (GuardedOutput& output : *guarded) {
    std::error_code absent;
    if (fs::is_regular_file(output.path, absent) && fs::equivalent(output.path, path, absent))
      output.input = path;
  }
}

void check_outputs(const fs::path& only) {
  const std::scoped_lock lock(guard_mutex);
  if (!guarded) return;
  for (const GuardedOutput& output : *guarded) {
    if (!output.input.empty() && (only.empty() || only == output.path))
      throw InputError(fmt::format("will not write output over the input {}", output.input.string()));
  }
}

}  // namespace warpglass

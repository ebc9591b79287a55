#include "core/compile/toolkit.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>

#include "core/base/child_process.h"
#include "core/base/errors.h"
#include "core/base/text.h"
#include "core/base/work_folder.h"
#include "core/compile/bounds.h"
#include "core/compile/cache.h"
#include "core/compile/tools.h"

namespace warpglass::compile {
namespace {

std::string answer_of(const std::filesystem::path& nvcc, const std::string& question,
                      const std::stop_token& stop) {
  const std::string key = fmt::format("{} {}", question, identity_of(nvcc));
  if (const auto cached = find_cached(key); cached && cached->size() == 1) return cached->front();
  const WorkFolder folder;
  const ProcessResult outcome = run_program(nvcc, {question}, folder.path(), kToolTimeLimit, stop);
  if (!outcome.succeeded) {
    throw MissingToolError(
        fmt::format("{} does not work, or is older than CUDA 11.2; install a newer CUDA Toolkit\n{}",
                    nvcc.string(), trimmed(outcome.output)));
  }
  store_cached(key, {outcome.output});
  return outcome.output;
}

/// The one that the driver would pick from a binary that holds them all.
std::optional<ptx::Target> best_offered(const Toolkit& toolkit, const std::vector<std::string>& names,
                                        uint32_t compute_capability) {
  std::optional<ptx::Target> best;
  for (const std::string& name : names) {
    for (const uint32_t known : toolkit.capabilities) {
      const ptx::Target target = ptx::target_named(name).value_or(ptx::Target{known});
      const bool is_minor = known % 10 != 0 && known != toolkit.capabilities.front();
      if (target.capability == known && target.runs_on(compute_capability) &&
          !(is_minor && name == "all-major"))
        best = std::max(best.value_or(target), target);
    }
  }
  return best;
}

/// The newest that nvcc knows and the device can run; failing that, the oldest.
ptx::Target own_target(const Toolkit& toolkit, uint32_t compute_capability) {
  const std::vector<uint32_t>& known = toolkit.capabilities;
  if (known.empty()) return {compute_capability};
  const auto above = std::ranges::upper_bound(known, compute_capability);
  const uint32_t nearest = above == known.begin() ? *above : *(above - 1);
  // Such targets begin with sm_90a, in CUDA 12.
  const bool has_specific = nearest == compute_capability && nearest >= 90 && toolkit.major_version >= 12;
  return {nearest, has_specific ? ptx::Target::Features::specific : ptx::Target::Features::portable};
}

}  // namespace

Toolkit toolkit_for(const std::string& task, const std::stop_token& stop) {
  const auto nvcc = find_tool("nvcc");
  if (!nvcc) {
    throw MissingToolError(fmt::format(
        "{} needs nvcc, which was not found. Install the CUDA Toolkit (it needs no GPU) and put nvcc on the "
        "PATH or set CUDA_HOME; or open a .ptx file made elsewhere with nvcc -ptx -lineinfo",
        task));
  }
  Toolkit toolkit{*nvcc};
  for (const std::string& name : split(answer_of(*nvcc, "--list-gpu-arch", stop), '\n')) {
    if (const auto target = ptx::target_named(name)) toolkit.capabilities.push_back(target->capability);
  }
  std::ranges::sort(toolkit.capabilities);
  constexpr std::string_view kRelease = "release ";
  const std::string version = answer_of(*nvcc, "--version", stop);
  if (const size_t at = version.find(kRelease); at != std::string::npos)
    toolkit.major_version = std::strtoul(&version[at + kRelease.size()], nullptr, 10);
  return toolkit;
}

ptx::Target target_for(const Toolkit& toolkit, const Flags& flags, uint32_t compute_capability,
                       std::vector<std::string>& notes) {
  if (flags.architecture) return *flags.architecture;
  const ptx::Target own = own_target(toolkit, compute_capability);
  const std::vector<std::string>& offered = flags.offered_architectures;
  if (const auto best = best_offered(toolkit, offered, compute_capability)) {
    if (*best != own) {
      notes.push_back(fmt::format(
          "Compiled for sm_{}, as the flags specify; use -arch=sm_{} to enable all of the device's features.",
          best->name(), own.name()));
    }
    return *best;
  }
  if (!offered.empty()) {
    notes.push_back(
        fmt::format("The device or this nvcc cannot use {}, so the source was compiled for sm_{}.",
                    joined(offered, " or "), own.name()));
  } else if (own.capability != compute_capability) {
    notes.push_back(fmt::format("This nvcc does not support sm_{}, so the source was compiled for sm_{}.",
                                compute_capability, own.name()));
  }
  return own;
}

}  // namespace warpglass::compile

#include "core/import/diagnostics.h"

#include <algorithm>

#include "core/base/text.h"

namespace warpglass::ncu {
namespace {

struct Cause {
  std::string_view sign;
  const char* message;
};

constexpr Cause kCauses[] = {
    {"ERR_NVGPUCTRPERM",
     "ncu had no permission to read the GPU's counters. Profile as root, or have the driver loaded with "
     "NVreg_RestrictProfilingToAdminUsers=0"},
    {"No kernels were profiled",
     "ncu profiled no kernel. Check its --kernel-name, and add --target-processes all if a script starts the "
     "program"},
    {"==PROF== Report:", "ncu wrote them to a .ncu-rep file, which this log names; import that file"},
    {"Warp Stall Sampling",
     "it is ncu's source page; export the raw or the details page, to which it may be appended"},
    {"Address            Source", "it is ncu's source page; print the raw or the details page"},
    {"NVPROF is profiling", "it is from nvprof, and only Nsight Compute's metrics are supported"},
    {"\"kernels\":", "it is already a Warpglass report"},
};

}  // namespace

std::vector<std::string> ncu_diagnostics(const Printout& printout) {
  constexpr size_t kMaxDiagnostics = 4;
  constexpr size_t kMaxBytes = 300;
  std::vector<std::string> diagnostics;
  for (const std::string_view line : printout.lines()) {
    if (!line.starts_with("==ERROR==") && !line.starts_with("==WARNING==")) continue;
    const std::string text(trimmed(line.substr(0, kMaxBytes)));
    if (std::ranges::count(diagnostics, text) == 0) diagnostics.push_back(text);
    if (diagnostics.size() == kMaxDiagnostics) break;
  }
  return diagnostics;
}

std::optional<bool> cache_control_in(std::string_view text) {
  constexpr std::string_view kOption = "--cache-control";
  if (text.find("Running with uncontrolled GPU caches") != std::string_view::npos) return false;
  const size_t at = text.find(kOption);
  if (at == std::string_view::npos) return std::nullopt;
  text.remove_prefix(std::min(text.size(), text.find_first_not_of(" =\"'", at + kOption.size())));
  if (text.starts_with("none")) return false;
  return text.starts_with("all") ? std::optional(true) : std::nullopt;
}

std::string why_no_counters(const Printout& printout) {
  const auto& lines = printout.lines();
  for (const Cause& cause : kCauses) {
    const auto shows = [&](std::string_view line) { return line.find(cause.sign) != std::string_view::npos; };
    if (std::ranges::any_of(lines, shows)) return cause.message;
  }
  const std::vector<std::string> diagnostics = ncu_diagnostics(printout);
  if (!diagnostics.empty()) return joined({"ncu reported:", joined(diagnostics, "\n")}, "\n");
  if (std::ranges::all_of(lines, [](std::string_view line) { return trimmed(line).empty(); }))
    return "it is empty";
  if (!printout.launches.empty()) {
    return "its launches have no value that can be read. ncu prints n/a for a metric that the GPU lacks, and "
           "--page raw prints metrics by name";
  }
  const auto is_header = [](std::string_view line) {
    return line.find("Kernel Name") != std::string_view::npos;
  };
  if (std::ranges::any_of(lines, is_header))
    return "no row below its header has a kernel's name and a metric";
  return "it contains no Nsight Compute table. `ncu --csv --page raw PROGRAM > FILE` writes one";
}

}  // namespace warpglass::ncu

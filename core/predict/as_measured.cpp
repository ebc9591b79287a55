#include "core/predict/as_measured.h"

#include <fmt/core.h>

#include <string>
#include <vector>

#include "core/base/text.h"
#include "core/device/device_file.h"
#include "core/device/fields.h"
#include "core/predict/launch_runner.h"
#include "core/report/compare/pairing.h"
#include "core/report/document/readable.h"

namespace warpglass {
namespace {

/// A profile may not name its GPU. But no GPU runs its DRAM twice as fast or half as fast as another of its
/// kind.
bool is_another_gpu(const device::Device& device, const report::Conditions& measured) {
  const uint32_t dram = measured.clocks.dram_mhz;
  const bool has_other_memory = dram != 0 && !device.settings.contains("dram_clock_mhz") &&
                                (dram > 2 * device.dram_clock_mhz || 2 * dram < device.dram_clock_mhz);
  return has_other_memory || report::are_different_gpus(describe_device(device), measured.device);
}

/// Returns a note about it, which is empty if there is nothing to say.
std::string take_measured_clocks(launch::LaunchFile& file, const report::Conditions& measured) {
  const bool are_set = file.settings.contains("sm_clock_mhz") && file.settings.contains("dram_clock_mhz");
  if (are_set || measured.clocks == report::Clocks{}) return {};
  if (is_another_gpu(device::load_device(file.device, file.settings, file.locations), measured))
    return "The measurement is of another GPU, so the prediction keeps its own device's clocks.";
  std::vector<std::string> taken;
  const auto take = [&](const char* key, const char* unit, uint32_t mhz) {
    if (mhz < device::kMinClock || mhz > device::kMaxClock) return;
    if (file.settings.try_emplace(key, std::to_string(mhz)).second)
      taken.push_back(fmt::format("{} at {} MHz", unit, report::with_commas(mhz)));
  };
  take("sm_clock_mhz", "the SMs", measured.clocks.sm_mhz);
  take("dram_clock_mhz", "DRAM", measured.clocks.dram_mhz);
  return taken.empty() ? "" : fmt::format("Predicted with {}, as measured.", joined(taken, " and "));
}

}  // namespace

Job prepare_job_as_measured(launch::LaunchFile file, const std::optional<report::Conditions>& measured,
                            const std::stop_token& stop) {
  if (!measured) return prepare_job(file, stop);
  const std::string clocks = take_measured_clocks(file, *measured);
  Job job = prepare_job(file, stop);
  std::vector<std::string>& notes = job.source.notes;
  if (!clocks.empty()) notes.push_back(clocks);
  if (file.launches.size() > 1) {
    notes.emplace_back(measured->flushes_caches
                           ? "Each launch is predicted from an empty L2, since a profiler flushes it."
                           : "L2 is kept between launches, since the profiler did not flush it.");
  }
  return job;
}

}  // namespace warpglass

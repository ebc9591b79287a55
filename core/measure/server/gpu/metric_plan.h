#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "core/report/counters.h"

struct CUpti_Profiler_Host_Object;  // NOLINT(readability-identifier-naming): CUPTI's own name

namespace warpglass::measure {

/// The report's counters that one chip has, and the configuration that collects them. This is the half of
/// CUPTI that needs no GPU. Everything here throws a Failure.
class MetricPlan {
 public:
  /// `availability` is the GPU's image of its usable counters, or empty for all of the chip's.
  MetricPlan(const std::string& chip, std::span<const uint8_t> availability);

  /// As the report names them, and as the chip does.
  const std::vector<std::string>& counters() const { return counters_; }
  std::vector<const char*> metrics() const;
  std::span<const uint8_t> config() const { return config_; }
  uint32_t passes() const { return passes_; }

  /// The counters of the image's first range. Those that it lacks are left out.
  report::Counters evaluate(std::span<const uint8_t> image) const;

 private:
  void start(const std::string& chip, std::span<const uint8_t> availability);
  /// Takes the first of the two names that the chip has, if any.
  void want(const std::string& name, const char* other_name = nullptr);
  void configure();

  std::shared_ptr<CUpti_Profiler_Host_Object> host_;
  std::vector<std::string> counters_;
  std::vector<std::string> metrics_;
  std::vector<uint8_t> config_;
  uint32_t passes_ = 0;
};

}  // namespace warpglass::measure

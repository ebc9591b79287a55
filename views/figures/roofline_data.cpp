#include "views/figures/roofline_data.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "core/report/derived.h"
#include "core/report/document/readable.h"
#include "core/report/document/time_text.h"
#include "core/report/run_time.h"
#include "views/figures/compare/sides.h"

namespace warpglass::views {
namespace {

using report::Flops;
using report::Timing;

/// Keeps a damaged report's numbers off the logarithmic axes.
bool is_plottable(double value) { return value > 1e-12 && value < 1e30; }

double flops_of(const Timing& timing) {
  const double all = timing.flops.fp32 + timing.flops.fp64 + timing.flops.tensor;
  return is_plottable(all) ? all : 0;
}

std::optional<RooflineRun> run_of(std::string name, const Subject& subject) {
  const report::Kernel& kernel = subject.kernel();
  const auto duration = report::reading_of(subject.report, kernel, report::counter::kDuration);
  if (!duration || !report::duration_of(kernel) || !is_plottable(duration->value)) return std::nullopt;
  return RooflineRun{std::move(name),
                     *duration,
                     kernel.counters,
                     kernel.timing ? flops_of(*kernel.timing) : 0,
                     report::time_headline(subject.report, kernel),
                     report::caption_of(subject.report, kernel)};
}

/// A kind counts if it takes a twentieth of the time that the arithmetic needs at its peaks.
std::vector<Ceiling> roofs_of(const Flops& peaks, const std::vector<const Timing*>& timings) {
  using Kind = std::pair<const char*, double Flops::*>;
  constexpr std::array<Kind, 3> kKinds = {
      {{"Tensor cores", &Flops::tensor}, {"FP32", &Flops::fp32}, {"FP64", &Flops::fp64}}};
  const auto time_of = [&](const Timing& timing, const Kind& kind) {
    return is_plottable(peaks.*kind.second) ? timing.flops.*kind.second / (peaks.*kind.second) : 0;
  };
  std::vector<Ceiling> roofs;
  for (const Kind& kind : kKinds) {
    const auto matters = [&](const Timing* timing) {
      double all = 0;
      for (const Kind& other : kKinds) all += time_of(*timing, other);
      return time_of(*timing, kind) > std::max(0.0, all / 20);
    };
    if (std::ranges::any_of(timings, matters)) roofs.push_back({kind.first, peaks.*kind.second});
  }
  return roofs;
}

void add_ceilings(RooflineData& data, const std::vector<const Timing*>& timings) {
  if (timings.empty()) return;
  const report::Peaks& peaks = timings[0]->peaks;
  const std::array bytes = {peaks.dram_bytes, peaks.l2_bytes, peaks.l1_bytes};
  if (!std::ranges::all_of(bytes, is_plottable)) return;
  data.roofs = roofs_of(peaks.flops, timings);
  for (size_t level = 0; level < bytes.size() && !data.roofs.empty(); ++level)
    data.slopes.push_back({kRooflineLevels[level], bytes[level]});
  if (!data.roofs.empty() && (timings.back()->peaks.dram_bytes != peaks.dram_bytes ||
                              timings.back()->peaks.flops.fp32 != peaks.flops.fp32))
    data.caveat +=
        fmt::format("The two have different peaks, and the ceilings are those of {}. ", data.runs[0].name);
}

/// A profile does not count operations, but a prediction of the same launch does.
void share_flops(RooflineData& data, const Sides& sides, size_t lacking) {
  const auto is_other_launch = [](const report::Mismatch& mismatch) { return mismatch.key != "device"; };
  RooflineRun& run = data.runs[lacking];
  const RooflineRun& other = data.runs[1 - lacking];
  if (other.flops == 0) return;
  if (!sides.summed && std::ranges::any_of(sides.comparison.mismatches, is_other_launch)) {
    data.caveat +=
        fmt::format("{} is another launch and counts no operations, so it has no points. ", run.name);
    return;
  }
  run.flops = other.flops;
  data.caveat +=
      fmt::format("{} has its own time and bytes, and the operations of {}. ", run.name, other.name);
}

}  // namespace

std::optional<double> RooflineRun::intensity(size_t level) const {
  const report::Flow flow = level == 0 ? report::flow_at_dram(counters) : report::flow_at_l2(counters);
  const double bytes = level == 2 ? report::cost_bytes(counters)
                                  : flow.read_bytes.value_or(0) + flow.written_bytes.value_or(0);
  return flops > 0 && is_plottable(bytes) ? std::optional(flops / bytes) : std::nullopt;
}

RooflineData roofline_data(const Subject& subject) {
  RooflineData data;
  std::vector<const Timing*> timings;
  std::optional<size_t> lacking;
  const auto add = [&](std::string name, const Subject& one) {
    std::optional<RooflineRun> run = run_of(std::move(name), one);
    if (!run) return;
    if (const std::optional<Timing>& timing = one.kernel().timing) {
      timings.push_back(&*timing);
    } else {
      lacking = data.runs.size();
    }
    data.runs.push_back(std::move(*run));
  };
  const std::optional<Sides> sides = subject.against == &subject.report ? std::nullopt : sides_of(subject);
  if (sides) {
    add(sides->names[sides->own], sides->subjects[sides->own]);
    if (!data.runs.empty()) add(sides->names[1 - sides->own], sides->subjects[1 - sides->own]);
    if (lacking && data.runs.size() == 2) share_flops(data, *sides, *lacking);
  } else {
    add(report::readable_name(subject.report.origin), subject);
  }
  add_ceilings(data, timings);
  return data;
}

}  // namespace warpglass::views

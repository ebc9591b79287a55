#include "core/predict/explore/range_recorder.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/predict/explore/locator.h"
#include "core/report/document/time_scale.h"

namespace warpglass::explore {
namespace {

/// The same counters and histograms, of no accesses.
report::Traffic no_traffic_like(const report::Kernel& counted) {
  report::Traffic none{counted.counters, report::PerLevel<report::Histogram>{},
                       report::PerLevel<report::MissCauses>{}};
  for (auto& [name, value] : none.counters) value = 0;
  return none;
}

/// Only the whole launch's accesses have their address expressions.
void take_accesses(report::Line& line, const report::Line& counted) {
  std::vector<report::Access> accesses;
  for (const report::Access& part : counted.accesses) {
    const auto whole = std::ranges::find_if(line.accesses, [&](const report::Access& one) {
      return std::tie(one.ptx_line, one.space, one.operation) ==
             std::tie(part.ptx_line, part.space, part.operation);
    });
    report::Access& added = accesses.emplace_back(whole != line.accesses.end() ? *whole : part);
    std::tie(added.requests, added.actual, added.ideal, added.buffer, added.example) =
        std::tie(part.requests, part.actual, part.ideal, part.buffer, part.example);
  }
  line.accesses = std::move(accesses);
  line.accesses_cut = counted.accesses_cut;
}

void take_lines(report::Kernel& kernel, const report::Kernel& counted) {
  const report::Line idle{no_traffic_like(counted)};
  std::vector<const report::Line*> parts(kernel.lines.size(), &idle);
  for (const report::Line& part : counted.lines) {
    if (const std::optional<size_t> line = listed_line(kernel, part.file, part.line)) parts[*line] = &part;
  }
  for (size_t index = 0; index < parts.size(); ++index) {
    report::Line& line = kernel.lines[index];
    static_cast<report::Traffic&>(line) = *parts[index];
    line.sharing = parts[index]->sharing.value_or(report::SharingClasses{});
    line.stalls.reset();
    line.busy_ns.reset();
    take_accesses(line, *parts[index]);
  }
}

void take_buffers(report::Kernel& kernel, const report::Kernel& counted) {
  const report::Buffer idle{no_traffic_like(counted)};
  for (report::Buffer& buffer : kernel.buffers) {
    const auto found = std::ranges::find(counted.buffers, buffer.name, &report::Buffer::name);
    const report::Buffer& part = found != counted.buffers.end() ? *found : idle;
    static_cast<report::Traffic&>(buffer) = part;
    buffer.sharing = part.sharing.value_or(report::SharingClasses{});
  }
}

}  // namespace

RangeRecorder::RangeRecorder(const Question& question, report::Cycles range,
                             const analysis::DeviceHistory& history)
    : launch_(question.launch),
      whole_(question.kernel),
      range_(range),
      history_(history.sampled({})),
      profile_(launch_, 1, history_, 0) {
  profile_.count_only(range);
}

void RangeRecorder::finish(report::Detail& detail, std::optional<events::Cycle> /*ends_at*/) {
  const report::Kernel counted = analysis::outline_of(launch_, profile_.take_sums());
  auto kernel = std::make_shared<report::Kernel>(whole_);
  static_cast<report::Traffic&>(*kernel) = counted;
  take_lines(*kernel, counted);
  take_buffers(*kernel, counted);
  kernel->reuse_by_sharing = counted.reuse_by_sharing;
  kernel->instruction_costs = counted.instruction_costs;
  if (kernel->sharing && counted.sharing)
    static_cast<report::SharingClasses&>(*kernel->sharing) = *counted.sharing;
  kernel->bottleneck.reset();
  kernel->stalls.reset();
  kernel->call_sites.reset();
  kernel->warnings.push_back(
      fmt::format("Only the traffic of {} is counted. Findings, footprints and pairs of blocks are those of "
                  "the whole launch.",
                  report::TimeScale(whole_).range(range_.from, range_.to)));
  detail.in_range = std::move(kernel);
}

}  // namespace warpglass::explore

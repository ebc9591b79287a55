#include <fmt/core.h>

#include <algorithm>
#include <memory>

#include "core/report/activity_tracks.h"
#include "core/report/document/readable.h"
#include "core/report/document/time_scale.h"
#include "views/figures/activity/seating.h"
#include "views/figures/activity/tracks.h"
#include "views/figures/catalogue.h"
#include "views/figures/parts.h"
#include "views/figures/time_marks.h"
#include "views/selection/absence.h"

namespace warpglass::views {
namespace {

using report::counted;

std::string why_no_activity(const Subject& subject, const report::Kernel& kernel) {
  if (kernel.details_cut) return std::string(kWhyDetailsCut);
  if (subject.report.origin != report::Origin::predicted && !kernel.reuse)
    return why_absent(subject, "activity over time");
  if (report::is_sampled(kernel) && !report::has_exact_counts(kernel))
    return "Only a part of this launch has been modelled, so its course over time is not known.";
  return "This report holds no activity over time. Predict or trace the launch again to get it.";
}

std::string activity_title(const Seating& seating) {
  const uint64_t blocks = volume(seating.kernel.grid);
  const double waves = static_cast<double>(blocks) / static_cast<double>(seating.wave_size());
  std::string title = "Activity: " + counted(blocks, "block");
  if (waves < 1) {
    title += fmt::format(", {} of one wave", report::rounded_percent(100 * waves));
  } else if (blocks % seating.wave_size() == 0 || waves >= 100) {
    title += " in " + counted((blocks - 1) / seating.wave_size() + 1, "wave");
  } else {
    title += fmt::format(" in {:.2f} waves", waves);
  }
  return title;
}

std::optional<Remark> tail_remark(const Seating& seating) {
  constexpr double kMinTailPct = 10;
  const Cycles tail{seating.tail_start(), seating.end};
  const double pct = 100 * static_cast<double>(tail.to - tail.from) / static_cast<double>(seating.end);
  if (pct < kMinTailPct || !logged_part(seating.kernel).empty()) return std::nullopt;
  return Remark{"Tail",
                fmt::format("For the last {} ({} of the time), under half of the peak number of blocks run.",
                            report::TimeScale(seating.kernel).length(tail.to - tail.from),
                            report::rounded_percent(pct)),
                colour::kOrange,
                {.time = tail}};
}

void mark_block(Figure& figure, const Seating& seating, uint64_t block) {
  const Seating::Seat* seat = seating.find(block);
  if (seat != nullptr)
    figure.rows[0].panels[0].highlights.push_back({seat->cycles(), seating.rows_of(*seat)});
  figure.remarks.push_back(
      {block_title(seating.kernel, block),
       (seat != nullptr ? seat_text(seating.kernel, *seat) : "The report does not list it") +
           ". Click to see its elements in Arrays.",
       colour::kBlue,
       {.view = "arrays"}});
}

Row blocks_row(const std::shared_ptr<const Seating>& seating, const Axis& time) {
  const auto sms = static_cast<double>(seating->sms.size());
  Panel panel{.title = fmt::format("Blocks on {}, up to {} on each", counted(seating->sms.size(), "SM"),
                                   seating->slots),
              .x = time,
              .y = count_axis("SM", sms, 0)};
  panel.y.numbers_cells = true;
  panel.y.zoom = {{0, sms}, 1};
  panel.binned = {[seating](const Viewport& view) { return draw_blocks(*seating, view); },
                  [seating](const Viewport& view, Point at) { return probe_blocks(*seating, view, at); }};
  return {175, {std::move(panel)}};
}

std::vector<LegendEntry> waves_legend(const Seating& seating) {
  const uint64_t blocks = volume(seating.kernel.grid);
  const uint64_t whole_waves = blocks / seating.wave_size();
  if (seating.activity.blocks.empty() || blocks <= seating.wave_size()) return {{"Blocks", kWaveColours[0]}};
  std::vector<LegendEntry> legend = {{whole_waves > 2 ? "Odd waves" : "Wave 1", kWaveColours[0]}};
  if (whole_waves > 1) legend.push_back({whole_waves > 2 ? "Even waves" : "Wave 2", kWaveColours[1]});
  if (const uint64_t rest = blocks % seating.wave_size(); rest != 0) {
    const double pct = 100 * static_cast<double>(rest) / static_cast<double>(seating.wave_size());
    legend.push_back({fmt::format("Last wave, {} full", report::rounded_percent(pct)), kWaveColours[2]});
  }
  return legend;
}

std::string activity_note(const report::Kernel& kernel) {
  std::string note = "A fainter shade means that fewer of an SM's slots are in use. ";
  if (kernel.activity->blocks.empty())
    note += fmt::format("Single blocks are kept for grids of up to {}. ",
                        report::with_commas(report::kMaxListedBlocks));
  if (kernel.measurement)
    return note +
           "A block spans its first and last logged instructions. Tracing slows the kernel, so these "
           "times are longer than in a normal run.";
  if (report::is_sampled(kernel))
    return note +
           "The launch was sampled: blocks follow an estimated schedule, and the tracks are fitted to "
           "the estimated totals.";
  return note + "Times are the model's, without the launch overhead.";
}

std::string activity_caption(const report::Report& report, const report::Kernel& kernel) {
  const std::string caption = report::caption_of(report, kernel);
  if (!kernel.measurement) return caption + (report::is_sampled(kernel) ? " · estimated" : " · modelled");
  const std::string part = logged_part(kernel);
  return caption + " · while tracing" + (part.empty() ? "" : " · " + part);
}

Figure describe_activity(const Subject& subject, const Choices& /*choices*/) {
  constexpr double kFewestCycles = 16;
  const report::Kernel& kernel = subject.report.kernels[subject.selection.kernel];
  if (!kernel.activity)
    return {.title = "Activity", .rows = {{200, {absent_panel("", why_no_activity(subject, kernel))}}}};
  const auto seating = std::make_shared<const Seating>(kernel, subject.report.device.sm_count);
  const Axis labelled = time_axis(kernel, static_cast<double>(seating->end));
  Axis time = labelled;
  time.style = Axis::Style::hidden;
  time.label.clear();
  time.max_ticks = 10;
  time.zoom = {{0, time.to}, kFewestCycles};

  Figure figure{.title = activity_title(*seating),
                .caption = activity_caption(subject.report, kernel),
                .legend = waves_legend(*seating),
                .rows = {blocks_row(seating, time)},
                .note = activity_note(kernel)};
  add_activity_tracks(figure, kernel, time);
  for (Row& row : figure.rows) mark_time(row.panels[0], subject.selection);
  // The first row has ticks too, since a small window may not show the last.
  Row& last = figure.rows.back();
  last.height += 35;
  figure.rows[0].panels[0].x.style = last.panels[0].x.style = labelled.style;
  last.panels[0].x.label = labelled.label;
  if (const auto tail = tail_remark(*seating)) figure.remarks.push_back(*tail);
  if (subject.selection.block) mark_block(figure, *seating, *subject.selection.block);
  return figure;
}

Pick step_through_blocks(const Subject& subject, const Choices& /*choices*/, int direction) {
  if (!subject.kernel().activity) return {};
  return {.block = stepped(subject.selection.block, volume(subject.kernel().grid), direction)};
}

}  // namespace

FigureKind activity_figure() {
  return {
      .name = "activity", .label = "Activity", .describe = describe_activity, .step = step_through_blocks};
}

}  // namespace warpglass::views

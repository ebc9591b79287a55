#include "views/figures/culprits.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/report/derived.h"
#include "core/report/document/readable.h"
#include "core/report/document/time_scale.h"
#include "core/report/replay/culprits.h"
#include "views/figures/parts.h"
#include "views/selection/absence.h"

namespace warpglass::views {
namespace {

constexpr size_t kMaxCulpritRemarks = 3;

/// "a[3][0..31]" or "x[64..95]", and in bytes if the array's elements are not known.
std::string elements_text(const report::Kernel& kernel, const report::ByteRange& bytes) {
  const std::string name = shortened(bytes.buffer, 20);
  const report::ArrayShape* shape = nullptr;
  for (size_t i = 0; kernel.arrays && i < kernel.arrays->size(); ++i) {
    const report::ArrayShape& one = (*kernel.arrays)[i];
    if (one.name == bytes.buffer && one.space == report::Space::global && bytes.from < one.bytes)
      shape = &one;
  }
  if (shape == nullptr) return fmt::format("{}, bytes {}..{}", name, bytes.from, bytes.to - 1);
  const uint64_t first = bytes.from / shape->element_bytes;
  const uint64_t last = (std::min(bytes.to, shape->bytes) - 1) / shape->element_bytes;
  const uint64_t columns = shape->columns;
  if (shape->shape_origin == report::ShapeOrigin::folded) return fmt::format("{}[{}..{}]", name, first, last);
  if (first / columns == last / columns)
    return fmt::format("{}[{}][{}..{}]", name, first / columns, first % columns, last % columns);
  return fmt::format("{}[{}][{}] to [{}][{}]", name, first / columns, first % columns, last / columns,
                     last % columns);
}

std::string source_label(const report::LineOfSource& source) {
  return shortened(report::readable_location(source.file, source.line), 32);
}

std::string percent_of(uint64_t part, uint64_t whole) {
  return report::rounded_percent(100 * static_cast<double>(part) /
                                 static_cast<double>(std::max<uint64_t>(whole, 1)));
}

Remark conflict_remark(const report::Kernel& kernel, const report::BufferConflict& conflict,
                       uint64_t refetches) {
  const bool is_own = conflict.evictor == conflict.victim;
  return {fmt::format("{} evicts {}", shortened(conflict.evictor, 16),
                      is_own ? "itself" : shortened(conflict.victim, 16)),
          fmt::format("{} ({}) at {}, after evictions by {}.", report::counted(conflict.refetches, "refetch"),
                      percent_of(conflict.refetches, refetches), source_label(conflict.victim_source),
                      source_label(conflict.evictor_source)),
          colour::kVermilion,
          {report::find_line(kernel, conflict.victim_source.file, conflict.victim_source.line)}};
}

Remark pair_remark(const report::Kernel& kernel, const report::ReusePair& pair, uint64_t accesses,
                   bool is_cold) {
  std::string last = is_cold ? "First touch" : "Unknown";
  if (pair.is_after_earlier_launch) last = "Earlier launch";
  if (pair.last) last = source_label(*pair.last);
  return {fmt::format("{} → {}", last, source_label(pair.next)),
          fmt::format("{} ({}) within {}.", report::counted(pair.accesses, "access"),
                      percent_of(pair.accesses, accesses), elements_text(kernel, pair.bytes)),
          colour::kNeutral,
          {report::find_line(kernel, pair.next.file, pair.next.line)}};
}

std::string found_text(const Subject& subject, const report::Culprits& found) {
  std::string text =
      fmt::format("{} to {}{}", report::counted(found.accesses, "access"), found.is_cut ? "at least " : "",
                  report::counted(found.cache_lines, "cache line"));
  if (subject.selection.time) text += " in the selected time";
  if (found.ends_at)
    text += fmt::format(" in the first {} of this sampled launch",
                        report::TimeScale(subject.kernel()).length(*found.ends_at));
  if (!subject.selection.sets) return text + '.';
  if (found.refetches == 0) return text + ". No evicted line was needed again.";
  return text + fmt::format(", with {}.", report::counted(found.conflict_misses, "conflict miss"));
}

}  // namespace

std::vector<Remark> culprit_remarks(const Subject& subject) {
  const report::Kernel& kernel = subject.kernel();
  const Selection& selection = subject.selection;
  const report::Culprits* found = subject.culprits();
  if (found == nullptr) return {{selection.sets ? "Addresses" : "Last touches", why_not_replayed(subject)}};
  if (found->marks.empty() && found->conflicts.empty() && found->pairs.empty())
    return {{"", found_text(subject, *found)}};
  std::vector<Remark> remarks;
  remarks.reserve(found->conflicts.size() + found->pairs.size() + 1);
  for (const report::BufferConflict& conflict : found->conflicts)
    remarks.push_back(conflict_remark(kernel, conflict, found->refetches));
  for (const report::ReusePair& pair : found->pairs)
    remarks.push_back(pair_remark(kernel, pair, found->accesses, selection.bin && !selection.bin->from));
  remarks.resize(std::min(remarks.size(), kMaxCulpritRemarks));
  remarks.push_back({"Show in Arrays", found_text(subject, *found), colour::kBlue, {.view = "arrays"}});
  return remarks;
}

std::optional<Panel> residents_panel(const Subject& subject) {
  constexpr size_t kMinRows = 6;  // fewer would make the bars fat
  const report::Culprits* found = subject.culprits();
  if (found == nullptr || found->residents.empty()) return std::nullopt;
  const report::Kernel& kernel = subject.kernel();
  const bool has_refetches = found->refetches != 0;
  const auto size_of = [&](const report::SetResident& one) {
    return static_cast<double>(has_refetches ? one.refetches : one.accesses);
  };
  Panel panel{.title = has_refetches ? "The most evicted cache lines" : "The most accessed cache lines",
              .stretch = 2,
              .y = rows_axis(std::max(found->residents.size(), kMinRows))};
  std::vector<Probe> probes;
  for (const report::SetResident& one : found->residents) {
    const double middle = static_cast<double>(probes.size()) + 0.5;
    const std::string name = elements_text(kernel, one.bytes);
    const std::string evictor = one.evictor ? elements_text(kernel, *one.evictor) : "";
    panel.y.ticks.push_back({middle, name});
    if (size_of(one) > 0) {
      panel.boxes.push_back({{0, middle - 0.35},
                             {0.2 * size_of(one) / size_of(found->residents[0]), middle + 0.35},
                             has_refetches ? colour::kVermilion : colour::kBlue});
    }
    panel.labels.push_back(
        {{0.22, middle},
         report::counted(static_cast<uint64_t>(size_of(one)), has_refetches ? "refetch" : "access")});
    panel.labels.push_back({{0.42, middle}, source_label(one.source), colour::kFaintInk});
    if (one.evictor) panel.labels.push_back({{0.64, middle}, "evicted by " + evictor});
    probes.push_back(
        {fmt::format("{}, mostly from {}\n{}, {}, {}{}", name, source_label(one.source),
                     report::counted(one.accesses, "access"), report::counted(one.misses, "miss"),
                     report::counted(one.refetches, "refetch"),
                     one.evictor ? "\nMost often evicted by " + evictor : ""),
         {report::find_line(kernel, one.source.file, one.source.line)}});
  }
  panel.probe = [probes](Point at) {
    const auto row = cell_at(at.y, probes.size());
    return row ? probes[*row] : Probe{};
  };
  return panel;
}

}  // namespace warpglass::views

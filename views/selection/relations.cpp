#include "views/selection/relations.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <numeric>

#include "core/report/contention.h"
#include "core/report/derived.h"
#include "core/report/document/lock_text.h"
#include "core/report/document/readable.h"
#include "core/report/document/time_scale.h"
#include "views/selection/calls.h"

namespace warpglass::views {
namespace {

using report::counted;
using report::Kernel;
using report::with_commas;

uint64_t sum_between(const std::vector<uint64_t>& counts, size_t from, size_t to) {
  return std::accumulate(counts.begin() + std::min(from, counts.size()),
                         counts.begin() + std::min(to, counts.size()), uint64_t{0});
}

Relation sets_relation(const Kernel& kernel, ChosenSets chosen, std::optional<Cycles> time) {
  const report::Sets& sets = at_level(*kernel.sets, chosen.level);
  const auto [first, end] = report::sets_of(kernel, chosen);
  Relation relation{.subject = sets_label(kernel, chosen),
                    .heading = "Accesses to\nthe sets",
                    .definition =
                        "Line accesses to the selected sets over the whole run. The report names only their "
                        "top users, so a blank may hide a smaller count.",
                    .total = sum_between(sets.accesses, first, end)};
  relation.facts = fmt::format("{}, {}", counted(relation.total, "access"),
                               counted(sum_between(sets.misses, first, end), "miss"));
  // The report's users and times are those of a whole group.
  if (chosen.set) return relation;
  if (time && !sets.by_time.accesses.empty()) {
    const auto [from, to] = columns_in(sets.by_time, *time);
    relation.facts += fmt::format(
        " over the whole run, which the percentages refer to; {} and {} in the selected time range",
        with_commas(sum_between(sets.by_time.accesses[chosen.group], from, to)),
        with_commas(sum_between(sets.by_time.misses[chosen.group], from, to)));
  }
  if (sets.groups.empty()) return relation;
  for (const auto& [name, accesses] : sets.groups[chosen.group].lines) {
    const auto found = std::ranges::find(kernel.lines, name, location_label);
    relation.lines.push_back({name, std::nullopt, accesses});
    if (found != kernel.lines.end()) relation.lines.back().index = found - kernel.lines.begin();
  }
  for (const auto& [name, accesses] : sets.groups[chosen.group].buffers)
    relation.buffers.push_back({name, find_buffer(kernel, name), accesses});
  return relation;
}

Relation bin_relation(const Kernel& kernel, ChosenBin bin) {
  const auto count_of = [&](const report::Traffic& part) {
    return part.reuse ? count_in_bin(at_level(*part.reuse, bin.level), bin.from) : 0;
  };
  Relation relation{.subject = bin_label(kernel, bin),
                    .heading = "Accesses in\nthe bin",
                    .definition = "Line accesses in the selected bar of the reuse histogram.",
                    .total = count_of(kernel)};
  relation.facts = counted(relation.total, "access");
  for (size_t i = 0; i < kernel.lines.size(); ++i) {
    if (const uint64_t count = count_of(kernel.lines[i]))
      relation.lines.push_back({location_label(kernel.lines[i]), i, count});
  }
  for (size_t i = 0; i < kernel.buffers.size(); ++i) {
    if (const uint64_t count = count_of(kernel.buffers[i]))
      relation.buffers.push_back({kernel.buffers[i].name, i, count});
  }
  return relation;
}

/// The acquisitions of some locks, by line and by buffer.
Relation acquisitions_of(const Kernel& kernel, std::span<const report::Lock> locks,
                         std::optional<Cycles> time) {
  Relation relation{.heading = "Locks\ntaken",
                    .definition =
                        "Acquisitions of the selected lock, or in the selected time range, among the spans "
                        "that the report keeps."};
  std::map<std::string_view, std::map<uint32_t, uint64_t>> lines;
  std::map<std::string_view, uint64_t> buffers;
  for (const report::Lock& lock : locks) {
    const auto spans = spans_acquired_in(lock, time);
    if (spans.empty() && time) continue;
    std::map<uint32_t, uint64_t>& in_file = lines[lock.file];
    if (spans.empty()) in_file[lock.line] += 0;
    for (const report::LockSpan& span : spans) ++in_file[span.line];
    buffers[lock.buffer] += spans.size();
    relation.total += spans.size();
  }
  for (const auto& [file, counts] : lines) {
    for (const auto& [line, count] : counts)
      relation.lines.push_back(
          {report::readable_location(file, line), report::find_line(kernel, file, line), count});
  }
  for (const auto& [name, count] : buffers)
    relation.buffers.push_back({std::string(name), find_buffer(kernel, name), count});
  return relation;
}

Relation lock_relation(const Kernel& kernel, size_t index, std::optional<Cycles> time) {
  const report::Lock& lock = (*kernel.locks)[index];
  Relation relation = acquisitions_of(kernel, {&lock, 1}, time);
  relation.subject = "Lock " + report::lock_name(lock);
  relation.facts = fmt::format("{}, {}", counted(lock.acquisitions, "acquisition"),
                               counted(lock.failed_attempts, "failed attempt"));
  if (const uint64_t stuck = lock.waiters.size() + lock.waiters_cut)
    relation.facts += fmt::format("; {} never acquired it", counted(stuck, "thread"));
  if (time)
    relation.facts += fmt::format("; {} in the selected time range", counted(relation.total, "acquisition"));
  if (lock.spans_cut > 0) relation.facts += fmt::format("; {} not kept", counted(lock.spans_cut, "span"));
  return relation;
}

Relation time_relation(const Kernel& kernel, Cycles time) {
  Relation relation = acquisitions_of(kernel, *kernel.locks, time);
  relation.subject = time_label(kernel, time);
  relation.facts = counted(relation.total, "lock acquisition");
  if (report::count_spans(kernel).cut > 0 || kernel.locks_cut > 0) relation.facts += " among the spans kept";
  return relation;
}

constexpr auto kInstructionsCaveat =
    " The report lists only a line's costliest instructions, with one buffer each, so some may be missing.";

bool uses_buffer(const report::Line& line, const std::string& name) {
  return std::ranges::any_of(line.accesses, [&](const report::Access& access) {
    return access.buffer == name && access.space == report::Space::global;
  });
}

std::string cost_text(const report::Traffic& part) {
  return fmt::format("cost {}, of which {} is wasted",
                     report::readable_bytes(report::cost_bytes(part.counters)),
                     report::readable_bytes(report::excess_bytes(part.counters)));
}

Relation buffer_relation(const Kernel& kernel, size_t index) {
  const report::Buffer& buffer = kernel.buffers[index];
  Relation relation{"Buffer " + buffer.name, cost_text(buffer), "Uses the\nbuffer",
                    std::string("Marks the lines that use the selected buffer.") + kInstructionsCaveat};
  for (size_t i = 0; i < kernel.lines.size(); ++i) {
    if (uses_buffer(kernel.lines[i], buffer.name))
      relation.lines.push_back({location_label(kernel.lines[i]), i});
  }
  return relation;
}

Relation line_relation(const Kernel& kernel, size_t index) {
  const report::Line& line = kernel.lines[index];
  Relation relation{location_label(line), cost_text(line), "Used by\nthe line",
                    std::string("Marks the buffers that the selected line uses.") + kInstructionsCaveat};
  for (size_t i = 0; i < kernel.buffers.size(); ++i) {
    if (uses_buffer(line, kernel.buffers[i].name)) relation.buffers.push_back({kernel.buffers[i].name, i});
  }
  return relation;
}

std::optional<Relation> unsorted_relation(const Kernel& kernel, const Selection& selection) {
  if (selection.sets) return sets_relation(kernel, *selection.sets, selection.time);
  if (selection.bin) return bin_relation(kernel, *selection.bin);
  if (selection.lock) return lock_relation(kernel, *selection.lock, selection.time);
  if (selection.time && kernel.locks && !kernel.locks->empty()) return time_relation(kernel, *selection.time);
  if (selection.buffer) return buffer_relation(kernel, *selection.buffer);
  if (selection.line) return line_relation(kernel, *selection.line);
  return std::nullopt;
}

void sort_by_count(Relation& relation) {
  for (std::vector<Related>* all : {&relation.lines, &relation.buffers})
    std::ranges::stable_sort(*all, std::greater{}, [](const Related& one) { return one.count.value_or(0); });
}

}  // namespace

std::optional<Relation> relation_of(const Kernel& kernel, const Selection& selection) {
  std::optional<Relation> relation = unsorted_relation(kernel, selection);
  if (relation) sort_by_count(*relation);
  return relation;
}

Relation traffic_relation(const Kernel& in_range, Cycles time) {
  const auto cost_of = [](const report::Traffic& part) {
    return static_cast<uint64_t>(report::cost_bytes(part.counters));
  };
  Relation relation{
      .subject = time_label(in_range, time), .facts = cost_text(in_range), .total = cost_of(in_range)};
  for (size_t i = 0; i < in_range.lines.size(); ++i) {
    if (const uint64_t cost = cost_of(in_range.lines[i]))
      relation.lines.push_back({location_label(in_range.lines[i]), i, cost});
  }
  for (size_t i = 0; i < in_range.buffers.size(); ++i) {
    if (const uint64_t cost = cost_of(in_range.buffers[i]))
      relation.buffers.push_back({in_range.buffers[i].name, i, cost});
  }
  sort_by_count(relation);
  return relation;
}

std::vector<size_t> highlighted_lines(const Kernel& kernel, const Selection& selection) {
  std::vector<size_t> lines;
  for (const Related& line : relation_of(kernel, selection).value_or(Relation{}).lines) {
    if (line.index) lines.push_back(*line.index);
  }
  return lines;
}

Pick pick_of(const Kernel& kernel, const report::Wait& wait) {
  Pick pick = pick_at(kernel, wait.file, wait.line, wait.call_stack);
  for (size_t i = 0; kernel.locks && wait.holder && i < kernel.locks->size(); ++i) {
    const report::Lock& lock = (*kernel.locks)[i];
    if (std::ranges::count(lock.waiters, wait.thread, &report::LockWaiter::thread) > 0)
      return {.line = pick.line, .lock = i, .call = pick.call};
    // The thread may be among the waiters that were cut, and then the lock's last holder identifies it.
    if (lock.waiters_cut > 0 && !lock.spans.empty() && lock.spans.back().thread == wait.holder) pick.lock = i;
  }
  return pick;
}

const Related* find_related(const std::vector<Related>& all, size_t index) {
  const auto found = std::ranges::find_if(all, [&](const Related& one) { return one.index == index; });
  return found == all.end() ? nullptr : &*found;
}

std::string share_text(const Related& related, uint64_t total) {
  if (!related.count || total == 0) return related.name;
  // Sampled counts are scaled and rounded one by one, so a part may slightly exceed the total.
  const double share = std::min(1.0, static_cast<double>(*related.count) / static_cast<double>(total));
  return fmt::format("{} ({})", related.name, report::readable_percent(100 * share));
}

std::optional<ChosenPart> chosen_part(const Subject& subject) {
  const Kernel& kernel = subject.kernel();
  if (const auto line = subject.selection.line)
    return {{location_label(kernel.lines[*line]), &kernel.lines[*line]}};
  if (const auto buffer = subject.selection.buffer)
    return {{kernel.buffers[*buffer].name, &kernel.buffers[*buffer]}};
  return std::nullopt;
}

bool is_lock_related(const Kernel& kernel, const Selection& selection, const report::Lock& lock) {
  if (selection.buffer && kernel.buffers[*selection.buffer].name != lock.buffer) return false;
  if (!selection.line) return selection.buffer.has_value();
  const report::Line& line = kernel.lines[*selection.line];
  return line.line == lock.line && line.file == lock.file;
}

std::span<const report::LockSpan> spans_acquired_in(const report::Lock& lock, std::optional<Cycles> time) {
  if (!time) return lock.spans;
  const auto first_from = [&](uint64_t cycle) {
    return std::ranges::lower_bound(lock.spans, cycle, {}, &report::LockSpan::acquired);
  };
  return {first_from(time->from), first_from(std::max(time->from, time->to))};
}

std::pair<size_t, size_t> columns_in(const report::Heatmap& map, Cycles time) {
  const size_t columns = map.accesses.empty() ? 0 : map.accesses.front().size();
  const uint64_t end = time.to / map.column_width + (time.to % map.column_width != 0 ? 1 : 0);
  return {std::min<uint64_t>(time.from / map.column_width, columns), std::min<uint64_t>(end, columns)};
}

std::string time_label(const Kernel& kernel, Cycles time) {
  return report::readable_name(report::TimeScale(kernel).range(time.from, time.to - 1));
}

}  // namespace warpglass::views

#include "views/selection/selection.h"

#include <algorithm>

#include "core/report/derived.h"
#include "core/report/document/readable.h"
#include "views/selection/relations.h"

namespace warpglass::views {

Selection with_pick(Selection selection, const Pick& pick) {
  if (pick.kernel && pick.kernel != selection.kernel) selection = {*pick.kernel};
  if (pick.buffer) selection.buffer = pick.buffer;
  if (pick.line || pick.buffer) selection.line = pick.line;
  if (pick.line || pick.buffer || pick.call) selection.call = pick.call;
  if (pick.kernel || pick.launch) selection.launch = pick.launch;
  if (pick.time) selection.time = pick.time;
  if (pick.block) {
    if (pick.block != selection.block) selection.cursor.reset();
    selection.block = pick.block;
    selection.warp = pick.warp;
  }
  if (pick.cursor) selection.cursor = pick.cursor;
  if (pick.sets || pick.bin || pick.lock) {
    selection.sets = pick.sets;
    selection.bin = pick.bin;
    selection.lock = pick.lock;
  }
  return selection;
}

std::optional<size_t> focused_line(const report::Kernel& kernel, const Selection& selection) {
  if (selection.cursor && selection.cursor->line) return selection.cursor->line;
  if (selection.line) return selection.line;
  const std::vector<size_t> related = highlighted_lines(kernel, selection);
  const auto worst = std::ranges::max_element(related, {}, [&](size_t line) {
    const report::Counters& counters = kernel.lines[line].counters;
    return std::pair(report::excess_bytes(counters), report::cost_bytes(counters));
  });
  return worst == related.end() ? report::worst_line(kernel) : *worst;
}

Selection carried_over(const Selection& selection, const report::Kernel& from, const report::Kernel& to,
                       const std::vector<std::optional<size_t>>& lines) {
  Selection carried{selection.kernel};
  if (selection.line) carried.line = lines[*selection.line];
  if (selection.buffer) carried.buffer = find_buffer(to, from.buffers[*selection.buffer].name);
  if (selection.lock) carried.lock = find_lock(to, (*from.locks)[*selection.lock]);
  if (const auto& sets = selection.sets;
      sets && to.sets &&
      are_grouped_alike(at_level(*from.sets, sets->level), at_level(*to.sets, sets->level)))
    carried.sets = sets;
  if (const auto& bin = selection.bin;
      bin && to.reuse && count_in_bin(at_level(*to.reuse, bin->level), bin->from) > 0)
    carried.bin = bin;
  // A GPU's cycles are not the model's.
  if (selection.time && from.measurement.has_value() == to.measurement.has_value() &&
      selection.time->from < to.model_cycles.value_or(0))
    carried.time = selection.time;
  if (from.grid == to.grid && from.block == to.block) {
    carried.block = selection.block;
    carried.warp = selection.warp;
  }
  return carried;
}

std::optional<size_t> find_buffer(const report::Kernel& kernel, std::string_view name) {
  const auto found = std::ranges::find(kernel.buffers, name, &report::Buffer::name);
  if (found == kernel.buffers.end()) return std::nullopt;
  return found - kernel.buffers.begin();
}

std::optional<size_t> find_lock(const report::Kernel& kernel, const report::Lock& like) {
  if (!kernel.locks) return std::nullopt;
  const auto found = std::ranges::find_if(*kernel.locks, [&](const report::Lock& lock) {
    return lock.offset == like.offset && lock.bit == like.bit && lock.block == like.block &&
           lock.buffer == like.buffer;
  });
  if (found == kernel.locks->end()) return std::nullopt;
  return found - kernel.locks->begin();
}

const report::Bin* find_bin(const report::Histogram& histogram, std::optional<uint64_t> from) {
  if (!from) return nullptr;
  const auto found = std::ranges::lower_bound(histogram.bins, *from, {}, &report::Bin::from);
  return found != histogram.bins.end() && found->from == *from ? &*found : nullptr;
}

uint64_t count_in_bin(const report::Histogram& histogram, std::optional<uint64_t> from) {
  if (!from) return histogram.cold;
  const report::Bin* bin = find_bin(histogram, from);
  return bin ? bin->count : 0;
}

bool are_grouped_alike(const report::Sets& one, const report::Sets& other) {
  return one.accesses.size() == other.accesses.size() && one.sets_per_group == other.sets_per_group;
}

std::string location_label(const report::Line& line) {
  return report::readable_location(line.file, line.line);
}

}  // namespace warpglass::views

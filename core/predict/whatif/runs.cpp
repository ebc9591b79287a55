#include "core/predict/whatif/runs.h"

#include <algorithm>
#include <numeric>
#include <ranges>
#include <tuple>
#include <vector>

#include "core/base/errors.h"

namespace warpglass::whatif {
namespace {

using Runs = std::ranges::subrange<std::deque<Run>::iterator>;

struct Words {
  int64_t from = 0;
  int64_t to = 0;
};

Run item_of(Run run, int64_t index) {
  const Run::Step& step = *run.step;
  run.word += index * step.words;
  run.thread += index * step.threads;
  run.time += index * step.time;
  run.count = step.item_count;
  run.step = step.item_step;
  return run;
}

/// The first and the last item whose extents meet the words, of a run whose own does.
std::pair<int64_t, int64_t> items_in(const Run& run, Words words) {
  const int64_t stride = run.step->words;
  const int64_t before = words.from - run.word - run.step->item_extent;
  return {before < 0 ? 0 : before / stride + 1,
          run.end() <= words.to || stride == 0 ? run.count - 1
                                               : std::min(run.count - 1, (words.to - 1 - run.word) / stride)};
}

/// The innermost run that has all of this one's accesses to the words; nothing if it plainly has none.
std::optional<Run> part_in(const Run& run, Words words) {
  if (run.word >= words.to || run.end() <= words.from) return std::nullopt;
  if (run.step == nullptr) return run;
  const auto [first, last] = items_in(run, words);
  if (first > last) return std::nullopt;
  return first == last ? part_in(item_of(run, first), words) : run;
}

void add_accesses(const Run& run, int64_t word, std::vector<Run>& accesses) {
  if (run.step == nullptr) return accesses.push_back(run);
  for (auto [index, last] = items_in(run, {word, word + 1}); index <= last; ++index)
    add_accesses(item_of(run, index), word, accesses);
}

std::optional<Conflict> conflict_at(const Runs& runs, int64_t word) {
  std::vector<Run> accesses;
  for (const Run& run : runs) add_accesses(run, word, accesses);
  std::ranges::sort(accesses, {},
                    [](const Run& run) { return std::tie(run.time, run.body, run.instruction, run.thread); });
  bool is_written = false;
  bool has_many_threads = false;
  bool has_many_bodies = false;
  for (const Run& access : accesses) {
    const bool is_first_thread = access.thread == accesses[0].thread;
    if (access.is_temporary && access.reads() && !(is_written && is_first_thread)) return {{access, true}};
    is_written |= access.writes();
    has_many_threads |= !is_first_thread;
    has_many_bodies |= access.body != accesses[0].body || access.body == Run::kAnyBody;
    if (is_written && has_many_threads && has_many_bodies) return {{access, false}};
  }
  return std::nullopt;
}

bool may_conflict(const Runs& runs) {
  const auto reads_temporary = [](const Run& run) { return run.is_temporary && run.reads(); };
  const auto is_other_body = [&](const Run& run) {
    return run.body != runs[0].body || run.body == Run::kAnyBody;
  };
  return std::ranges::any_of(runs, reads_temporary) ||
         (std::ranges::any_of(runs, &Run::writes) && std::ranges::any_of(runs, is_other_body));
}

/// Where the run is just as it would be if it went on without end in both directions.
Words steady_words_of(const Run& run) {
  if (run.step == nullptr || run.step->words == 0) return {run.word, run.word + 1};
  return {run.word + run.step->item_extent - run.step->words, run.word + run.count * run.step->words};
}

/// A distance at which each word has the accesses of an earlier one, with all their threads and times moved
/// by the same amounts. The two words then have the same verdict.
std::optional<int64_t> period_of(const Runs& runs, Words words) {
  const Run::Step* first = nullptr;
  int64_t period = 1;
  for (const Run& whole : runs) {
    const Run run = part_in(whole, words).value_or(whole);
    const Words steady = steady_words_of(run);
    if (steady.from > words.from || steady.to < words.to) return std::nullopt;
    const Run::Step& step = *run.step;
    if (first == nullptr) first = &step;
    const __int128_t common = __int128_t{period / std::gcd(period, step.words)} * step.words;
    if (common >= words.to - words.from ||
        __int128_t{step.threads} * first->words != __int128_t{first->threads} * step.words ||
        __int128_t{step.time} * first->words != __int128_t{first->time} * step.words) {
      return std::nullopt;
    }
    period = static_cast<int64_t>(common);
  }
  return period;
}

/// The word nearest to the middle at which a run starts or stops being steady; failing any, the middle.
int64_t cut_of(const Runs& runs, Words words) {
  const int64_t middle = std::midpoint(words.from, words.to);
  std::optional<int64_t> cut;
  for (const Run& whole : runs) {
    const Words steady = steady_words_of(part_in(whole, words).value_or(whole));
    for (const int64_t edge : {steady.from, steady.to}) {
      if (edge > words.from && edge < words.to && (!cut || std::abs(edge - middle) < std::abs(*cut - middle)))
        cut = edge;
    }
  }
  return cut.value_or(middle);
}

/// Cuts the words until each part has a period, and looks only at the first period of each.
std::optional<Conflict> conflict_in(Runs runs, Words words, const std::stop_token& stop) {
  if (stop.stop_requested()) throw Cancelled();
  const auto is_inside = [&](const Run& run) { return part_in(run, words).has_value(); };
  runs = {runs.begin(), std::partition(runs.begin(), runs.end(), is_inside)};
  if (!may_conflict(runs)) return std::nullopt;
  if (words.to - words.from == 1) return conflict_at(runs, words.from);
  if (const auto period = period_of(runs, words))
    return conflict_in(runs, {words.from, words.from + *period}, stop);
  const int64_t cut = cut_of(runs, words);
  const auto conflict = conflict_in(runs, {words.from, cut}, stop);
  return conflict ? conflict : conflict_in(runs, {cut, words.to}, stop);
}

auto kind_of_run(const Run& run) { return std::tie(run.instruction, run.operation, run.step, run.time); }

/// Lengthens `run` to hold `next`, if that starts at one of its items or just after them.
bool absorb(Run& run, const Run& next) {
  if (kind_of_run(run) != kind_of_run(next)) return false;
  if (run.step == nullptr || run.step->words == 0)
    return next.word == run.word && next.thread == run.thread && next.count <= run.count;
  const int64_t index = (next.word - run.word) / run.step->words;
  if (index > run.count) return false;
  const Run item = item_of(run, index);
  if (item.word != next.word || item.thread != next.thread || item.time != next.time) return false;
  run.count = std::max(run.count, index + next.count);
  return true;
}

}  // namespace

void compact(std::deque<Run>& runs) {
  std::ranges::sort(runs, {}, [](const Run& run) {
    return std::tuple_cat(kind_of_run(run), std::tie(run.word, run.thread));
  });
  size_t kept = 0;
  for (const Run& run : runs) {
    const auto covers = [&](const Run& other) {
      return kind_of_run(other) == kind_of_run(run) && other.word == run.word && other.count >= run.count;
    };
    if (kept >= 1 && absorb(runs[kept - 1], run)) continue;
    // A third thread on the same words tells nothing new.
    if (kept < 2 || !covers(runs[kept - 1]) || !covers(runs[kept - 2]) ||
        runs[kept - 1].thread == runs[kept - 2].thread) {
      runs[kept++] = run;
    }
  }
  runs.resize(kept);
}

std::optional<Conflict> first_conflict(std::deque<Run>& runs, int64_t from, int64_t to,
                                       const std::stop_token& stop) {
  return conflict_in(runs, {from, to}, stop);
}

}  // namespace warpglass::whatif

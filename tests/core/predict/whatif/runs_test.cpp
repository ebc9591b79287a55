#include "core/predict/whatif/runs.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <map>
#include <random>
#include <set>

namespace warpglass::whatif {
namespace {

constexpr int64_t kBeyondRuns = 1 << 20;

void list_accesses(const Run& run, std::deque<Run>& accesses) {
  if (run.step == nullptr) return accesses.push_back(run);
  for (int64_t index = 0; index < run.count; ++index) {
    Run item = run;
    item.word += index * run.step->words;
    item.thread += index * run.step->threads;
    item.time += index * run.step->time;
    item.count = run.step->item_count;
    item.step = run.step->item_step;
    list_accesses(item, accesses);
  }
}

/// The rule, applied to one access at a time.
std::optional<int64_t> lowest_wrong_word(const std::deque<Run>& runs) {
  std::deque<Run> accesses;
  for (const Run& run : runs) list_accesses(run, accesses);
  std::ranges::sort(accesses, {}, [](const Run& run) {
    return std::tie(run.word, run.time, run.body, run.instruction, run.thread);
  });
  std::map<int64_t, std::vector<Run>> words;
  for (const Run& access : accesses) {
    std::vector<Run>& seen = words[access.word];
    const bool is_own = std::ranges::any_of(seen, &Run::writes) && seen[0].thread == access.thread;
    if (access.is_temporary && access.reads() && !is_own) return access.word;
    seen.push_back(access);
    const auto differs = [&](const Run& other) { return other.thread != access.thread; };
    const auto is_of_other_body = [&](const Run& other) { return other.body != access.body; };
    if (std::ranges::any_of(seen, &Run::writes) && std::ranges::any_of(seen, differs) &&
        std::ranges::any_of(seen, is_of_other_body))
      return access.word;
  }
  return std::nullopt;
}

/// A store, and then accesses that are nearly the same, so that conflicts are late or absent.
std::deque<Run> similar_runs(std::mt19937& random, std::set<Run::Step>& steps) {
  const auto below = [&](int64_t limit) { return static_cast<int64_t>(random() % limit); };
  const auto nudge = [&] { return below(12) == 0 ? 1 + below(2) : 0; };
  std::vector<std::array<int64_t, 4>> levels;  // words, threads, time and count
  for (int64_t words = below(3), depth = 1 + below(3); depth-- > 0;) {
    const int64_t count = 2 + below(6);
    levels.push_back({words, below(4) == 0 ? 0 : words + nudge(), below(2), count});
    words = std::max<int64_t>({1, words, words * count + 2 * nudge() - nudge()});
  }
  std::deque<Run> runs;
  const bool is_temporary = below(2) == 0;
  for (uint32_t instruction = 0, all = 2 + below(4); instruction < all; ++instruction) {
    const bool stores = instruction == 0 || below(4) == 0;
    Run run{.time = 3 * int64_t{instruction},
            .instruction = instruction,
            .body = static_cast<uint16_t>((instruction + 1) / 2),
            .operation = stores ? events::Operation::store : events::Operation::load,
            .is_temporary = is_temporary};
    for (const auto& [words, threads, time, count] : levels) {
      const Run::Step step{words,     threads + nudge() / 2, time + nudge(),
                           run.count, run.end() - run.word,  run.step};
      run.step = &*steps.insert(step).first;
      run.count = count + nudge();
    }
    for (int64_t copies = 1 + nudge() + nudge(); copies-- > 0; run.thread += nudge()) {
      runs.push_back(run);
      const int64_t items = below(run.count + 2);
      run.word += items * run.step->words;
      run.thread += items * run.step->threads;
    }
  }
  return runs;
}

TEST(Runs, HaveTheConflictOfTheirSingleAccesses) {
  int accepted = 0;
  for (uint32_t seed = 0; seed < 2000; ++seed) {
    std::mt19937 random(seed);
    std::set<whatif::Run::Step> steps;
    auto runs = similar_runs(random, steps);
    const std::optional<int64_t> expected = lowest_wrong_word(runs);
    accepted += expected ? 0 : 1;
    const auto whole = first_conflict(runs, 0, kBeyondRuns, {});
    compact(runs);
    const auto compacted = first_conflict(runs, 0, kBeyondRuns, {});
    ASSERT_EQ(whole ? std::optional(whole->access.word) : std::nullopt, expected) << seed;
    const auto blame = [](const std::optional<Conflict>& conflict) {
      const Conflict found = conflict.value_or(Conflict{{.word = -1}});
      return std::tuple(found.access.word, found.access.instruction, found.lacks_value);
    };
    ASSERT_EQ(blame(compacted), blame(whole)) << seed;
  }
  EXPECT_GT(accepted, 200);
  EXPECT_LT(accepted, 1800);
}

TEST(Runs, OfCoalescedRequestsBecomeOne) {
  const whatif::Run::Step lanes{.words = 1, .threads = 1};
  std::deque<whatif::Run> runs;
  for (int64_t warp = 0; warp < 200; ++warp)
    runs.push_back({.word = warp * 7 % 100 * 32, .thread = warp * 7 % 100 * 32, .count = 32, .step = &lanes});
  compact(runs);
  ASSERT_EQ(runs.size(), 1);
  EXPECT_EQ(runs[0].count, 3200);
}

}  // namespace
}  // namespace warpglass::whatif

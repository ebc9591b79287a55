#include "core/sim/hazards/check.h"

#include <algorithm>
#include <map>
#include <optional>

#include "core/sim/hazards/block_order.h"
#include "core/sim/hazards/pass.h"

namespace warpglass::sim::hazards {
namespace {

using State = Pass::State;
using SuspectMap = std::map<Suspects::Key, Suspect>;

// The more blocks a launch has, the less the check of one costs beside its prediction.
constexpr uint64_t kMaxWorkPerBlock = 4'000'000;
constexpr uint64_t kMinLimit = 8'000'000;
constexpr uint64_t kMaxLimit = 24'000'000;
/// Beyond the first few, blocks are checked until the work is this much, or this share of the launch's.
constexpr uint64_t kFreeWork = 1'000'000;
constexpr double kMaxShare = 0.03;

/// A store of loaded data may leave a value as it was by chance, but not this often.
constexpr uint64_t kMinSilentStores = 16;
constexpr size_t kMaxUninitialisedReads = 4;

bool is_uninitialised(const Suspect& suspect) {
  return suspect.hazard.kind == Hazard::Kind::uninitialised_read;
}

bool is_race(const Suspect& suspect) {
  return suspect.hazard.kind >= Hazard::Kind::shared_race &&
         suspect.hazard.kind <= Hazard::Kind::different_locks;
}

Grid with_program(const Grid& grid, const Program& program) {
  return {program,     grid.launch,      grid.device, grid.memory,
          grid.output, grid.sync_events, grid.seed,   grid.is_lockstep};
}

class Check {
 public:
  Check(const Subject& subject, const WithValues& with_values)
      : subject_(subject),
        with_values_(with_values),
        limit_(std::clamp(std::min(volume(subject.grid.launch.grid), kMaxLimit) * kMaxWorkPerBlock, kMinLimit,
                          kMaxLimit)) {}

  std::vector<Hazard> run() {
    find_suspects();
    if (has([](const Suspect& one) { return is_race(one) && one.values == Values::unknown; }))
      compare_values();
    // The order of a racing store and load is open, so whether the load finds a value is too.
    const bool has_race =
        has([](const Suspect& one) { return one.hazard.kind <= Hazard::Kind::shared_race; });
    if (!has_race && has(is_uninitialised)) try_garbage();
    std::vector<Hazard> hazards;
    for (const auto& [key, suspect] : suspects_) {
      if (!is_uninitialised(suspect) || suspect.values == Values::different)
        hazards.push_back(suspect.hazard);
    }
    return hazards;
  }

 private:
  bool has(auto test) const {
    return std::ranges::any_of(suspects_, [&](const auto& entry) { return test(entry.second); });
  }

  void find_suspects() {
    Budget budget{limit_};
    Pass pass(subject_, Data::ignored, budget);
    BlockOrder order(subject_, budget);
    const size_t min_blocks = subject_.survey.polls_global ? 3 : 2;
    const auto blocks = static_cast<double>(volume(subject_.grid.launch.grid));
    const auto wants_more = [&] {
      // Executing a block costs at least a unit of work for each step.
      const double whole =
          static_cast<double>(pass.steps()) / static_cast<double>(blocks_.size()) * blocks * 8;
      return blocks_.size() < min_blocks || budget.spent < kFreeWork ||
             static_cast<double>(budget.spent) < kMaxShare * whole;
    };
    for (State state = State::finished; state <= State::waiting; state = pass.run()) {
      const bool is_waiting = state == State::waiting;
      const std::optional<uint64_t> block =
          is_waiting || blocks_.empty() || wants_more() ? order.next() : std::nullopt;
      if (!block && !is_waiting) break;
      if (block) pass.start(blocks_.emplace_back(*block));
    }
    suspects_ = std::move(pass.finish().all());
    steps_to_last_suspect_ = pass.steps_to_last_suspect();
  }

  /// Runs the same blocks again, until each suspect has had the time to show more than once.
  SuspectMap suspects_with(const Program& program, Data data) const {
    const Grid grid = with_program(subject_.grid, program);
    Budget budget{limit_};
    Pass pass({grid, subject_.survey, subject_.weak_polls}, data, budget);
    auto block = blocks_.begin();
    for (State state = State::finished; state <= State::waiting;
         state = pass.run(2 * steps_to_last_suspect_)) {
      if (block == blocks_.end() && state == State::finished) break;
      if (block != blocks_.end()) pass.start(*block++);
    }
    return std::move(pass.finish().all());
  }

  static bool is_harmless(const Suspect& suspect) {
    if (suspect.values != Values::same) return false;
    if (suspect.is_between_stores() || suspect.source == Source::no_load) return true;
    // Data that steers cannot be made up, and may be all alike.
    return suspect.source == Source::free_data && suspect.sightings >= kMinSilentStores;
  }

  /// Two stores race only if they are seen to differ. Any other conflict stands unless it is seen to change
  /// nothing.
  void compare_values() {
    const bool is_global =
        has([](const Suspect& one) { return is_race(one) && one.hazard.kind != Hazard::Kind::shared_race; });
    const Program* program = with_values_(is_global ? origin::kAnywhere : origin::kShared);
    if (program != nullptr) {
      for (auto& [key, suspect] : suspects_with(*program, Data::made_up)) {
        if (is_race(suspect)) suspects_[key] = std::move(suspect);
      }
    }
    const auto stores_differ = [](const Suspect& one) {
      return one.is_between_stores() && one.values == Values::different;
    };
    if (program != nullptr && has(stores_differ)) {
      // The real data may make them equal.
      for (const auto& [key, suspect] : suspects_with(*program, Data::given)) {
        if (suspect.is_between_stores() && suspect.values == Values::same) suspects_.erase(key);
      }
    }
    std::erase_if(suspects_, [&](const auto& entry) {
      const Suspect& one = entry.second;
      return is_race(one) && (is_harmless(one) || (one.is_between_stores() && !stores_differ(one)));
    });
  }

  /// What a block writes and prints with garbage in these bytes; nothing if it does not get to its end.
  std::optional<uint64_t> output_of(const Grid& grid, uint64_t block, const ByteSet* garbage) const {
    Budget budget{limit_};
    Pass pass({grid, subject_.survey, subject_.weak_polls}, Data::made_up, budget);
    pass.skip_shared_checks();
    Block& started = pass.start(block);
    if (garbage != nullptr) fill_with_garbage(started.shared, *garbage);
    const State state = pass.run();
    if (state == State::faulted && garbage != nullptr) return ~pass.output_digest();
    return state == State::finished ? std::optional(pass.output_digest()) : std::nullopt;
  }

  /// Correct kernels often read past their data and discard the values. Such a read matters only if garbage
  /// there changes the output.
  void try_garbage() {
    const Program* program = with_values_(origin::kAnywhere);
    if (program == nullptr) return;
    const Grid grid = with_program(subject_.grid, *program);
    std::map<uint64_t, std::vector<Suspect*>> by_block;
    for (auto& [key, suspect] : suspects_) {
      if (is_uninitialised(suspect))
        by_block[suspect.hazard.parties[0].thread / volume(grid.launch.block)].push_back(&suspect);
    }
    size_t tries = 0;
    for (const auto& [block, readers] : by_block) {
      const std::optional<uint64_t> clean =
          ++tries <= kMaxUninitialisedReads ? output_of(grid, block, nullptr) : std::nullopt;
      const auto matters = [&, index = block](const ByteSet& bytes) {
        return output_of(grid, index, &bytes).value_or(*clean) != *clean;
      };
      if (!clean || !matters(ByteSet(readers[0]->unwritten.size(), ~uint64_t{0}))) continue;
      for (Suspect* reader : readers) {
        if (readers.size() == 1 || (++tries <= 2 * kMaxUninitialisedReads && matters(reader->unwritten)))
          reader->values = Values::different;
      }
    }
  }

  const Subject& subject_;
  const WithValues& with_values_;
  uint64_t limit_;
  std::vector<uint64_t> blocks_;  ///< In the order in which they were started.
  SuspectMap suspects_;
  uint64_t steps_to_last_suspect_ = 0;
};

}  // namespace

std::vector<Hazard> check(const Grid& grid, const ptx::Module& module, const WithValues& with_values) {
  const Survey survey(module, grid.program);
  const WeakPolls weak_polls = find_weak_polls(grid.program, survey);
  if (!survey.uses_shared && !survey.has_several_barriers && !survey.may_lock && weak_polls.empty())
    return {};
  const Subject subject{grid, survey, weak_polls};
  return Check(subject, with_values).run();
}

}  // namespace warpglass::sim::hazards

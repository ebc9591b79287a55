#include "core/predict/whatif/ledger.h"

#include <algorithm>

namespace warpglass::whatif {
namespace {

/// How many active lanes from `first` on have evenly spaced addresses, and that spacing.
std::pair<uint32_t, int64_t> even_lanes_from(const events::Shape& shape, uint32_t first) {
  const auto active = static_cast<uint32_t>(std::countr_one(shape.mask >> first));
  if (active == 1) return {1, 0};
  const auto gap_before = [&](uint32_t lane) { return shape.offsets[lane] - shape.offsets[lane - 1]; };
  const int64_t stride = gap_before(first + 1);
  uint32_t count = 2;
  while (count < active && gap_before(first + count) == stride) ++count;
  // Any two scattered lanes are evenly spaced, but their run would span much that it does not touch.
  return {count == 2 && stride != shape.width ? 1 : count, stride};
}

}  // namespace

Ledger::Ledger(const Fused& fused, const sim::Program& program, uint32_t temporary, std::stop_token stop,
               size_t max_runs)
    : fused_(fused), program_(program), temporary_(temporary), stop_(std::move(stop)), max_runs_(max_runs) {
  for (const events::MemoryInstruction& instruction : program.memory_instructions) {
    const sim::BufferSet reached = program.instruction_uses[bodies_.size()].reaches;
    const bool is_in_callee = instruction.function != fused.launch.kernel.function;
    const auto body = std::ranges::upper_bound(fused.starts, instruction.index) - fused.starts.begin() - 1;
    bodies_.push_back(is_in_callee ? Run::kAnyBody : body);
    if ((reached & fused.contested & sim::origin::kBuffers) != 0)
      word_bits_ = std::min(word_bits_, std::countr_zero(instruction.element_bytes));
    needs_order_ |= (reached & sim::origin::of_buffer(temporary)) != 0 && bodies_.back() != 0 &&
                    instruction.operation != events::Operation::load;
  }
}

bool Ledger::is_contested(const events::Request& request) const {
  return request.space == events::Space::global &&
         (sim::origin::of_buffer(request.buffer) & fused_.contested) != 0;
}

bool Ledger::is_ordered(const events::Request& request) const {
  return needs_order_ && request.buffer == temporary_;
}

void Ledger::observe_sm(unsigned /*worker*/, const events::SmBatch& batch) {
  const std::scoped_lock lock(mutex_);
  uint64_t& requests = sm_requests_[batch.sm];
  for (const events::Request& request : batch.requests) {
    if (is_contested(request)) add_request(request, batch.blocks[request.slot], ++requests, runs_);
  }
  make_room();
}

void Ledger::observe(unsigned worker, const sim::BlockClass& blocks, const sim::RepeatedRequest& request) {
  if (!is_contested(request)) return;
  const std::scoped_lock lock(mutex_);
  const Dim3& grid = fused_.launch.grid;
  const std::array<uint64_t, sim::kDimensions> block_strides{uint64_t{grid[0]} * grid[1], grid[0], 1};
  events::for_each_bit(request.repeated, [&](uint32_t dimension) {
    const auto& [stride, count, steps] = request.repeats[dimension];
    repeats_.push_back({stride >> word_bits_,
                        static_cast<int64_t>(block_strides[dimension] * volume(fused_.launch.block)),
                        static_cast<int64_t>(is_ordered(request) ? steps : 0), static_cast<int64_t>(count)});
  });
  // A class that faults never ends, and may have given a load without the store before it.
  OpenClass& open = open_classes_[worker];
  if (std::exchange(open.first, blocks.first) != blocks.first) open.runs.clear();
  add_request(request, blocks.first, request.time, open.runs);
  repeats_.clear();
}

void Ledger::end_class(unsigned worker, const sim::BlockClass& blocks, std::span<const uint64_t> /*steps*/) {
  const std::scoped_lock lock(mutex_);
  OpenClass& open = open_classes_[worker];
  for (; open.first == blocks.first && !open.runs.empty(); open.runs.pop_front()) {
    runs_.push_back(open.runs.front());
    make_room();
  }
}

void Ledger::end_launch() {
  compact(runs_);
  if (const auto conflict = first_conflict(runs_, from_, to_, stop_)) {
    const uint64_t address = conflict->access.word << word_bits_;
    const auto buffer = static_cast<uint32_t>(address >> launch::kWindowBits);
    refusal_ = {*conflict, buffer, address - launch::window_start(buffer)};
  }
  from_ = std::exchange(to_, kNoEnd);
  runs_ = std::deque<Run>();
  compacted_ = 0;
  steps_.clear();
  open_classes_.clear();
  sm_requests_.clear();
}

void Ledger::add_request(const events::Request& request, uint64_t block, uint64_t time,
                         std::deque<Run>& runs) {
  const events::Shape& shape = *request.shape;
  const uint32_t word = 1U << word_bits_;
  const uint32_t unread = program_.memory_instructions[request.instruction].unread_bytes;
  const int64_t origin = static_cast<int64_t>(launch::window_start(request.buffer)) + request.origin;
  const uint64_t first_thread = block * volume(fused_.launch.block) + request.warp * kWarpSize;
  for (uint32_t from = 0, to = 0; from < shape.width; from = to += word) {
    while (to < shape.width && !events::is_unread(unread, to, word)) to += word;
    for (uint64_t left = to != from ? shape.mask : 0; left != 0;) {
      const uint32_t lane = std::countr_zero(left);
      const auto [count, stride] = even_lanes_from(shape, lane);
      left &= ~uint64_t{0} << (lane + count);
      add_run({.word = (origin + shape.offsets[lane] + from) >> word_bits_,
               .thread = static_cast<int64_t>(first_thread + lane),
               .time = static_cast<int64_t>(is_ordered(request) ? time : 0),
               .instruction = request.instruction,
               .body = bodies_[request.instruction],
               .operation = request.operation,
               .is_temporary = request.buffer == temporary_},
              {1, 0, 0, (to - from) >> word_bits_}, {stride >> word_bits_, 1, 0, count}, runs);
    }
  }
}

/// Repeats one access, with the shortest stride innermost.
void Ledger::add_run(Run run, Repeat vector, Repeat lanes, std::deque<Run>& runs) {
  nesting_ = repeats_;
  nesting_.insert(nesting_.end(), {vector, lanes});
  std::ranges::sort(nesting_, {}, [](const Repeat& repeat) { return std::abs(repeat.words); });
  for (auto [words, threads, time, count] : nesting_) {
    // At one word, only a thread's first access matters, and only two threads.
    if (words == 0) count = std::min<int64_t>(count, threads == 0 ? 1 : 2);
    if (count == 1) continue;
    const int64_t sign = words < 0 ? -1 : 1;
    const int64_t lowest = words < 0 ? count - 1 : 0;
    const Run::Step step{sign * words, sign * threads,       sign * time,
                         run.count,    run.end() - run.word, run.step};
    run.step = &*steps_.insert(step).first;
    run.count = count;
    run.word += lowest * words;
    run.thread += lowest * threads;
    run.time += lowest * time;
  }
  if (run.word < to_ && run.end() > from_) runs.push_back(run);
}

void Ledger::make_room() {
  constexpr size_t kMinUncompacted = 1 << 14;
  if (runs_.size() < 2 * compacted_ + std::min(kMinUncompacted, max_runs_)) return;
  compact(runs_);
  if (runs_.size() > max_runs_) {
    const auto beyond = runs_.begin() + static_cast<ptrdiff_t>(max_runs_);
    std::ranges::nth_element(runs_, beyond, {}, &Run::word);
    if (beyond->word > from_) to_ = std::min(to_, beyond->word);
    std::erase_if(runs_, [&](const Run& run) { return run.word >= to_; });
  }
  compacted_ = runs_.size();
}

}  // namespace warpglass::whatif

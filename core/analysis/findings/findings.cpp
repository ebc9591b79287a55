#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <numeric>

#include "core/analysis/findings/remedies.h"
#include "core/analysis/traffic.h"
#include "core/report/readable.h"

// Waste is in bytes of needless traffic, so that different kinds can be ranked together: 32 for a sector,
// 128 for a wavefront, and 32 for a warp's worth of idle lanes, since an SM issues four instructions in
// the time that it moves a line. docs/findings.md gives each rule.
namespace warpglass::analysis {
namespace {

using events::kSectorBytes;
using events::Operation;
using events::Space;

constexpr size_t kMaxFindings = 50;

/// Shares of the kernel's traffic, or of its instructions, below which a rule stays silent.
constexpr double kMinShare = 0.02;
constexpr double kMinCacheShare = 0.10;
constexpr double kMinAtomicShare = 0.10;
constexpr double kMinIdleShare = 0.25;

/// Multiples of the ideal, below which an access counts as good enough.
constexpr double kUncoalesced = 1.5;
constexpr double kMisaligned = 1.1;
constexpr double kConflicted = 1.25;
constexpr double kSharedInBlock = 0.75;     ///< Of the sectors loaded.
constexpr uint64_t kContendedUpdates = 64;  ///< Of one address.

double ratio(uint64_t part, uint64_t whole) {
  return whole == 0 ? 0 : static_cast<double>(part) / static_cast<double>(whole);
}

/// The requests of one line to one memory, of one kind.
struct Stream {
  uint32_t location = 0;
  CellKey key;
  Operation operation = Operation::load;
  RequestSums sums;
};

/// "neighbouring lanes are 128 bytes apart", where the example shows one step.
std::string lane_step(const RequestSums::Worst& worst) {
  std::map<int64_t, uint32_t> steps;
  for (uint32_t lane = 1; lane < events::kLanes; ++lane) {
    if (worst.offsets[lane] >= 0 && worst.offsets[lane - 1] >= 0)
      ++steps[worst.offsets[lane] - worst.offsets[lane - 1]];
  }
  const auto commonest = std::ranges::max_element(steps, {}, [](const auto& step) { return step.second; });
  if (commonest == steps.end() || commonest->second < events::kLanes / 4) return "the lanes are scattered";
  if (std::abs(commonest->first) <= worst.width) return "the lanes fall in several separate runs";
  return fmt::format("neighbouring lanes are {} bytes apart", std::abs(commonest->first));
}

const char* verb_of(Operation operation) {
  return operation == Operation::load    ? "Loads from"
         : operation == Operation::store ? "Stores to"
                                         : "Atomics on";
}

class Finder {
 public:
  Finder(const Totals& totals, const report::Kernel& kernel)
      : totals_(totals), kernel_(kernel), hot_addresses_(kernel.hot_addresses) {
    for (const auto& [key, sums] : totals.requests) {
      const events::MemoryInstruction& instruction = totals.launch.memory_instructions[key.owner];
      const Operation operation =
          instruction.operation == Operation::reduction ? Operation::atomic : instruction.operation;
      traffic_ += bytes_of(key.space, sums.actual);
      const std::string memory = totals.memory_name(key, &sums);
      // A fragment's lanes are laid out by the hardware, not by the user.
      const bool is_fragment = instruction.form == events::Form::matrix && key.space == Space::global;
      const bool is_locking = operation == Operation::atomic &&
                              std::ranges::count(kernel.lock_tables, memory, &report::LockTable::buffer) != 0;
      if (instruction.form == events::Form::mbarrier || is_fragment || is_locking) continue;
      Stream& stream = streams_[{instruction.location, memory, operation}];
      stream.location = instruction.location;
      stream.key = key;
      stream.operation = operation;
      stream.sums += sums;
      if (key.space == Space::global && sums.actual == sums.ideal)
        aligned_[{key.buffer, operation}] += sums.requests;
    }
  }

  std::vector<report::Finding> run() {
    for (const auto& [identity, stream] : streams_) {
      const std::string& memory = std::get<std::string>(identity);
      if (stream.operation == Operation::atomic) check_contention(stream, memory);
      if (stream.key.space == Space::global) check_coalescing(stream, memory);
      if (stream.key.space == Space::shared && stream.operation != Operation::atomic)
        check_banks(stream, memory);
    }
    check_cache("L1", totals_.l1, totals_.launch.l1);
    check_cache("L2", totals_.l2, totals_.launch.l2);
    for (const auto& [key, sums] : totals_.l1) check_block_reuse(key, sums);
    check_divergence();
    return ranked();
  }

 private:
  void add(const char* rule, uint32_t location, uint64_t waste, std::string message, std::string advice) {
    const events::SourceLocation& where = totals_.launch.locations[location];
    found_.push_back({rule, where.file, where.line, std::move(message), std::move(advice), waste});
  }

  /// Gives the latest finding the what-if for its memory, if there is one.
  void offer_remedy(const Stream& stream, const std::string& memory) {
    const auto [entry, is_new] = remedies_.try_emplace({stream.key.space, memory});
    std::optional<Remedy>& remedy = entry->second;
    if (is_new) {
      remedy = stream.key.space == Space::shared ? padding_for(totals_, kernel_, memory)
                                                 : columns_for(totals_, kernel_, stream.key.buffer);
    }
    if (!remedy) return;
    found_.back().what_if = remedy->what_if;
    found_.back().gain = remedy->gain;
    found_.back().advice.append(" ").append(remedy->advice);
  }

  /// One finding for each rule and line, with the evidence of each memory that the line reaches.
  std::vector<report::Finding> ranked() {
    std::ranges::stable_sort(found_, std::greater{}, &report::Finding::wasted_bytes);
    std::vector<report::Finding> merged;
    std::map<std::tuple<std::string, std::string, uint32_t>, std::pair<size_t, int>> seen;
    for (const report::Finding& finding : found_) {
      auto& [index, count] =
          seen.try_emplace({finding.rule, finding.file, finding.line}, merged.size(), 0).first->second;
      if (count++ == 0) {
        merged.push_back(finding);
        continue;
      }
      merged[index].wasted_bytes += finding.wasted_bytes;
      if (count <= 3) merged[index].message.append(" ").append(finding.message);
    }
    std::ranges::stable_sort(merged, std::greater{}, &report::Finding::wasted_bytes);
    merged.resize(std::min(merged.size(), kMaxFindings));
    return merged;
  }

  void check_coalescing(const Stream& stream, const std::string& buffer) {
    const RequestSums& sums = stream.sums;
    const uint64_t requests = sums.requests_reaching(stream.key.space);
    const uint64_t scattered = sums.actual - sums.ideal - sums.excess_by_alignment;
    const std::string evidence =
        fmt::format("{} '{}' take {:.3g} sectors a request where {:.3g} would do", verb_of(stream.operation),
                    buffer, ratio(sums.actual, requests), ratio(sums.ideal, requests));
    if (ratio(sums.ideal + scattered, sums.ideal) >= kUncoalesced &&
        ratio(scattered * kSectorBytes, traffic_) >= kMinShare) {
      const bool is_indirect = totals_.launch.locations[stream.location].data_dependent;
      add("uncoalesced", stream.location, scattered * kSectorBytes,
          fmt::format("{}: {}, and {:.0f}% of the bytes moved are used.", evidence, lane_step(sums.worst),
                      100 * ratio(sums.used_bytes, sums.actual * kSectorBytes)),
          is_indirect ? "Sort or group the indices so that neighbouring lanes reach neighbouring elements, "
                        "or give each row or list to a whole warp."
                      : "Let threadIdx.x run along the contiguous dimension, keep one array for each field, "
                        "or pass the data through a shared-memory tile.");
      offer_remedy(stream, buffer);
    }
    // A stencil's shifted reads cannot all be aligned, so a buffer that also has aligned ones is let be.
    const uint64_t shifted = sums.excess_by_alignment;
    if (ratio(sums.ideal + shifted, sums.ideal) >= kMisaligned &&
        ratio(shifted * kSectorBytes, traffic_) >= kMinShare &&
        ratio(aligned_[{stream.key.buffer, stream.operation}], sums.requests) < 0.02) {
      add("misaligned", stream.location, shifted * kSectorBytes,
          evidence + ": the lanes are contiguous, but start inside a 32-byte sector.",
          "Start the data, and each row, on a multiple of 32 bytes: pad the rows or use cudaMallocPitch.");
    }
  }

  void check_banks(const Stream& stream, const std::string& array) {
    const RequestSums& sums = stream.sums;
    const uint64_t waste = bytes_of(Space::shared, sums.actual - sums.ideal);
    if (ratio(sums.actual, sums.ideal) < kConflicted || ratio(waste, traffic_) < kMinShare) return;
    add("bank_conflict", stream.location, waste,
        fmt::format("{} '{}' take {:.3g} wavefronts a request where {:.3g} would do: {}.",
                    verb_of(stream.operation), array, ratio(sums.actual, sums.requests),
                    ratio(sums.ideal, sums.requests), lane_step(sums.worst)),
        "Pad the array's rows, or swizzle the column index, so that a warp's lanes reach different banks.");
    offer_remedy(stream, array);
  }

  void check_contention(const Stream& stream, const std::string& memory) {
    const RequestSums& sums = stream.sums;
    if (stream.key.space == Space::shared) {
      const uint64_t waste = bytes_of(Space::shared, sums.actual - sums.ideal);
      const double lanes_per_address = ratio(sums.lanes * std::max(sums.worst.width, 4U), sums.used_bytes);
      if (lanes_per_address < 2) return check_banks(stream, memory);
      if (ratio(waste, traffic_) < kMinAtomicShare) return;
      add("contended_atomic", stream.location, waste,
          fmt::format("Atomics on '{}' put {:.3g} lanes of a warp on each address, and they take turns.",
                      memory, lanes_per_address),
          "Combine the lanes' values with shuffles first, or keep several copies of the counters.");
      return;
    }
    const events::SourceLocation& location = totals_.launch.locations[stream.location];
    const auto hottest = std::ranges::find_if(hot_addresses_, [&](const report::HotAddress& hot) {
      return hot.buffer == memory && hot.line == location.line;
    });
    if (hottest == hot_addresses_.end() || hottest->updates < kContendedUpdates) return;
    // One update for each warp, or one of each word for each block, is what the advice would lead to.
    const bool is_aggregated = sums.lanes == sums.requests ||
                               (!location.data_dependent && hottest->updates <= volume(totals_.launch.grid));
    const uint64_t waste = sums.lanes * kSectorBytes;
    if (is_aggregated || ratio(waste, traffic_) < kMinAtomicShare) return;
    add("contended_atomic", stream.location, waste,
        fmt::format(
            "Of {} atomic updates of '{}', {} land on byte {}, and those on one address take turns in L2.",
            report::with_commas(sums.lanes), memory, report::with_commas(hottest->updates), hottest->offset),
        "Accumulate in each warp or in shared memory first, and update global memory once for each block.");
  }

  void check_cache(std::string_view name, const Cells<CacheSums>& level, const events::Cache& cache) {
    uint64_t sectors = 0;
    for (const auto& [key, sums] : level) sectors += std::reduce(sums.sectors.begin(), sums.sectors.end());
    const bool is_l1 = &level == &totals_.l1;
    for (const auto& [key, sums] : level) {
      const std::string memory = totals_.memory_name(key);
      if (ratio(sums.conflict_sectors, sectors) >= kMinCacheShare) {
        add("set_conflict", key.owner, sums.conflict_sectors * kSectorBytes,
            fmt::format("{:.0f}% of {}'s sectors miss on '{}' although the cache has room: too many lines "
                        "share a set, under the model's set mapping.",
                        100 * ratio(sums.conflict_sectors, sectors), name, memory),
            "Pad the rows so that their stride is not a large power of two, or shift the buffers against "
            "each other.");
      }
      // Which blocks share an SM is chance, so in L1 only a block's own working set counts.
      const uint64_t nearly_kept = sums.nearly_kept_sectors + (is_l1 ? 0 : sums.others_nearly_kept_sectors);
      if (ratio(nearly_kept, sectors) >= kMinCacheShare) {
        add("working_set", key.owner, nearly_kept * kSectorBytes,
            fmt::format(
                "{:.0f}% of {}'s sectors are reloads of '{}' that would hit in a cache of twice its {}.",
                100 * ratio(nearly_kept, sectors), name, memory,
                report::readable_bytes(static_cast<double>(cache.lines() * events::kLineBytes))),
            is_l1 ? "Work in smaller tiles, run fewer blocks on an SM, or use less shared memory, which L1 "
                    "gives up."
                  : "Work in tiles that fit in L2, or order the blocks so that those that share data run "
                    "together.");
      }
    }
  }

  void check_block_reuse(const CellKey& key, const CacheSums& sums) {
    const double share = ratio(sums.block_shared_sectors, sums.sectors_of(Operation::load));
    const uint64_t waste = sums.block_shared_sectors * kSectorBytes;
    if (key.space != Space::global || share < kSharedInBlock || ratio(waste, traffic_) < kMinCacheShare)
      return;
    add("shared_memory_reuse", key.owner, waste,
        fmt::format("{:.0f}% of the sectors loaded from '{}' had just been touched by another warp of the "
                    "same block.",
                    100 * share, totals_.memory_name(key)),
        "Load each tile once into shared memory, and let the block's warps read it there.");
  }

  void check_divergence() {
    uint64_t lane_slots = 0;
    events::Issued all;
    for (const events::Issued& issued : totals_.issued) {
      lane_slots += issued.thread_instructions + issued.idle_lanes;
      all.thread_instructions += issued.thread_instructions;
      all.warp_instructions += issued.warp_instructions;
    }
    for (uint32_t location = 0; location < totals_.issued.size(); ++location) {
      const events::Issued& issued = totals_.issued[location];
      if (ratio(issued.idle_lanes, lane_slots) < kMinIdleShare) continue;
      add("divergence", location, issued.idle_lanes / events::kLanes * kSectorBytes,
          fmt::format("Lanes part here in {:.0f}% of the branches taken, and sit out {:.0f}% of the kernel's "
                      "lane slots.",
                      100 * ratio(issued.divergent_branches, issued.branches),
                      100 * ratio(issued.idle_lanes, lane_slots)),
          "Group the work so that a warp's lanes take the same path and the same number of turns.");
      const double lanes =
          ratio(all.thread_instructions, all.warp_instructions - issued.idle_lanes / events::kLanes);
      found_.back().gain = {report::counter::kActiveLanes,
                            ratio(all.thread_instructions, all.warp_instructions),
                            std::min<double>(lanes, events::kLanes)};
    }
  }

  const Totals& totals_;
  const report::Kernel& kernel_;
  std::span<const report::HotAddress> hot_addresses_;
  uint64_t traffic_ = 0;
  std::map<std::tuple<uint32_t, std::string, Operation>, Stream> streams_;
  std::map<std::pair<uint32_t, Operation>, uint64_t> aligned_;  ///< Requests of sites that are always ideal.
  std::map<std::pair<Space, std::string>, std::optional<Remedy>> remedies_;
  std::vector<report::Finding> found_;
};

}  // namespace

std::vector<report::Finding> find_waste(const Totals& totals, const report::Kernel& kernel) {
  return Finder(totals, kernel).run();
}

}  // namespace warpglass::analysis

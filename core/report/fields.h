#pragma once

#include <concepts>
#include <type_traits>

#include "core/report/field.h"
#include "core/report/report.h"

// The members of each struct of a report, in the order of its JSON. Writing and reading both follow these
// lists: `visit` is given each member's name and a pointer to it.
namespace warpglass::report {

template <typename Part>
void for_each_field(std::type_identity<PerLevel<Part>>, const auto& visit) {
  using Self = PerLevel<Part>;
  WARPGLASS_FIELD(l1);
  WARPGLASS_FIELD(l2);
}

template <std::same_as<Bin> Self>
void for_each_field(std::type_identity<Self>, const auto& visit) {
  WARPGLASS_FIELD(from);
  WARPGLASS_FIELD(to);
  WARPGLASS_FIELD(count);
}

template <std::same_as<Histogram> Self>
void for_each_field(std::type_identity<Self>, const auto& visit) {
  WARPGLASS_FIELD(cold);
  WARPGLASS_FIELD(bins);
}

template <std::same_as<NamedHistogram> Self>
void for_each_field(std::type_identity<Self>, const auto& visit) {
  WARPGLASS_FIELD(name);
  WARPGLASS_FIELD(histogram);
}

template <std::same_as<MissCauses> Self>
void for_each_field(std::type_identity<Self>, const auto& visit) {
  WARPGLASS_FIELD(compulsory);
  WARPGLASS_FIELD(capacity);
  WARPGLASS_FIELD(conflict);
  WARPGLASS_FIELD(sector);
  WARPGLASS_FIELD(bypass);
}

template <std::same_as<Heatmap> Self>
void for_each_field(std::type_identity<Self>, const auto& visit) {
  WARPGLASS_FIELD(column_width);
  WARPGLASS_FIELD(accesses);
  WARPGLASS_FIELD(misses);
}

template <std::same_as<SetUser> Self>
void for_each_field(std::type_identity<Self>, const auto& visit) {
  WARPGLASS_FIELD(name);
  WARPGLASS_FIELD(accesses);
}

template <std::same_as<SetGroup> Self>
void for_each_field(std::type_identity<Self>, const auto& visit) {
  WARPGLASS_FIELD(lines);
  WARPGLASS_FIELD(buffers);
}

template <std::same_as<Sets> Self>
void for_each_field(std::type_identity<Self>, const auto& visit) {
  WARPGLASS_FIELD(ways);
  WARPGLASS_FIELD(index);
  WARPGLASS_FIELD(accesses);
  WARPGLASS_FIELD(misses);
  WARPGLASS_FIELD(sets_per_group);
  WARPGLASS_FIELD(groups);
  WARPGLASS_FIELD(by_time);
  WARPGLASS_FIELD(by_sm);
}

template <std::same_as<SharingClasses> Self>
void for_each_field(std::type_identity<Self>, const auto& visit) {
  WARPGLASS_FIELD(first_touch);
  WARPGLASS_FIELD(same_warp);
  WARPGLASS_FIELD(same_block);
  WARPGLASS_FIELD(other_block);
  WARPGLASS_FIELD(earlier_kernel);
}

template <std::same_as<LaunchSectors> Self>
void for_each_field(std::type_identity<Self>, const auto& visit) {
  WARPGLASS_FIELD(launch);
  WARPGLASS_FIELD(sectors);
}

template <std::same_as<Sharing> Self>
void for_each_field(std::type_identity<Self>, const auto& visit) {
  for_each_field(std::type_identity<SharingClasses>{}, visit);
  WARPGLASS_FIELD(blocks);
  WARPGLASS_FIELD(block_pairs);
  WARPGLASS_FIELD(warp_block);
  WARPGLASS_FIELD(warps);
  WARPGLASS_FIELD(warp_pairs);
  WARPGLASS_FIELD(pairs_cut);
  WARPGLASS_FIELD(launches);
}

template <std::same_as<Coalescing> Self>
void for_each_field(std::type_identity<Self>, const auto& visit) {
  WARPGLASS_FIELD(degree_pct);
  WARPGLASS_FIELD(strip);
  WARPGLASS_FIELD(used_bytes_pct);
}

template <std::same_as<WarpExample> Self>
void for_each_field(std::type_identity<Self>, const auto& visit) {
  WARPGLASS_FIELD(block);
  WARPGLASS_FIELD(warp);
  WARPGLASS_FIELD(offsets);
}

template <std::same_as<Access> Self>
void for_each_field(std::type_identity<Self>, const auto& visit) {
  WARPGLASS_FIELD(ptx_line);
  WARPGLASS_FIELD(space);
  WARPGLASS_FIELD(operation);
  WARPGLASS_FIELD(buffer);
  WARPGLASS_FIELD(width);
  WARPGLASS_FIELD(requests);
  WARPGLASS_FIELD(actual);
  WARPGLASS_FIELD(ideal);
  WARPGLASS_FIELD(expression);
  WARPGLASS_FIELD(pattern);
  WARPGLASS_FIELD(lane_stride);
  WARPGLASS_FIELD(iteration_stride);
  WARPGLASS_FIELD(block_stride);
  WARPGLASS_FIELD(example);
}

template <std::same_as<Traffic> Self>
void for_each_field(std::type_identity<Self>, const auto& visit) {
  WARPGLASS_FIELD(counters);
  WARPGLASS_FIELD(reuse);
  WARPGLASS_FIELD(misses);
  WARPGLASS_FIELD(coalescing);
}

template <std::same_as<Line> Self>
void for_each_field(std::type_identity<Self>, const auto& visit) {
  WARPGLASS_FIELD(file);
  WARPGLASS_FIELD(line);
  WARPGLASS_FIELD(text);
  WARPGLASS_FIELD(data_dependent);
  for_each_field(std::type_identity<Traffic>{}, visit);
  WARPGLASS_FIELD(sharing);
  WARPGLASS_FIELD(accesses);
  WARPGLASS_FIELD(accesses_cut);
}

template <std::same_as<Buffer> Self>
void for_each_field(std::type_identity<Self>, const auto& visit) {
  WARPGLASS_FIELD(name);
  WARPGLASS_FIELD(bytes);
  WARPGLASS_FIELD(is_auto);
  WARPGLASS_FIELD(footprint_bytes);
  for_each_field(std::type_identity<Traffic>{}, visit);
  WARPGLASS_FIELD(sharing);
}

template <std::same_as<Finding> Self>
void for_each_field(std::type_identity<Self>, const auto& visit) {
  WARPGLASS_FIELD(rule);
  WARPGLASS_FIELD(file);
  WARPGLASS_FIELD(line);
  WARPGLASS_FIELD(message);
  WARPGLASS_FIELD(advice);
  WARPGLASS_FIELD(wasted_bytes);
  WARPGLASS_FIELD(what_if);
  WARPGLASS_FIELD(gain);
}

template <std::same_as<Fault> Self>
void for_each_field(std::type_identity<Self>, const auto& visit) {
  WARPGLASS_FIELD(message);
  WARPGLASS_FIELD(file);
  WARPGLASS_FIELD(line);
  WARPGLASS_FIELD(buffer);
  WARPGLASS_FIELD(block);
  WARPGLASS_FIELD(thread);
}

template <std::same_as<LockSpan> Self>
void for_each_field(std::type_identity<Self>, const auto& visit) {
  WARPGLASS_FIELD(thread);
  WARPGLASS_FIELD(requested);
  WARPGLASS_FIELD(acquired);
  WARPGLASS_FIELD(released);
  WARPGLASS_FIELD(failed_attempts);
  WARPGLASS_FIELD(line);
  WARPGLASS_FIELD(stolen);
}

template <std::same_as<LockWaiter> Self>
void for_each_field(std::type_identity<Self>, const auto& visit) {
  WARPGLASS_FIELD(thread);
  WARPGLASS_FIELD(requested);
  WARPGLASS_FIELD(failed_attempts);
}

template <std::same_as<Contenders> Self>
void for_each_field(std::type_identity<Self>, const auto& visit) {
  WARPGLASS_FIELD(same_warp);
  WARPGLASS_FIELD(same_block);
  WARPGLASS_FIELD(other_block);
}

template <std::same_as<Lock> Self>
void for_each_field(std::type_identity<Self>, const auto& visit) {
  WARPGLASS_FIELD(buffer);
  WARPGLASS_FIELD(offset);
  WARPGLASS_FIELD(block);
  WARPGLASS_FIELD(kind);
  WARPGLASS_FIELD(owner);
  WARPGLASS_FIELD(file);
  WARPGLASS_FIELD(line);
  WARPGLASS_FIELD(acquisitions);
  WARPGLASS_FIELD(failed_attempts);
  WARPGLASS_FIELD(steals);
  WARPGLASS_FIELD(wait_cycles);
  WARPGLASS_FIELD(longest_wait);
  WARPGLASS_FIELD(hold_cycles);
  WARPGLASS_FIELD(longest_hold);
  WARPGLASS_FIELD(mean_queue);
  WARPGLASS_FIELD(longest_queue);
  WARPGLASS_FIELD(contenders);
  WARPGLASS_FIELD(spans);
  WARPGLASS_FIELD(spans_cut);
  WARPGLASS_FIELD(waiters);
  WARPGLASS_FIELD(waiters_cut);
}

template <std::same_as<LockTable> Self>
void for_each_field(std::type_identity<Self>, const auto& visit) {
  WARPGLASS_FIELD(buffer);
  WARPGLASS_FIELD(bytes);
  WARPGLASS_FIELD(locks);
  WARPGLASS_FIELD(acquisitions);
  WARPGLASS_FIELD(failed_attempts);
  WARPGLASS_FIELD(steals);
  WARPGLASS_FIELD(true_conflicts);
  WARPGLASS_FIELD(false_conflicts);
}

template <std::same_as<HotAddress> Self>
void for_each_field(std::type_identity<Self>, const auto& visit) {
  WARPGLASS_FIELD(buffer);
  WARPGLASS_FIELD(offset);
  WARPGLASS_FIELD(updates);
  WARPGLASS_FIELD(file);
  WARPGLASS_FIELD(line);
}

template <std::same_as<Wait> Self>
void for_each_field(std::type_identity<Self>, const auto& visit) {
  WARPGLASS_FIELD(thread);
  WARPGLASS_FIELD(others);
  WARPGLASS_FIELD(state);
  WARPGLASS_FIELD(file);
  WARPGLASS_FIELD(line);
  WARPGLASS_FIELD(waits_for);
  WARPGLASS_FIELD(holder);
}

template <std::same_as<Hang> Self>
void for_each_field(std::type_identity<Self>, const auto& visit) {
  WARPGLASS_FIELD(cause);
  WARPGLASS_FIELD(message);
  WARPGLASS_FIELD(advice);
  WARPGLASS_FIELD(lines);
  WARPGLASS_FIELD(seed);
  WARPGLASS_FIELD(waits);
}

template <std::same_as<Occupancy> Self>
void for_each_field(std::type_identity<Self>, const auto& visit) {
  WARPGLASS_FIELD(registers);
  WARPGLASS_FIELD(registers_origin);
  WARPGLASS_FIELD(shared_bytes);
  WARPGLASS_FIELD(blocks_per_sm);
  WARPGLASS_FIELD(warps_per_sm);
  WARPGLASS_FIELD(limited_by);
  WARPGLASS_FIELD(shared_carve_out);
}

template <std::same_as<Kernel> Self>
void for_each_field(std::type_identity<Self>, const auto& visit) {
  WARPGLASS_FIELD(name);
  WARPGLASS_FIELD(grid);
  WARPGLASS_FIELD(block);
  WARPGLASS_FIELD(status);
  WARPGLASS_FIELD(fault);
  WARPGLASS_FIELD(hang);
  WARPGLASS_FIELD(sampled_fraction);
  WARPGLASS_FIELD(sampling);
  WARPGLASS_FIELD(measurement);
  WARPGLASS_FIELD(what_ifs);
  WARPGLASS_FIELD(arguments);
  WARPGLASS_FIELD(launch_number);
  WARPGLASS_FIELD(data_dependent);
  WARPGLASS_FIELD(occupancy);
  WARPGLASS_FIELD(model_cycles);
  WARPGLASS_FIELD(footprint_bytes);
  WARPGLASS_FIELD(locks);
  WARPGLASS_FIELD(locks_cut);
  WARPGLASS_FIELD(lock_tables);
  WARPGLASS_FIELD(hot_addresses);
  WARPGLASS_FIELD(hot_addresses_cut);
  WARPGLASS_FIELD(findings);
  WARPGLASS_FIELD(warnings);
  WARPGLASS_FIELD(output);
  for_each_field(std::type_identity<Traffic>{}, visit);
  WARPGLASS_FIELD(sets);
  WARPGLASS_FIELD(reuse_by_sharing);
  WARPGLASS_FIELD(sharing);
  WARPGLASS_FIELD(lines);
  WARPGLASS_FIELD(lines_cut);
  WARPGLASS_FIELD(buffers);
  WARPGLASS_FIELD(buffers_cut);
  WARPGLASS_FIELD(instruction_costs);
  WARPGLASS_FIELD(instruction_costs_cut);
  WARPGLASS_FIELD(details_cut);
}

template <std::same_as<Device> Self>
void for_each_field(std::type_identity<Self>, const auto& visit) {
  WARPGLASS_FIELD(name);
  WARPGLASS_FIELD(title);
  WARPGLASS_FIELD(compute_capability);
  WARPGLASS_FIELD(sm_count);
  WARPGLASS_FIELD(settings);
}

template <std::same_as<Report> Self>
void for_each_field(std::type_identity<Self>, const auto& visit) {
  WARPGLASS_FIELD(origin);
  WARPGLASS_FIELD(device);
  WARPGLASS_FIELD(seed);
  WARPGLASS_FIELD(notes);
  WARPGLASS_FIELD(kernels);
  WARPGLASS_FIELD(program);
  WARPGLASS_FIELD(summaries);
  WARPGLASS_FIELD(listing);
}

}  // namespace warpglass::report

#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "core/analysis/reuse/line_sample.h"
#include "core/analysis/reuse/recency.h"
#include "core/analysis/reuse/sector_set.h"
#include "core/analysis/reuse/touch.h"

namespace warpglass::analysis {

/// What the device's history knew of a few accesses, in arrays so that vector code can fill and read them. Of
/// the sectors it tells only those that are new to the launch.
struct DeviceTouches {
  static constexpr size_t kMax = 128;

  size_t count = 0;
  bool inherits = false;  ///< Any of them has `inherited` sectors.
  std::array<uint32_t, kMax> distances;
  std::array<uint32_t, kMax> touchers;
  std::array<uint32_t, kMax> first_touched;
  std::array<uint32_t, kMax> inherited;  ///< From an earlier launch.

  Toucher toucher(size_t i) const { return static_cast<Toucher>(touchers[i]); }

  Touch operator[](size_t i) const {
    Touch touch{distances[i], toucher(i)};
    touch.add_sectors(Toucher::nobody, first_touched[i]);
    touch.add_sectors(Toucher::earlier_kernel, inherited[i]);
    return touch;
  }
};

/// When, and by whom, each line was last touched in L2. It lasts from launch to launch, as L2 does.
class DeviceHistory {
 public:
  /// Throws InputError past 65,535 launches.
  void begin_launch();

  /// Touches the first few of the accesses, whose waits for the host's memory overlap. The result is valid
  /// until the next call.
  const DeviceTouches& touch_some(std::span<const events::L2Access> accesses);

  /// For a launch that was not observed: it touched these sectors, at unknown times.
  void assume_touched(std::shared_ptr<const SectorSet> footprint);
  /// One of those lines is now the latest.
  void assume_latest(events::LineId line);

  /// The history of the sample's lines, by their numbers in it.
  DeviceHistory sampled(LineSample sample) const;

  /// For each earlier launch, the global sectors that it was the last to touch before this one did.
  std::span<const uint64_t> sectors_inherited() const { return std::span(inherited_).subspan(1); }

 private:
  static constexpr uint32_t kPageLines = 256;
  static constexpr uint32_t kDirectoryPages = 4096;
  static constexpr uint32_t kDirectories = (uint64_t{1} << 32) / kPageLines / kDirectoryPages;

  static constexpr Recency::Stamp kNoStamp = Recency::kNoStamp;

  struct Entry {
    Recency::Stamp stamp = kNoStamp;
    uint32_t warp = 0;  ///< The low bits of its block's index, then its index in the block.
    std::array<uint16_t, kSectorsPerLine> launches{};  ///< Counted from 1.
  };

  struct Footprint {
    uint16_t launch = 0;
    std::shared_ptr<const SectorSet> sectors;
  };

  /// What the entries of a few accesses held, but for their stamps.
  struct Displaced {
    std::array<uint16_t, kSectorsPerLine * DeviceTouches::kMax> launches;
    std::array<uint32_t, DeviceTouches::kMax> warps;   ///< The bits that differ from the access's own.
    std::array<uint32_t, DeviceTouches::kMax> wanted;  ///< The access's sectors.
  };

  using Page = std::array<Entry, kPageLines>;
  using Directory = std::array<std::unique_ptr<Page>, kDirectoryPages>;

  Entry* find(events::LineId line) const {
    const auto& directory = directories_[line / kPageLines / kDirectoryPages];
    Page* page = directory ? (*directory)[line / kPageLines % kDirectoryPages].get() : nullptr;
    return page != nullptr ? &(*page)[line % kPageLines] : nullptr;
  }

  Entry& entry_of(events::LineId line) {
    Entry* entry = find(line);
    return entry != nullptr ? *entry : add_page(line);
  }

  [[gnu::noinline]] Entry& add_page(events::LineId line);
  [[gnu::noinline]] void renumber();
  void exchange_entries(std::span<const events::L2Access> accesses, Displaced& displaced);
  void find_touchers(const Displaced& displaced);
  void apply(const Footprint& footprint, events::LineId line, Entry& entry);

  std::vector<std::unique_ptr<Directory>> directories_{kDirectories};
  std::vector<std::pair<events::LineId, Page*>> used_pages_;  ///< With their first lines.
  std::vector<Footprint> footprints_;  ///< The oldest first. They fill in a page when it is made.
  uint32_t unstamped_distance_ = 0;    ///< Assumed for a line of theirs.
  Recency recency_;
  uint16_t launch_ = 0;
  std::vector<uint64_t> inherited_{0};
  DeviceTouches touches_;
  const events::L2Access* expected_ =
      nullptr;  ///< The first whose entry has been prefetched for the next call.
};

}  // namespace warpglass::analysis

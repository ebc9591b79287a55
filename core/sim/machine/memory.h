#pragma once

#include <algorithm>
#include <boost/unordered/unordered_flat_map.hpp>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <map>
#include <memory>
#include <span>
#include <vector>

#include "core/launch/workload.h"
#include "core/sim/events/expansion.h"
#include "core/sim/machine/definedness.h"
#include "core/sim/program.h"

namespace warpglass::sim {

/// Local memory lies above all buffers.
inline constexpr events::LineId kFirstLocalLine = events::LineId{1} << 31;

/// Where a warp's local memory starts. `warp` is its number among all that the device can hold.
inline events::LineId first_local_line(uint32_t warp, uint32_t stack_bytes) {
  return kFirstLocalLine + warp * (stack_bytes / events::kLocalWordBytes);
}

/// A buffer on the device. It has contents only once a kernel needs them.
class Region {
 public:
  Region(launch::Buffer buffer, uint32_t index, uint64_t limit, events::LineId first_line)
      : limit_(limit), first_line_(first_line), index_(index), buffer_(std::move(buffer)) {}

  const launch::Buffer& buffer() const { return buffer_; }
  uint32_t index() const { return index_; }
  uint64_t limit() const { return limit_; }
  events::LineId first_line() const { return first_line_; }
  bool has_contents() const { return has_contents_; }

  void materialise();
  /// Uses contents that the caller owns, in whole lines.
  void borrow(std::byte* contents);

  /// The bytes from `offset` to the end of its line.
  const std::byte* read(uint64_t offset) const {
    static constexpr std::array<std::byte, kLineBytes> kZeros{};
    return offset < stored_ ? bytes_ + offset : kZeros.data() + offset % kLineBytes;
  }

  /// Its first bytes, as far as they are in bounds and the host holds them.
  std::span<std::byte> stored() const { return {bytes_, std::min(stored_, limit_)}; }

  /// As `read`. No SM may be running, since an `auto` buffer grows.
  std::byte* write(uint64_t offset, uint64_t bytes);

  std::vector<std::byte> copy() const;

  bool may_be_undefined() const { return buffer_.has_default_fill || !undefined_.empty(); }
  UndefinedBytes undefined_in(uint64_t line) const {
    return line < undefined_.size() ? undefined_[line] : undefined_at_first(line);
  }
  /// No SM may be running.
  UndefinedBytes& change_undefined(uint64_t line);

 private:
  struct Free {
    void operator()(std::byte* bytes) const { std::free(bytes); }
  };

  void grow(uint64_t bytes);
  UndefinedBytes undefined_at_first(uint64_t line) const;

  uint64_t limit_;
  events::LineId first_line_;
  uint32_t index_;
  bool has_contents_ = false;
  uint64_t stored_ = 0;
  uint64_t written_end_ = 0;
  std::byte* bytes_ = nullptr;
  std::unique_ptr<std::byte, Free> owned_;
  std::vector<UndefinedBytes> undefined_;  ///< By line, up to the last that was written.
  launch::Buffer buffer_;
};

/// cudaMalloc's alignment: small buffers share a page, and large ones start their own.
uint64_t alignment_for(uint64_t bytes);

/// A first-fit allocator of offsets, for malloc in device code.
class Heap {
 public:
  static constexpr uint64_t kBytes = 8 << 20;  ///< CUDA's default.

  explicit Heap(uint64_t bytes = kBytes) : bytes_(bytes), free_{{0, bytes}} {}

  /// The size is rounded up to the alignment.
  std::optional<uint64_t> allocate(uint64_t bytes, uint64_t alignment = 16);
  bool release(uint64_t offset);

 private:
  uint64_t bytes_;
  std::map<uint64_t, uint64_t> free_;  ///< Offset to size.
  std::map<uint64_t, uint64_t> used_;
};

/// Global and constant memory, which last from launch to launch.
class Memory {
 public:
  explicit Memory(const launch::Workload& workload);

  /// The buffer that an address belongs to, though it may be out of its bounds.
  Region* region_at(uint64_t address) {
    const uint64_t index = (address >> launch::kWindowBits) - launch::kFirstBufferWindow;
    return index < regions_.size() ? &regions_[index] : nullptr;
  }

  std::span<Region> regions() { return regions_; }
  Heap& heap() { return heap_; }
  uint64_t heap_address() const { return launch::buffer_address(heap_buffer_); }

  void materialise(BufferSet points_to);
  /// See Gpu::location.
  void map_buffer(size_t index, launch::Buffer buffer, uint64_t start, std::byte* contents);

 private:
  std::vector<Region> regions_;
  size_t heap_buffer_;
  Heap heap_;
  BufferSet with_contents_ = 0;
};

/// One SM's stores of this epoch. The SM sees them at once, and the others when they are committed.
class StoreBuffer {
 public:
  const std::byte* read(const Region& region, uint64_t offset) {
    const Line* line = lines_.empty() ? nullptr : find(id_of(region, offset));
    return line != nullptr ? &line->bytes[offset % kLineBytes] : region.read(offset);
  }

  /// False only if no line from the first offset to the last has been written.
  bool may_hold(const Region& region, uint64_t first, uint64_t last) {
    return (regions_ >> region.index() % 64 & 1) != 0 &&
           may_hold_lines(id_of(region, first), id_of(region, last));
  }

  std::byte* write(Region& region, uint64_t offset, uint32_t width);
  bool is_empty() const { return lines_.empty(); }
  void commit();

 private:
  struct Line {
    Region* region;
    uint64_t offset;
    uint64_t end;  ///< Past the last byte written, in the line.
    std::array<std::byte, kLineBytes> bytes;
    std::array<std::byte, kLineBytes> written;  ///< 0xFF for each byte that was written.
  };

  static events::LineId id_of(const Region& region, uint64_t offset) {
    return region.first_line() + static_cast<events::LineId>(offset / kLineBytes);
  }
  Line* find(events::LineId id);
  bool may_hold_lines(events::LineId first, events::LineId last);

  uint64_t regions_ = 0;  ///< A bit for each that has been written, modulo 64.
  std::vector<Line> lines_;
  boost::unordered_flat_map<events::LineId, uint32_t> index_;
  events::LineId last_id_ = kFirstLocalLine;  ///< Neighbouring lanes mostly ask for the same line.
  Line* last_found_ = nullptr;
};

}  // namespace warpglass::sim

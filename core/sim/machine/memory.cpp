#include "core/sim/machine/memory.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "core/base/errors.h"

namespace warpglass::sim {
namespace {

constexpr uint64_t kLargePage = 2 << 20;

}  // namespace

uint64_t alignment_for(uint64_t bytes) { return bytes > kLargePage / 2 ? kLargePage : 512; }

// calloc leaves pages that are never touched unallocated.
void Region::grow(uint64_t bytes) {
  bytes = round_up(std::max<uint64_t>(bytes, 1), kLineBytes);
  std::unique_ptr<std::byte, Free> larger(static_cast<std::byte*>(std::calloc(bytes, 1)));
  if (!larger) {
    throw InputError(
        fmt::format("the contents of '{}' are needed, and this machine cannot spare {} MiB for them",
                    buffer_.name, bytes >> 20));
  }
  std::copy_n(bytes_, stored_, larger.get());
  owned_ = std::move(larger);
  bytes_ = owned_.get();
  stored_ = bytes;
}

void Region::materialise() {
  if (std::exchange(has_contents_, true) || !buffer_.fill) return;
  grow(limit_);
  buffer_.fill({bytes_, limit_});
}

void Region::borrow(std::byte* contents) {
  has_contents_ = true;
  bytes_ = contents;
  stored_ = round_up(limit_, kLineBytes);
}

std::byte* Region::write(uint64_t offset, uint64_t bytes) {
  written_end_ = std::max(written_end_, offset + bytes);
  if (offset >= stored_) grow(buffer_.bytes ? limit_ : std::min(limit_, std::max(offset + 1, 2 * stored_)));
  return bytes_ + offset;
}

UndefinedBytes Region::undefined_at_first(uint64_t line) const {
  UndefinedBytes found{.source = index_};
  const uint64_t given = std::max(buffer_.given_bytes, line * kLineBytes) - line * kLineBytes;
  if (buffer_.has_default_fill) found.bytes.set() <<= given;
  return found;
}

UndefinedBytes& Region::change_undefined(uint64_t line) {
  while (line >= undefined_.size()) undefined_.push_back(undefined_at_first(undefined_.size()));
  return undefined_[line];
}

std::vector<std::byte> Region::copy() const {
  const uint64_t bytes = buffer_.bytes.value_or(written_end_);
  std::vector<std::byte> result(bytes);
  std::copy_n(bytes_, std::min(bytes, stored_), result.data());
  return result;
}

std::optional<uint64_t> Heap::allocate(uint64_t bytes, uint64_t alignment) {
  if (bytes > bytes_) return std::nullopt;
  bytes = round_up(std::max<uint64_t>(bytes, 1), alignment);
  const auto gap = std::ranges::find_if(free_, [&](const auto& one) {
    return round_up(one.first, alignment) + bytes <= one.first + one.second;
  });
  if (gap == free_.end()) return std::nullopt;
  const auto [start, size] = *gap;
  const uint64_t offset = round_up(start, alignment);
  free_.erase(gap);
  if (offset > start) free_[start] = offset - start;
  if (start + size > offset + bytes) free_[offset + bytes] = start + size - offset - bytes;
  used_[offset] = bytes;
  return offset;
}

bool Heap::release(uint64_t offset) {
  auto piece = used_.extract(offset);
  if (!piece) return false;
  const auto gap = free_.insert(std::move(piece)).position;
  const auto absorb_next = [&](auto at) {
    const auto next = std::next(at);
    if (next == free_.end() || at->first + at->second != next->first) return;
    at->second += next->second;
    free_.erase(next);
  };
  absorb_next(gap);
  if (gap != free_.begin()) absorb_next(std::prev(gap));
  return true;
}

Memory::Memory(const launch::Workload& workload) : heap_buffer_(heap_buffer(workload)) {
  std::vector<launch::Buffer> buffers = workload.buffers;
  buffers.push_back({.name = "malloc heap", .bytes = Heap::kBytes});
  buffers.push_back({.name = "grid sync workspace", .bytes = kLineBytes});

  // The `auto` buffers divide what the others leave.
  uint64_t spare = uint64_t{kFirstLocalLine} * kLineBytes;
  for (const auto& buffer : buffers) {
    const uint64_t maximum =
        buffer.bytes.value_or(0) + buffer.spare_bytes + alignment_for(buffer.bytes.value_or(kLargePage));
    if (maximum > spare) throw InputError("the buffers together are larger than any device's memory");
    spare -= maximum;
  }
  const auto autos = std::ranges::count_if(buffers, [](const auto& buffer) { return !buffer.bytes; });
  const uint64_t auto_bytes = spare / std::max<uint64_t>(autos, 1);

  const uint64_t auto_unit = std::min(uint64_t{1} << 30, std::bit_floor(auto_bytes | 512));
  uint64_t end = 0;
  for (auto& buffer : buffers) {
    const uint64_t limit = buffer.bytes.value_or(auto_bytes / auto_unit * auto_unit);
    const uint64_t start = round_up(end, alignment_for(limit));
    regions_.emplace_back(std::move(buffer), regions_.size(), limit, start / kLineBytes);
    end = start + limit + regions_.back().buffer().spare_bytes;
  }
  regions_.back().materialise();
}

void Memory::materialise(BufferSet points_to) {
  if ((points_to & ~with_contents_) == 0) return;
  for (Region& region : regions_) {
    if ((points_to & origin::of_buffer(region.index())) != 0) region.materialise();
  }
  with_contents_ |= points_to;
}

void Memory::map_buffer(size_t index, launch::Buffer buffer, uint64_t start, std::byte* contents) {
  const uint64_t bytes = buffer.bytes.value_or(0);
  regions_.at(index) = Region(std::move(buffer), index, bytes, start / kLineBytes);
  regions_[index].borrow(contents);
  if (index == heap_buffer_) heap_ = Heap(bytes);
}

StoreBuffer::Line* StoreBuffer::find(events::LineId id) {
  if (std::exchange(last_id_, id) != id) {
    const auto found = index_.find(id);
    last_found_ = found != index_.end() ? &lines_[found->second] : nullptr;
  }
  return last_found_;
}

bool StoreBuffer::may_hold_lines(events::LineId first, events::LineId last) {
  if (last - first >= kWarpSize) return true;
  for (events::LineId id = first; id <= last; ++id) {
    if (index_.contains(id)) return true;
  }
  return false;
}

std::byte* StoreBuffer::write(Region& region, uint64_t offset, uint32_t width) {
  const events::LineId id = id_of(region, offset);
  const uint64_t in_line = offset % kLineBytes;
  Line* line = find(id);
  if (line == nullptr) {
    regions_ |= uint64_t{1} << region.index() % 64;
    index_[id] = lines_.size();
    line = last_found_ = &lines_.emplace_back(Line{.region = &region, .offset = offset - in_line});
    std::memcpy(line->bytes.data(), region.read(line->offset), kLineBytes);
  }
  line->end = std::max(line->end, in_line + width);
  std::fill_n(&line->written[in_line], width, std::byte{0xFF});
  return &line->bytes[in_line];
}

void StoreBuffer::commit() {
  if (lines_.empty()) return;
  for (const Line& line : lines_) {
    std::byte* const target = line.region->write(line.offset, line.end);
    std::array<std::byte, kLineBytes> merged;
    for (uint32_t i = 0; i < kLineBytes; ++i) {
      merged[i] = (line.bytes[i] & line.written[i]) | (target[i] & ~line.written[i]);
    }
    std::ranges::copy(merged, target);
  }
  regions_ = 0;
  lines_.clear();
  index_.clear();
  last_found_ = nullptr;
}

}  // namespace warpglass::sim

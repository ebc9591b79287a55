#include "core/sim/hazards/data.h"

#include <algorithm>
#include <cstring>

namespace warpglass::sim::hazards {
namespace {

// With these in each upper byte, 16 bits or more are a finite, positive number in every floating-point
// format.
constexpr uint8_t kModest = 0x38;
constexpr uint8_t kHuge = 0x58;

uint8_t byte_at(uint64_t address, uint8_t magnitude) {
  const auto random = static_cast<uint8_t>(scramble(address));
  return address % 2 == 0 ? random : magnitude | (random & 7);
}

}  // namespace

bool load_made_up(Context& context, const Op& op, const Targets& targets, Data data, BufferSet steering) {
  if (targets.global == 0 || (targets.global != context.active && !op.access.is_async)) return false;
  const Region& region = *context.grid.memory.region_at(targets.addresses[std::countr_zero(targets.global)]);
  if ((steering & origin::of_buffer(region.index())) != 0) return false;
  if (data == Data::given && region.has_contents() && !region.buffer().has_default_fill) return false;
  const size_t size = op.access.width / op.results.size();
  for (size_t element = 0; element < op.results.size(); ++element) {
    Lanes values{};
    for_each_bit(targets.global, [&](uint32_t lane) {
      for (size_t byte = 0; byte < std::min(size, sizeof(uint64_t)); ++byte)
        values[lane] |= uint64_t{byte_at(targets.addresses[lane] + element * size + byte, kModest)}
                        << 8 * byte;
    });
    context.set_lanes(op.results[element], values, op);
  }
  return true;
}

void fill_with_garbage(std::span<std::byte> shared, const ByteSet& bytes) {
  for (size_t offset = 0; offset < shared.size(); ++offset) {
    if ((bytes[offset / 64] >> offset % 64 & 1) != 0) shared[offset] = std::byte{byte_at(offset, kHuge)};
  }
}

LaneBytes operand_bytes(const Context& context, const Op& op, uint32_t lane) {
  LaneBytes bytes{};
  const size_t count = op.sources.size() - 1;
  const size_t size =
      op.access.operation == events::Operation::store ? op.access.width / count : ptx::bytes_of(op.type);
  for (size_t element = 0; element < count; ++element) {
    const uint64_t value = context.lane(op.sources[1 + element], lane);
    std::memcpy(&bytes[element * size], &value, std::min(size, sizeof value));
  }
  return bytes;
}

uint64_t hash_of(std::span<const std::byte> bytes) {
  uint64_t hash = 0;
  for (size_t offset = 0; offset < bytes.size(); offset += sizeof hash) {
    uint64_t word = 0;
    std::memcpy(&word, &bytes[offset], std::min(sizeof word, bytes.size() - offset));
    hash = scramble(hash + word + kGolden);
  }
  return hash;
}

}  // namespace warpglass::sim::hazards

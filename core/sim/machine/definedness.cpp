#include "core/sim/machine/definedness.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/launch/missing_contents.h"
#include "core/sim/machine/requests.h"

namespace warpglass::sim {
namespace {

using ByteMask = std::bitset<events::kLineBytes>;

void overwrite(UndefinedBytes& old, const ByteMask& written, const UndefinedBytes& with) {
  old.bytes = (old.bytes & ~written) | with.bytes;
  if (with.bytes.any()) old.source = with.source;
}

/// Calls `visit` with each run of lanes that lie in one line, and their bytes.
void for_each_line(const Piece& piece, auto visit) {
  const ByteMask of_lane(low_bits(~uint64_t{0}, piece.shape->width));
  uint64_t line = piece.offset(std::countr_zero(piece.shape->mask)) / events::kLineBytes;
  ByteMask bytes;
  for_each_bit(piece.shape->mask, [&](uint32_t lane) {
    const uint64_t offset = piece.offset(lane);
    if (offset / events::kLineBytes != line)
      visit(std::exchange(line, offset / events::kLineBytes), std::exchange(bytes, {}));
    bytes |= of_lane << offset % events::kLineBytes;
  });
  visit(line, bytes);
}

[[noreturn]] void refuse_address(const Context& context, const Op& op, const Region& read, uint32_t source) {
  const std::string& name = context.grid.memory.regions()[source].buffer().name;
  const std::string through =
      source == read.index() ? "" : fmt::format(" (by way of '{}')", read.buffer().name);
  throw launch::MissingContents(
      fmt::format(
          "{}: addresses in kernel '{}' depend on the contents of '{}'{}, which were never given or "
          "written. Give a .npy file or a fill, such as i32:COUNT:random:LOW:HIGH (or i32:COUNT:zeros if "
          "zeros are right), or use `warpglass run` to take the data from the whole program.",
          context.grid.program.location_of(op), context.grid.launch.kernel.name, name, through),
      name);
}

}  // namespace

UndefinedBytes DefinednessBuffer::read(const Region& region, uint64_t line) const {
  UndefinedBytes found = region.undefined_in(line);
  const auto change = index_.find(region.first_line() + line);
  if (change != index_.end())
    overwrite(found, changes_[change->second].written, changes_[change->second].undefined);
  return found;
}

void DefinednessBuffer::write(Region& region, uint64_t line, const ByteMask& written,
                              const UndefinedBytes& undefined) {
  const auto [entry, is_new] = index_.try_emplace(region.first_line() + line, changes_.size());
  if (is_new) changes_.push_back({&region, line});
  changes_[entry->second].written |= written;
  overwrite(changes_[entry->second].undefined, written, undefined);
}

void DefinednessBuffer::commit() {
  if (changes_.empty()) return;
  for (const Change& change : changes_)
    overwrite(change.region->change_undefined(change.line), change.written, change.undefined);
  changes_.clear();
  index_.clear();
}

void check_defined(Context& context, const Op& op, const Piece& piece) {
  const Program& program = context.grid.program;
  const Region& region = *piece.region;
  const BufferSet memory = origin::of_buffer(region.index());
  // Polling a word that atomics update is how a counter or a lock is read, and those start at zero.
  if (op.access.is_ordered && (program.updated & memory) != 0) return;
  if (!region.may_be_undefined() && context.sm.stores.is_empty()) return;

  auto& read = context.warp->block->undefined_reads;
  for_each_line(piece, [&](uint64_t line, const ByteMask& bytes) {
    const UndefinedBytes found = context.sm.definedness.read(region, line);
    if ((found.bytes & bytes).none()) return;
    if (op.access.gives_address && (program.addressing & memory) != 0)
      refuse_address(context, op, region, found.source);
    if (op.access.gives_steering && (program.deciding & memory) != 0)
      context.worker.deciding_defaults.insert(found.source);
    if (std::ranges::count(read, memory, &Block::UndefinedRead::memory) == 0)
      read.push_back({memory, found.source});
  });
}

void define(Context& context, const Op& op, const Piece& piece) {
  Region& region = *piece.region;
  const auto& read = context.warp->block->undefined_reads;
  const BufferSet inputs = op.access.operation == events::Operation::store
                               ? context.grid.program.instruction_uses[op.access.instruction].stores_from
                               : 0;
  const auto cause =
      std::ranges::find_if(read, [&](const Block::UndefinedRead& one) { return (one.memory & inputs) != 0; });
  if (!region.has_contents() ||
      (cause == read.end() && !region.may_be_undefined() && context.sm.stores.is_empty()))
    return;

  for_each_line(piece, [&](uint64_t line, const ByteMask& bytes) {
    const UndefinedBytes undefined =
        cause != read.end() ? UndefinedBytes{bytes, cause->source} : UndefinedBytes{};
    if (context.in_global_order) {
      overwrite(region.change_undefined(line), bytes, undefined);
    } else {
      context.sm.definedness.write(region, line, bytes, undefined);
    }
  });
}

}  // namespace warpglass::sim

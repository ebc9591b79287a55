#pragma once

#include <boost/container/static_vector.hpp>
#include <cstddef>

#include "core/sim/events/prefetch.h"
#include "core/sim/machine/cluster.h"
#include "core/sim/machine/context.h"

// Turns a warp's addresses into requests, and finds the bytes behind them.
namespace warpglass::sim {

/// The active lanes of an access that fall in one memory, all of them in bounds and aligned.
struct Piece {
  ptx::Space space = ptx::Space::global;
  Region* region = nullptr;  ///< For global and constant memory.
  const events::Shape* shape = nullptr;
  int64_t origin = 0;
  const Peer* peer = nullptr;  ///< For shared memory that is reached through the cluster's network.

  uint64_t offset(uint32_t lane) const { return origin + shape->offsets[lane]; }
};

/// The block in whose shared memory a piece lies.
inline Peer owner_of(const Context& context, const Piece& piece) {
  return piece.peer != nullptr ? *piece.peer : Peer{*context.warp->block, context.sm};
}

using Pieces = boost::container::static_vector<Piece, kWarpSize>;

/// Finds where `lanes` point with `address`, taken as `access` describes. Throws KernelFault.
void locate(Context& context, const Op& op, const Access& access, Operand address, LaneMask lanes,
            Pieces& pieces);

inline void locate(Context& context, const Op& op, Pieces& pieces) {
  locate(context, op, op.access, op.sources[0], context.active, pieces);
}

/// As `locate`, for one lane's load from a generic address.
Piece locate_one(Context& context, const Op& op, uint32_t lane, uint64_t address, uint8_t width);

/// Sends the pieces through the caches, notes their arrival in the scoreboard, and records the events.
void issue(Context& context, const Access& access, const Pieces& pieces);

/// Fills in and returns the cache's slot or, for an access that is not worth that, `once`. Null if the access
/// is in no buffer, out of bounds or misaligned.
const CachedAccess* plan_access(Context& context, const Access& access, const Pattern* pattern, uint64_t base,
                                CachedAccess& slot, CachedAccess& once);

/// The bytes at an offset of a piece's memory, as one lane sees them.
const std::byte* bytes_to_read(Context& context, const Piece& piece, uint32_t lane, uint64_t offset);

/// Null if no kernel needs that memory's contents.
std::byte* bytes_to_write(Context& context, const Piece& piece, uint32_t lane, uint64_t offset,
                          uint32_t width);

inline bool tracks_definedness(const Context& context, const Piece& piece) {
  const Program& program = context.grid.program;
  return program.tracks_definedness &&
         (piece.region != nullptr ||
          (piece.space == ptx::Space::shared && (program.addressing & origin::kShared) != 0));
}

/// Starts to read a load's values, which then reach the host's cache while the request is simulated.
inline void prefetch(const Piece& piece) {
  if (piece.region == nullptr) return;
  const LaneMask lanes = piece.shape->has_no_gaps() ? piece.shape->mask & 0x80808081 : piece.shape->mask;
  for_each_bit(lanes, [&](uint32_t lane) { events::fetch_ahead(piece.region->read(piece.offset(lane))); });
}

/// Runs an op's access: issues it, then calls `move` on each piece now or, where other SMs could tell the
/// difference, in the global order. Atomics are passed on even when they move no data, since their addresses
/// are counted.
template <typename Move>
const Op* perform(Context& context, const Op& op, Move&& move) {
  Pieces pieces;
  locate(context, op, pieces);
  if (!context.in_global_order) {
    if (op.moves_data && op.access.operation == events::Operation::load && !pieces.empty())
      prefetch(pieces.front());
    issue(context, op.access, pieces);
    const auto is_global = [](const Piece& piece) { return piece.space == ptx::Space::global; };
    if (op.access.is_ordered && std::ranges::any_of(pieces, is_global)) {
      if (!op.access.is_posted || op.access.is_polled || context.sm.updates.size() >= context.sm.max_updates)
        return context.defer(op);
    }
  }
  if (op.moves_data || op.access.operation > events::Operation::store) {
    const LaneMask active = context.active;
    for (const Piece& piece : pieces) {
      context.active = piece.shape->mask;
      move(piece);
    }
    context.active = active;
  }
  return op.next();
}

}  // namespace warpglass::sim

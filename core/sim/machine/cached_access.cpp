#include "core/sim/machine/cached_access.h"

#include <bit>
#include <cstddef>
#include <cstring>

#include "core/sim/machine/requests.h"

// Most of a prediction's requests come this way. Its rare cases are all tail calls, so that the common one
// keeps its values in registers.
namespace warpglass::sim {
namespace {

using events::Operation;
using ptx::Space;

template <Space Where, Operation What, bool MovesData>
class CachedOp {
 public:
  static const Op* run(Context& context, const Op& op) {
    const Access& access = op.access;
    const Value value = context.value(op.sources[0]);
    const uint64_t base =
        kIsShared ? sign_extend(value.base + access.offset, 32) : value.base + access.offset;
    const uint64_t key = AccessCache::key_of(access.instruction, context.active, base);
    CachedAccess& cached = context.worker.access_cache.slot_for(key, value.pattern);
    const uint64_t distance = base / kLineBytes * kLineBytes - cached.first_base;
    if (cached.key != key || cached.pattern != value.pattern || distance > cached.reach) [[unlikely]]
      return plan_and_run(context, op, base, cached);
    return run_planned(context, op, cached, distance);
  }

 private:
  static constexpr bool kIsShared = Where == Space::shared;

  /// `distance` is that of the base's line from `first_base`.
  [[gnu::always_inline]] static const Op* run_planned(Context& context, const Op& op,
                                                      const CachedAccess& cached, uint64_t distance) {
    Worker& worker = context.worker;
    const auto origin = static_cast<int64_t>(cached.first_origin + distance);
    SmUnits& sm = context.sm;
    if (!sm.is_timed) [[unlikely]]
      return finish(context, op, cached.buffer, cached.shape, origin);
    if (!worker.requests.has_room() || !(kIsShared || (worker.lines.has_room() && sm.l1.can_hit())))
        [[unlikely]]
      return make_room_and_run(context, op);

    events::Request& request = record(context, cached, origin);
    if constexpr (kIsShared) {
      if (What == Operation::load)
        context.warp->scoreboard.note_shared(
            sm.clock.load(request, sm.clock.shared_arrival(request), op.location));
      return finish(context, op, request);
    } else {
      if (What == Operation::load && MovesData)
        prefetch(piece_of(context, cached.buffer, cached.shape, origin));
      cache::L1::Progress at{cached.shape->lines.data(), worker.lines.add_in_room(cached.line_count)};
      const events::LineId first_line = cached.first_line + distance / kLineBytes;
      if (What != Operation::load || !sm.l1.hit_all(first_line, cached.line_count, at))
        return go_on_in_l1(context, op, first_line, at.wanted, at.access, at.least_age);
      note_arrival(context, op, request, sm.l1.arrival_of(request, at.least_age));
      return finish(context, op, request);
    }
  }

  [[gnu::noinline]] static const Op* plan_and_run(Context& context, const Op& op, uint64_t base,
                                                  CachedAccess& slot) {
    const Value value = context.value(op.sources[0]);
    if (!value.is_compact()) return op.run_uncached(context, op);
    CachedAccess once;
    const CachedAccess* planned = plan_access(context, op.access, value.pattern, base, slot, once);
    if (planned == nullptr) return op.run_uncached(context, op);
    return run_planned(context, op, *planned, base / kLineBytes * kLineBytes - planned->first_base);
  }

  [[gnu::noinline]] static const Op* make_room_and_run(Context& context, const Op& op) {
    context.worker.requests.make_room();
    context.worker.lines.make_room();
    return (context.sm.l1.can_hit() ? run : op.run_uncached)(context, op);
  }

  /// In whole words, since the compiler would write the small fields one by one.
  [[gnu::always_inline]] static events::Request& record(Context& context, const CachedAccess& cached,
                                                        int64_t origin) {
    constexpr auto kSpace = kIsShared ? events::Space::shared : events::Space::global;
    static_assert(offsetof(events::Requester, barriers) - offsetof(events::Requester, slot) == 6 &&
                  std::endian::native == std::endian::little);
    const Warp& warp = *context.warp;
    const uint64_t who = warp.block->slot | uint64_t{warp.index} << 8 | static_cast<uint64_t>(kSpace) << 16 |
                         static_cast<uint64_t>(What) << 24 | uint64_t{warp.block->barriers_passed} << 48;
    events::Request& request = *context.worker.requests.add_in_room(1);
    request.time = context.sm.clock.take_memory_pipe(cached.pipe_ticks);
    request.instruction = cached.instruction;
    request.buffer = cached.buffer;
    std::memcpy(&request.slot, &who, sizeof who);
    request.shape = cached.shape;
    request.origin = origin;
    request.continues = false;
    request.remote_sectors = 0;
    request.class_id = cached.class_id;
    return request;
  }

  [[gnu::noinline]] static const Op* go_on_in_l1(Context& context, const Op& op, events::LineId first_line,
                                                 const events::Shape::Line* wanted,
                                                 events::LineAccess* access, uint32_t least_age) {
    SmUnits& sm = context.sm;
    const events::Request& request = context.worker.requests.back();
    const cache::Arrival arrival = sm.l1.access_from({wanted, access, least_age}, request, first_line,
                                                     context.warp->block->index, cache::Policy::normal);
    sm.clock.throttle_if_backed_up(sm.l1);
    if (What == Operation::load) note_arrival(context, op, request, arrival);
    return finish(context, op, request);
  }

  [[gnu::always_inline]] static void note_arrival(Context& context, const Op& op,
                                                  const events::Request& request, cache::Arrival arrival) {
    context.warp->scoreboard.note(op.access.entry, context.sm.clock.load(request, arrival, op.location));
  }

  static Piece piece_of(Context& context, uint32_t buffer, const events::Shape* shape, int64_t origin) {
    return {Where, kIsShared ? nullptr : &context.grid.memory.regions()[buffer], shape, origin};
  }

  [[gnu::noinline]] static const Op* move(Context& context, const Op& op, uint32_t buffer,
                                          const events::Shape* shape, int64_t origin) {
    op.move(context, op, piece_of(context, buffer, shape, origin));
    return op.next();
  }

  static const Op* finish(Context& context, const Op& op, uint32_t buffer, const events::Shape* shape,
                          int64_t origin) {
    return MovesData ? move(context, op, buffer, shape, origin) : op.next();
  }
  static const Op* finish(Context& context, const Op& op, const events::Request& request) {
    return finish(context, op, request.buffer, request.shape, request.origin);
  }
};

template <Space Where>
Handler cached_handler(const Op& op) {
  if (op.access.operation == Operation::load)
    return op.moves_data ? CachedOp<Where, Operation::load, true>::run
                         : CachedOp<Where, Operation::load, false>::run;
  return op.moves_data ? CachedOp<Where, Operation::store, true>::run
                       : CachedOp<Where, Operation::store, false>::run;
}

}  // namespace

void cache_plain_accesses(Program& program) {
  for (Op& op : program.ops) {
    const Access& access = op.access;
    if (op.move == nullptr || access.is_ordered || access.policy != cache::Policy::normal) continue;
    op.run_uncached = op.run;
    if (access.space == Space::shared) {
      op.run = cached_handler<Space::shared>(op);
    } else if ((access.space == Space::global || access.space == Space::generic) &&
               op.sources[0].bits == 64) {
      op.run = cached_handler<Space::global>(op);
    }
  }
}

}  // namespace warpglass::sim

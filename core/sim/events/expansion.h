#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

#include "core/sim/events/events.h"

// How the hardware turns one warp's access into requests. Predictions and replayed traces both use this.
namespace warpglass::events {

inline constexpr uint32_t kLocalWordBytes = 4;

/// Local memory interleaves the lanes' stacks word by word, so a line holds one word of every lane, and a
/// wider access makes one request per word.
[[gnu::noinline]] void expand_local(const Request& whole, auto new_shape, auto emit) {
  Request word = whole;
  word.origin = 0;
  for (uint32_t part = 0; part < whole.shape->width; part += kLocalWordBytes) {
    Shape& shape = new_shape();
    shape.mask = whole.shape->mask;
    shape.width = std::min<uint8_t>(whole.shape->width, kLocalWordBytes);
    for_each_bit(shape.mask, [&](uint32_t lane) {
      const uint64_t offset = whole.origin + whole.shape->offsets[lane] + part;
      shape.offsets[lane] = static_cast<int64_t>(offset / kLocalWordBytes * kLineBytes +
                                                 lane * kLocalWordBytes + offset % kLocalWordBytes);
    });
    measure_sectors(shape);
    word.shape = &shape;
    word.continues = part != 0;
    emit(word);
  }
}

/// In each iteration of a compare-and-swap loop, one lane per word succeeds. Returns the lanes that retry.
inline LaneMask lanes_that_retry(const LaneOffsets& offsets, LaneMask trying) {
  for (LaneMask rivals = trying; rivals != 0;) {
    const int64_t word = offsets[std::countr_zero(rivals)];
    trying &= ~(rivals & -rivals);
    for_each_bit(rivals, [&](uint32_t lane) { rivals ^= LaneMask{offsets[lane] == word} << lane; });
  }
  return trying;
}

/// ptxas turns a floating-point atomic addition in shared memory into a loop, in which the remaining lanes
/// load their words and try to swap them.
[[gnu::noinline]] void expand_swap_loop(const Request& whole, uint32_t reload_instruction, auto new_shape,
                                        auto emit) {
  const LaneOffsets& offsets = whole.shape->offsets;
  Request reload = whole;
  reload.instruction = reload_instruction;
  reload.operation = Operation::load;
  Request swap = whole;
  for (LaneMask left = whole.shape->mask; left != 0; left = lanes_that_retry(offsets, left)) {
    for (Request* request : {&reload, &swap}) {
      Shape& shape = new_shape();
      shape.offsets = offsets;
      shape.mask = left;
      shape.width = whole.shape->width;
      measure_wavefronts(shape, Banking::broadcast);
      if (request == &swap) {
        // A swap passes through the banks twice, however many lanes compete for one word.
        shape.actual *= 2;
        shape.ideal *= 2;
      }
      request->shape = &shape;
      emit(*request);
    }
  }
}

/// Calls `emit` with each request that an access makes. `whole` describes the access, with a measured shape;
/// for local memory its offsets are in the threads' stacks. `reload_instruction` is as in sim::Access.
/// `new_shape` returns storage for a Shape, which must last for as long as the emitted request is used.
void expand(Request whole, Banking banking, uint32_t reload_instruction, auto new_shape, auto emit) {
  const auto finish = [&](Request& request) {
    if (request.operation > Operation::store) {
      const Shape& shape = *request.shape;
      request.turns = banking == Banking::serial
                          ? (std::popcount(shape.mask) + shape.addresses - 1) / shape.addresses
                          : 1;
    }
    emit(request);
  };
  if (whole.space == Space::local) return expand_local(whole, new_shape, finish);
  if (reload_instruction != 0) return expand_swap_loop(whole, reload_instruction, new_shape, finish);
  finish(whole);
}

}  // namespace warpglass::events

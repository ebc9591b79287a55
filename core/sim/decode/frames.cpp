#include "core/sim/decode/frames.h"

namespace warpglass::sim {

bool Frames::store(const Pointee& at, const Facts& value) {
  bool changed = everywhere_.all.add(value);
  if (at.kind == Pointee::Kind::unknown) return everywhere_.indexed.add(value) || changed;
  Frame& frame = frames_[at.frame];
  Stores& object = frame.object_of(at);
  changed |= object.all.add(value);
  changed |= frame.pointers.all.add(value.only_pointer());
  if (at.is_exact()) return frame.words[at.offset / 4].add(value) || changed;
  changed |= object.indexed.add(value);
  return frame.pointers.indexed.add(value.only_pointer()) || changed;
}

Facts Frames::load(const Pointee& at) {
  if (at.kind == Pointee::Kind::unknown) return everywhere_.all;
  Frame& frame = frames_[at.frame];
  Facts found = at.frame != Pointee::kParameters ? everywhere_.indexed : Facts{};
  if (!at.is_exact()) return (found |= frame.object_of(at).all) |= frame.pointers.all;
  return ((found |= frame.words[at.offset / 4]) |= frame.object_of(at).indexed) |= frame.pointers.indexed;
}

}  // namespace warpglass::sim

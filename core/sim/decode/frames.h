#pragma once

#include <cstdint>
#include <map>

#include "core/sim/decode/facts.h"

namespace warpglass::sim {

/// What may have been stored in each 32-bit word of the local frames. A debug build keeps indices, pointers
/// and data side by side there, so taking a frame as a whole would make every index depend on data.
///
/// PTX does not say where an array ends. For data, an index is assumed to stay before the next object. For
/// pointers, which decide what the slice keeps, it may reach the whole frame.
class Frames {
 public:
  /// Every object has to be noted before the first store.
  void note_object(const Pointee& start) { frames_[start.frame].objects[start.object]; }

  /// Returns whether it added anything.
  bool store(const Pointee& at, const Facts& value);
  Facts load(const Pointee& at);

 private:
  struct Stores {
    Facts indexed;  ///< Stores that may have gone to any word.
    Facts all;
  };
  struct Frame {
    std::map<uint32_t, Facts> words;
    std::map<uint32_t, Stores> objects{{0, {}}};
    Stores pointers;

    Stores& object_of(const Pointee& at) {
      return std::prev(objects.upper_bound(at.is_exact() ? at.offset : at.object))->second;
    }
  };

  std::map<uint32_t, Frame> frames_;
  Stores everywhere_;
};

}  // namespace warpglass::sim

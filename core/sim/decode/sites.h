#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <tuple>
#include <vector>

#include "core/ptx/module.h"
#include "core/sim/events/launch_info.h"

namespace warpglass::sim {

using SharedFrame = std::shared_ptr<const events::CallFrame>;

/// Joins the calls that were inlined with those that are executed, and numbers the resulting sites.
class Sites {
 public:
  explicit Sites(const ptx::Module& module) : module_(module) {}

  /// The frame of a line outside the toolkit, in a function that `call` called.
  SharedFrame frame_of(const ptx::Location& location, const SharedFrame& call);

  /// The site's index in `locations`, to which it is added if it is new.
  uint32_t site_of(const ptx::Location& location, const SharedFrame& frame,
                   std::vector<events::SourceLocation>& locations);

 private:
  using Key = std::tuple<uint32_t, uint32_t, const events::CallFrame*>;  ///< A file, a line and a frame.

  SharedFrame inlined(uint32_t frame, const SharedFrame& call);
  SharedFrame add(const ptx::Frame& line, SharedFrame caller);

  const ptx::Module& module_;
  std::map<std::pair<uint32_t, const events::CallFrame*>, SharedFrame> inlined_;
  std::map<Key, SharedFrame> frames_;  ///< By their callers.
  /// By file, line and function, since a lambda may share its line with the call that leads to it.
  std::map<std::tuple<uint32_t, uint32_t, std::string>, events::CallFrame*> first_frames_;
  std::map<Key, uint32_t> sites_;
  std::map<std::pair<uint32_t, uint32_t>, uint32_t> first_sites_;
};

}  // namespace warpglass::sim

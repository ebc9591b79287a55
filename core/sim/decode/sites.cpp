#include "core/sim/decode/sites.h"

namespace warpglass::sim {

SharedFrame Sites::frame_of(const ptx::Location& location, const SharedFrame& call) {
  return location.frame == ptx::kNoFrame ? add({location.file, location.line}, call)
                                         : inlined(location.frame, call);
}

SharedFrame Sites::inlined(uint32_t frame, const SharedFrame& call) {
  if (frame == ptx::kNoFrame) return call;
  SharedFrame& known = inlined_[{frame, call.get()}];
  if (!known) known = add(module_.frames[frame], inlined(module_.frames[frame].caller, call));
  return known;
}

SharedFrame Sites::add(const ptx::Frame& line, SharedFrame caller) {
  // Each SM keeps a count for every site, so beyond this many a line has no callers.
  constexpr size_t kMaxFrames = 1 << 14;
  if (caller && caller->depth == ptx::kMaxCallDepth) caller = caller->caller;
  if (frames_.size() >= kMaxFrames && !frames_.contains({line.file, line.line, caller.get()}))
    caller = nullptr;
  SharedFrame& known = frames_[{line.file, line.line, caller.get()}];
  if (known) return known;
  const auto frame = std::make_shared<events::CallFrame>(events::CallFrame{
      module_.files[line.file], line.line, line.function, caller, caller ? caller->depth + 1 : 1});
  const auto [first, is_first] =
      first_frames_.try_emplace({line.file, line.line, line.function}, frame.get());
  if (!is_first) first->second->has_other_callers = frame->has_other_callers = true;
  return known = frame;
}

uint32_t Sites::site_of(const ptx::Location& location, const SharedFrame& frame,
                        std::vector<events::SourceLocation>& locations) {
  const auto [site, is_new] =
      sites_.try_emplace({location.file, location.line, frame.get()}, locations.size());
  if (is_new) {
    const uint32_t first =
        first_sites_.try_emplace({location.file, location.line}, site->second).first->second;
    locations.push_back(
        {.file = module_.files[location.file], .line = location.line, .first_site = first, .frame = frame});
  }
  return site->second;
}

}  // namespace warpglass::sim

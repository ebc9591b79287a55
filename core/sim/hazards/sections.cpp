#include "core/sim/hazards/sections.h"

namespace warpglass::sim::hazards {

bool Sections::note(const events::SyncEvent& event, const Traits& traits, const Mark& mark) {
  using EventKind = events::SyncEvent::Kind;
  const std::pair key(mark.thread, event.word);
  if (!traits.steers) {
    const auto open = event.changes() ? open_.extract(key) : decltype(open_)::node_type();
    if (open.empty() || (open.mapped().is_turn && event.after != event.before + 1)) return false;
    ended_.push_back({mark.thread, open.mapped().acquired, mark.time});
    return true;
  }
  const bool claims = event.kind == EventKind::compare_and_swap || event.kind == EventKind::exchange ||
                      event.kind == EventKind::bitwise;
  if (event.changes()) {
    if (claims) open_[key] = {mark.time};
    if (event.kind == EventKind::add) tickets_[mark.thread] = event.before;
  } else if (const auto ticket = tickets_.find(mark.thread);
             ticket != tickets_.end() && ticket->second == event.before) {
    tickets_.erase(ticket);
    open_[key] = {mark.time, true};
  }
  return false;
}

}  // namespace warpglass::sim::hazards

#include "views/figures/pages/relation_page.h"

#include <fmt/core.h>

#include <algorithm>

#include "views/figures/pages/html.h"
#include "views/figures/parts.h"
#include "views/selection/absence.h"
#include "views/selection/relations.h"

namespace warpglass::views {
namespace {

std::string members_markup(std::string_view title, const std::vector<Related>& all, const char* kind,
                           uint64_t total) {
  constexpr size_t kMaxMembers = 4;
  if (all.empty()) return {};
  std::string markup = html::faint(title) + "&nbsp; ";
  for (size_t i = 0; i < std::min(all.size(), kMaxMembers); ++i) {
    const std::string name = shortened(all[i].name, 32);
    markup += fmt::format("{}{}{}", i > 0 ? ", " : "",
                          all[i].index ? html::link(kind, *all[i].index, name) : html::escaped(name),
                          html::escaped(share_text({.count = all[i].count}, total)));
  }
  if (all.size() > kMaxMembers) markup += html::faint(fmt::format(" and {} more", all.size() - kMaxMembers));
  return markup + " &nbsp; &nbsp; ";
}

}  // namespace

std::string relation_page(const Subject& subject) {
  const Selection& selection = subject.selection;
  std::optional<Relation> relation = relation_of(subject.kernel(), selection);
  if (!relation && !selection.time) return {};
  if (!relation && !subject.is_filtered_by_time()) {
    return fmt::format("<b>{}</b> &nbsp; Its lines and buffers are not known. {}",
                       time_label(subject.kernel(), *selection.time), html::faint(why_not_replayed(subject)));
  }
  if (!relation) relation = traffic_relation(subject.kernel(), *selection.time);
  const std::string members = members_markup(selection.sets ? "Top lines" : "Lines", relation->lines,
                                             html::kLineLink, relation->total) +
                              members_markup(selection.sets ? "Top buffers" : "Buffers", relation->buffers,
                                             html::kBufferLink, relation->total);
  return fmt::format("<b>{}</b> &nbsp; {}{}{}", html::escaped(shortened(relation->subject, 60)),
                     html::escaped(relation->facts), relation->lines.empty() ? " &nbsp; &nbsp; " : "<br>",
                     members);
}

}  // namespace warpglass::views

#pragma once

#include <functional>
#include <string>

#include "core/report/document/document.h"

namespace warpglass::views {

/// A link's `href`, or nothing to show the link as plain text.
using LinkTargets = std::function<std::string(report::document::Link)>;

/// The targets that the window's views follow; see html.h.
std::string window_target(report::document::Link link);

/// A document in the subset of HTML that both Qt and a browser show, in the light theme's colours.
std::string rich_text(const report::document::Document& document, const LinkTargets& targets);

}  // namespace warpglass::views

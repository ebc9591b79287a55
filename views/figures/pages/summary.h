#pragma once

#include <string>

#include "core/report/document/document.h"
#include "views/selection/selection.h"

namespace warpglass::views {

/// The selected launch's summary for a page, with its changes against the other report if there is one.
report::document::Document summary_document(const Subject& subject);

/// That document as the window's rich text.
std::string summary_page(const Subject& subject);

}  // namespace warpglass::views

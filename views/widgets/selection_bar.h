#pragma once

class QWidget;

// The bars above and below a ReportPane's tabs. The pane must not change its selection after they are
// destroyed.
namespace warpglass::views {

class ReportPane;

/// Back and Forward, the box of launches, and the selection as chips that a click removes.
QWidget* new_selection_bar(ReportPane& pane);

/// Links to the lines and buffers that are related to the selection. It is hidden while nothing is selected.
QWidget* new_relation_strip(ReportPane& pane);

}  // namespace warpglass::views

#pragma once

class QWidget;

// What stands round a ReportPane's tabs. The pane must not change its selection once they are gone.
namespace warpglass::views {

class ReportPane;

/// Back and Forward, the box of launches, and the selection as chips that a click removes.
QWidget* new_selection_bar(ReportPane& pane);

/// The lines and buffers that take part in the selection, as links. It hides while nothing is chosen.
QWidget* new_relation_strip(ReportPane& pane);

}  // namespace warpglass::views

#include "app/ui/features.h"

namespace warpglass::ui {

void add_editing(Workbench& /*bench*/, QMenu& /*menu*/) {}

}  // namespace warpglass::ui

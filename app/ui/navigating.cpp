#include "app/ui/features.h"

namespace warpglass::ui {

void add_navigating(Workbench& /*bench*/, QMenu& /*menu*/) {}

}  // namespace warpglass::ui

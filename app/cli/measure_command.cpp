#include "app/cli/commands.h"
#include "core/support/errors.h"

namespace warpglass::cli {

Action declare_measure(CLI::App& /*command*/) {
  return [](const Console&) -> ExitStatus { throw InputError("`measure` is not built yet"); };
}

}  // namespace warpglass::cli

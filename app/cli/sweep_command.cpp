#include "app/cli/commands.h"
#include "core/support/errors.h"

namespace warpglass::cli {

Action declare_sweep(CLI::App& /*command*/) {
  return [](const Console&) -> ExitStatus { throw InputError("`sweep` is not built yet"); };
}

}  // namespace warpglass::cli

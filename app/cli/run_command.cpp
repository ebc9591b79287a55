#include "app/cli/commands.h"
#include "core/support/errors.h"

namespace warpglass::cli {

Action declare_run(CLI::App& /*command*/) {
  return [](const Console&) -> ExitStatus { throw InputError("`run` is not built yet"); };
}

}  // namespace warpglass::cli

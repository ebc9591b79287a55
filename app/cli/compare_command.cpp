#include "app/cli/commands.h"
#include "core/support/errors.h"

namespace warpglass::cli {

Action declare_compare(CLI::App& /*command*/) {
  return [](const Console&) -> ExitStatus { throw InputError("`compare` is not built yet"); };
}

}  // namespace warpglass::cli

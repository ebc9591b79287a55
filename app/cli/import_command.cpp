#include "app/cli/commands.h"
#include "core/support/errors.h"

namespace warpglass::cli {

Action declare_import(CLI::App& /*command*/) {
  return [](const Console&) -> ExitStatus { throw InputError("`import` is not built yet"); };
}

}  // namespace warpglass::cli

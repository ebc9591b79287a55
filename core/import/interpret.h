#pragma once

#include <optional>

#include "core/import/import.h"
#include "core/import/printout.h"

namespace warpglass::ncu {

/// The report of a printout's launches; it has no kernel if none has a number. Throws InputError.
report::Report interpret(const Printout& printout, std::optional<Decimal> decimal,
                         const std::stop_token& stop);

}  // namespace warpglass::ncu

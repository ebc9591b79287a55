#pragma once

#include "views/figures/pages/tables.h"

namespace warpglass::views {

Table locks_table(const Subject& subject);  ///< The most contended first.
Table lock_tables_table(const Subject& subject);
Table hot_addresses_table(const Subject& subject);

}  // namespace warpglass::views

#pragma once

namespace warpglass {

/// Makes malloc keep some freed memory. Otherwise each launch of a program returns its tables to the system,
/// and the next one faults them in again.
void keep_freed_memory();

}  // namespace warpglass

#pragma once

#include <concepts>
#include <type_traits>

/// One member in the `for_each_field` of a report's struct: see fields.h.
#define WARPGLASS_FIELD(name) visit(#name, &Self::name)

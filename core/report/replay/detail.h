#pragma once

#include <memory>
#include <string>

#include "core/report/replay/query.h"

namespace warpglass::report {

struct Kernel;
struct ElementMaps;
struct BlockSteps;
struct Culprits;

/// A replay's answer to a query. It is never saved. A part is null if it was not asked for or cannot be had.
struct Detail {
  Query query;
  std::string absence;  ///< Why a part that was asked for is null, as a sentence.
  /// The launch's kernel with the traffic of the time range. Its lines and buffers keep their places.
  std::shared_ptr<const Kernel> in_range;
  std::shared_ptr<const ElementMaps> maps;
  std::shared_ptr<const ElementMaps> close_ups;
  std::shared_ptr<const BlockSteps> steps;
  std::shared_ptr<const Culprits> culprits;  ///< Of the sets or the bin.
};

}  // namespace warpglass::report

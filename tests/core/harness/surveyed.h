#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/predict/sampling/census.h"
#include "core/sim/machine/changes/changes.h"
#include "tests/core/harness/snippet.h"

namespace warpglass::testing {

struct SurveyOptions {
  uint32_t grid_y = 1;
  uint32_t grid_z = 1;
  sim::Changes changes;
  unsigned threads = 1;
  uint32_t l2_kib = 256;  ///< The census keeps every line unless L2 is over 1.5 MiB.
};

/// The sectors that a block touches in each line.
using Touched = std::map<events::LineId, events::SectorMask>;

/// What a launch does when every block is executed.
struct Executed {
  sim::Outcome outcome;
  analysis::Cells<analysis::RequestSums> requests;
  std::vector<Touched> blocks;
};

/// A snippet with its census. Unless the snippet sizes it, `out` has 16 GiB, which take no memory.
class Surveyed {
 public:
  explicit Surveyed(const Snippet& snippet, const SurveyOptions& options = {});

  /// Runs one block after another, so a launch that fails does so in its lowest block that can.
  Executed execute();
  /// The ways in which the census differs from that; empty if there are none.
  std::string differences();

  const sim::CensusTally& tally() const { return census.result.tally; }
  double traced_share() const { return static_cast<double>(tally().traced) / census.steps(); }

  Job job;
  sim::Program program;
  sim::Gpu gpu;
  events::LaunchInfo described;
  sampling::Subject subject;
  sampling::Census census;
};

/// Every member but the time of the worst request.
std::string text_of(const analysis::Cells<analysis::RequestSums>& requests);

/// PTX that loads the word of `out` whose index is in this 32-bit register. It uses %d15 and %r15.
std::string load_word(const std::string& index);

}  // namespace warpglass::testing

#include "app/cli/model_flags.h"

#include <fmt/core.h>

#include "core/base/errors.h"

namespace warpglass::cli {
namespace {

double parse_fraction(const std::string& text) {
  const double fraction = parse_real(text).value_or(0);
  const bool is_valid = fraction > 0 && fraction <= 1;
  if (!is_valid)
    throw InputError(
        fmt::format("--sample takes a fraction above 0 and at most 1, such as 0.1, not '{}'", text));
  return fraction;
}

}  // namespace

void declare_model_flags(Options& options, ModelFlags& flags) {
  const PredictOptions defaults;
  options.group("Run");
  options.flag("--exact", flags.exact, "Model all of the work, even where a large launch would be sampled");
  options.one("--sample", "FRACTION", flags.sample, "Model about this fraction of the work");
  options.many("--what-if", "SPEC", flags.what_ifs, "Predict a change, such as soa:particles:32");
  options.flag("--full", flags.full, "Compute every value, so that printf and assert run");
  options.one("--threads", "N", flags.threads,
              "Host threads, one per core by default; does not affect results");
  options.one("--seed", "N", flags.seed, "Seed of the warp schedule; 0 by default");
  options.one("--seeds", "N", flags.seeds, "Try N seeds, and report the first that hangs or faults");
  options.one("--max-steps", "N", flags.max_steps,
              "Stop after N steps in which no warp exits; by default, only on no progress");
  options.one("--spans", "N", flags.spans,
              fmt::format("Keep at most N lock spans per launch; {} by default", defaults.max_lock_spans));
}

PredictOptions options_from(const ModelFlags& flags) {
  PredictOptions options{.compute_all = flags.full, .what_ifs = flags.what_ifs};
  if (flags.exact && !flags.sample.empty()) throw InputError("give --exact or --sample, not both");
  if (flags.exact) options.sample = 1;
  if (!flags.sample.empty()) options.sample = parse_fraction(flags.sample);
  if (!flags.threads.empty()) options.threads = parse_bounded(flags.threads, 0, 1024, "--threads");
  if (!flags.seed.empty()) options.seed = parse_bounded(flags.seed, 0, UINT64_MAX, "--seed");
  if (!flags.seeds.empty()) options.seed_count = parse_bounded(flags.seeds, 1, 1'000'000, "--seeds");
  if (!flags.spans.empty()) options.max_lock_spans = parse_bounded(flags.spans, 0, 1'000'000, "--spans");
  if (!flags.max_steps.empty())
    options.step_budget = parse_bounded(flags.max_steps, 1, INT64_MAX, "--max-steps");
  return options;
}

}  // namespace warpglass::cli

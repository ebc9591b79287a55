#include "tests/core/harness/surveyed.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/sim/events/unobserved.h"
#include "core/sim/machine/memory.h"

namespace warpglass::testing {
namespace {

Job surveyed_job(Snippet snippet, const SurveyOptions& options) {
  if (snippet.out_words == 0) snippet.out_words = uint64_t{1} << 31;
  snippet.settings.insert({{"sm_count", "1"},
                           {"blocks_per_sm", "1"},
                           {"l2.kib", std::to_string(options.l2_kib)},
                           {"l2.partitions", "1"}});
  Job job = job_of(snippet);
  job.workload.launches[0].grid = {snippet.blocks, options.grid_y, options.grid_z};
  return job;
}

sim::Program changed_program(const Job& job, const sim::Changes& changes) {
  sim::Program program = program_of(job);
  if (!sim::has_independent_blocks(program)) throw std::logic_error("the snippet can have no census");
  sim::change(program, changes);
  return program;
}

class RequestRecorder final : public events::Unobserved {
 public:
  explicit RequestRecorder(Executed& executed) : executed_(executed) {}

  void observe_sm(unsigned /*worker*/, const events::SmBatch& batch) override {
    auto access = batch.lines.begin();
    for (const events::Request& request : batch.requests) {
      const uint64_t block = batch.blocks[request.slot];
      auto& sums = executed_.requests.at({request.instruction, request.space, request.buffer});
      sums.add(*request.shape, 1, request.continues, request.origin, request.origin);
      sums.consider(request, block);
      for (uint32_t line = 0; line < request.shape->line_count; ++line, ++access)
        executed_.blocks[block][access->line] |= access->sectors;
    }
  }

 private:
  Executed& executed_;
};

std::string text_of(const std::vector<events::Issued>& issued) {
  std::string text;
  for (const events::Issued& one : issued) {
    text += fmt::format("{} {} {} {} {}; ", one.warp_instructions, one.thread_instructions, one.branches,
                        one.divergent_branches, one.idle_lanes);
  }
  return text;
}

std::string verdict_of(const sim::Outcome& outcome, const events::LaunchInfo& launch) {
  if (outcome.fault) return fmt::format("a fault in block ({})", fmt::join(outcome.fault->block, ", "));
  if (outcome.status == sim::Outcome::Status::completed) return "completed";
  return fmt::format("{} in block {}", outcome.status == sim::Outcome::Status::hung ? "a hang" : "no verdict",
                     outcome.standstill.lanes.at(0).first_thread / launch.threads_per_block);
}

bool has_footprint(const analysis::SectorSet& footprint, const std::vector<Touched>& blocks) {
  Touched all;
  for (const Touched& block : blocks) {
    for (const auto& [line, sectors] : block) {
      if (line < sim::kFirstLocalLine) all[line] |= sectors;
    }
  }
  const auto is_held = [&](const auto& line) { return footprint.sectors_of(line.first) == line.second; };
  return std::ranges::all_of(all, is_held) &&
         footprint.size_between(0, sim::kFirstLocalLine).lines == all.size();
}

}  // namespace

Surveyed::Surveyed(const Snippet& snippet, const SurveyOptions& options)
    : job(surveyed_job(snippet, options)),
      program(changed_program(job, options.changes)),
      gpu(job.device, job.workload, options.threads),
      described(gpu.describe(program, job.workload.launches[0])),
      subject{gpu, program, job.workload.launches[0], described, {}, options.threads},
      census(sampling::take_census(subject, [](const sim::CensusTally&) {})) {}

Executed Surveyed::execute() {
  Executed executed{.requests = analysis::Cells<analysis::RequestSums>(described.memory_instructions.size()),
                    .blocks = std::vector<Touched>(volume(described.grid))};
  RequestRecorder recorder(executed);
  executed.outcome = gpu.run(program, subject.launch, recorder, subject.options);
  return executed;
}

std::string Surveyed::differences() {
  const Executed executed = execute();
  std::string found;
  const auto compare = [&](const char* what, const auto& counted, const auto& exact) {
    if (counted != exact) found += fmt::format("{}:\n{}\ninstead of\n{}\n", what, counted, exact);
  };
  compare("verdict", verdict_of(census.result.outcome, described), verdict_of(executed.outcome, described));
  if (!found.empty() || !census.has_completed()) return found;
  compare("requests", text_of(census.requests), text_of(executed.requests));
  compare("issued", text_of(census.result.outcome.issued), text_of(executed.outcome.issued));
  compare("blocks", tally().blocks, executed.blocks.size());
  compare("footprint", has_footprint(*census.footprint, executed.blocks), true);
  // A run counts a further step for each lane that acts in the global order.
  if (std::ranges::none_of(program.ops, [](const sim::Op& op) { return op.access.is_ordered; }))
    compare("steps", tally().steps, executed.outcome.tally.steps);
  return found;
}

std::string text_of(const analysis::Cells<analysis::RequestSums>& requests) {
  std::string text;
  for (const auto& [key, sums] : requests) {
    const auto& worst = sums.worst;
    text += fmt::format("{}/{}/{}: {}+{} requests, {} of {}, {} bytes, {} lanes, {} misaligned, {} to {}",
                        key.owner, static_cast<int>(key.space), key.buffer, sums.requests, sums.continued,
                        sums.ideal, sums.actual, sums.used_bytes, sums.lanes, sums.excess_by_alignment,
                        sums.start, sums.end);
    text += fmt::format("; worst {} in {}.{}, {} bytes at {}", worst.excess, worst.block, worst.warp,
                        worst.width, fmt::join(worst.offsets, " "));
    text += fmt::format("; strip {}\n", fmt::join(sums.coalescing().strip, " "));
  }
  return text;
}

std::string load_word(const std::string& index) {
  return "mad.wide.u32 %d15, " + index + ", 4, %out; ld.global.u32 %r15, [%d15];";
}

}  // namespace warpglass::testing

#include "core/measure/client/measure.h"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "core/base/errors.h"
#include "core/measure/client/kernel_report.h"
#include "core/measure/client/order.h"
#include "core/measure/client/presets.h"
#include "core/measure/client/server_process.h"
#include "core/measure/trace/replay.h"
#include "core/predict/listing.h"
#include "core/predict/plan.h"
#include "core/predict/source_lines.h"
#include "core/report/detail_budget.h"

namespace warpglass::measure {
namespace {

/// The server keeps the time limit itself. This is for one that cannot, or for a broken link.
std::chrono::seconds patience_for(std::chrono::seconds time_limit) {
  return std::max(time_limit, std::chrono::seconds(kMinSetupSeconds)) + std::chrono::seconds(15);
}

[[noreturn]] void raise_failure(const Failure& failure, const Target& target) {
  const bool names_prefix = target.via.empty() || failure.message.starts_with('`');
  const std::string message =
      names_prefix ? failure.message : fmt::format("via {}: {}", target.via, failure.message);
  if (failure.kind == Failure::Kind::input) throw InputError(message);
  throw MissingToolError(message);
}

GpuFacts introduce(ServerProcess& server, const Request& request) {
  server.await_greeting();
  server.send(request);
  return server.expect<GpuFacts>();
}

/// One exchange with a server, and the report that grows from it.
class Measurer {
 public:
  Measurer(const Job& job, const Options& options, Progress& progress, const std::stop_token& stop)
      : job_(job), options_(options), progress_(progress), stop_(stop), lines_(job.source) {}

  report::Report run() {
    if (options_.trace) plan_ = plan_trace(job_);
    ServerProcess server(options_.target, patience_for(options_.time_limit), stop_);
    gpu_ = introduce(
        server, {options_.target.gpu, options_.counters, static_cast<uint32_t>(options_.time_limit.count())});
    model_ = model_of(gpu_, job_.device);
    begin_report();
    order_ = make_order(job_, options_, plan_ ? &*plan_ : nullptr, stop_);
    progress_.stage = Progress::Stage::running;
    try {
      send_order(server);
      for (Message message; !std::holds_alternative<Done>(message);) {
        message = server.receive();
        std::visit([&](const auto& received) { take(server, received); }, message);
      }
    } catch (const Failure& failure) {
      record(failure);
    } catch (const std::out_of_range&) {
      record({Failure::Kind::machine, "an answer does not fit the job that was sent"});
    }
    return std::move(report_);
  }

 private:
  void begin_report() {
    report_ = {.origin = report::Origin::measured, .device = describe_gpu(gpu_), .notes = job_.source.notes};
    report_.flushed_caches = options_.counters;
    report_.listing = listing_of(job_);
    report_.notes.push_back(
        fmt::format("Measured with {}, at the clocks that the GPU chose.", gpu_.software));
    if (options_.trace) {
      report_.notes.emplace_back(
          "The trace's addresses and their order are measured, in a run that logging slows. Sets, causes of "
          "misses, L2 reuse and findings are modelled from them.");
    }
  }

  void send_order(ServerProcess& server) {
    server.send(order_);
    for (size_t index = 0; index < order_.buffers.size(); ++index) {
      const Order::Buffer& buffer = order_.buffers[index];
      if (buffer.sent_bytes == 0) continue;
      std::string bytes(buffer.bytes, '\0');
      job_.workload.buffers[index].fill(std::as_writable_bytes(std::span(bytes)));
      bytes.resize(buffer.sent_bytes);
      for (size_t sent = 0; sent < bytes.size(); sent += kChunkBytes)
        server.send(Chunk{bytes.substr(sent, kChunkBytes)});
    }
  }

  /// Once the kernels are known to complete, what goes wrong costs only the rounds that are left.
  void record(const Failure& failure) {
    if (step_.round != Round::counters) {
      const bool loses_lines = step_.round == Round::trace && options_.counters;
      for (size_t index = 0; index < report_.kernels.size(); ++index) {
        auto& warnings = report_.kernels[index].warnings;
        if (index >= step_.launch)
          warnings.push_back(fmt::format(
              "There {}: {}", step_.round == Round::trace ? "is no trace" : "are no counts by line",
              failure.message));
        if (loses_lines)
          warnings.emplace_back("There are no counts by line from the GPU, since tracing failed.");
      }
      return;
    }
    if (failure.kind != Failure::Kind::fault && failure.kind != Failure::Kind::time_limit) throw failure;
    report_.kernels.push_back(failed_kernel(job_.workload.launches.at(step_.launch), failure));
  }

  void publish(report::Kernel& kernel) {
    lines_.quote(kernel);
    if (options_.on_launch) options_.on_launch(report_);
  }

  void take(ServerProcess& /*server*/, const Step& step) {
    const size_t launches = order_.launches.size();
    if (step.launch >= launches || (step.round != Round::counters && report_.kernels.size() != launches))
      reject_turn();
    step_ = step;
    const int rounds = 1 + int{options_.trace} + int{options_.counters};
    const int done = step.round == Round::lines ? rounds - 1 : static_cast<int>(step.round);
    progress_.fraction = (done + (step.launch + step.share) / static_cast<double>(launches)) / rounds;
  }

  void take(ServerProcess& /*server*/, const Measured& measured) {
    report::Kernel& kernel = report_.kernels.emplace_back(
        measured_kernel(job_.workload.launches.at(step_.launch), measured, model_));
    if (step_.launch != 0 && options_.counters) {
      kernel.warnings.emplace_back(
          "L2 was emptied before this launch, as Nsight Compute does. In a prediction it still holds the "
          "earlier launches' data.");
    }
    publish(kernel);
  }

  void take(ServerProcess& server, const Kept& kept) {
    const Order::Buffer& buffer = order_.buffers.at(kept.buffer);
    std::string bytes;
    while (bytes.size() < buffer.bytes) bytes += server.expect<Chunk>().bytes;
    if (options_.on_buffer) options_.on_buffer(buffer.name, std::move(bytes));
  }

  void take(ServerProcess& server, const Logged& logged) {
    if (!plan_) reject_turn();
    if (!replay_) {
      std::vector<uint64_t> sizes(order_.buffers.size());
      std::ranges::transform(order_.buffers, sizes.begin(), &Order::Buffer::bytes);
      replay_.emplace(job_, *plan_, model_, std::move(sizes), gpu_.clock_khz, options_.max_lock_spans);
    }
    report::Kernel& kernel = report_.kernels.at(step_.launch);
    const device::Occupancy occupancy{
        .blocks_per_sm = kernel.occupancy->blocks_per_sm,
        .shared_carve_out = std::min(kernel.occupancy->shared_carve_out, model_.shared_carve_outs.back())};
    add_trace(replay_->run(step_.launch, occupancy, logged, [&] { return server.expect<Chunk>().bytes; }),
              kernel);
    details_.add(kernel, report_.kernels);
    publish(kernel);
  }

  void take(ServerProcess& /*server*/, const LineCounts& counts) {
    report::Kernel& kernel = report_.kernels.at(step_.launch);
    add_line_counts(job_.source, order_.launches[step_.launch].module, counts, kernel);
    publish(kernel);
  }

  void take(ServerProcess& /*server*/, const Done& /*done*/) { progress_.fraction = 1; }
  static void take(ServerProcess& /*server*/, const auto& /*other*/) { reject_turn(); }
  [[noreturn]] static void reject_turn() { throw out_of_turn(); }

  const Job& job_;
  const Options& options_;
  Progress& progress_;
  std::stop_token stop_;
  SourceLines lines_;
  std::optional<TracePlan> plan_;
  GpuFacts gpu_;
  device::Device model_;
  Order order_;
  Step step_;
  std::optional<Replay> replay_;
  report::Report report_;
  report::DetailBudget details_;
};

}  // namespace

report::Report measure(const Job& job, const Options& options, Progress& progress,
                       const std::stop_token& stop) {
  if (job.workload.launches.empty()) throw InputError("there is no launch to measure");
  check_contents_given(job, stop);
  try {
    return Measurer(job, options, progress, stop).run();
  } catch (const Failure& failure) {
    raise_failure(failure, options.target);
  }
}

std::string device_file_from_gpu(const Target& target, const std::stop_token& stop) {
  try {
    ServerProcess server(target, patience_for({}), stop);
    return device_file_of(introduce(server, {target.gpu}));
  } catch (const Failure& failure) {
    raise_failure(failure, target);
  }
}

}  // namespace warpglass::measure

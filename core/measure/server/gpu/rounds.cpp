#include <algorithm>
#include <optional>

#include "core/measure/server/caller.h"
#include "core/measure/server/gpu/cupti.h"
#include "core/measure/server/gpu/line_profiler.h"
#include "core/measure/server/gpu/range_profiler.h"
#include "core/measure/server/gpu/stage.h"
#include "core/measure/server/serve.h"
#include "core/measure/trace/log.h"

namespace warpglass::measure {
namespace {

class Server {
 public:
  explicit Server(Caller& caller) : caller_(caller), request_(caller.expect<Request>()) {}

  void serve() {
    allow_setup();
    gpu_ = open_gpu(request_.gpu);
    if (request_.counters) {
      chip_ = start_profiling(gpu_);
      plan_ = plan_for(gpu_, chip_);
    }
    caller_.send(gpu_.facts);

    order_ = caller_.expect<Order>();
    for (const Order::Buffer& buffer : order_.buffers) {
      std::string& bytes = contents_.emplace_back();
      bytes.reserve(buffer.sent_bytes);
      while (bytes.size() < buffer.sent_bytes) bytes += caller_.expect<Chunk>().bytes;
    }
    count();
    if (order_.log_words != 0) trace();
    if (request_.counters) count_by_line();
  }

 private:
  void allow_setup() {
    const uint32_t seconds = std::max(request_.time_limit_seconds, kMinSetupSeconds);
    caller_.set_deadline(
        std::chrono::seconds(seconds),
        {Failure::Kind::machine, fmt::format("the driver or CUPTI has not answered for {} s", seconds)});
  }

  void begin(Round round, size_t launch, double share = 0) {
    caller_.send(Step{round, static_cast<uint32_t>(launch), share});
    allow_setup();
  }

  void run(const Stage& stage, const Order::KernelLaunch& launch) {
    caller_.set_deadline(std::chrono::seconds(request_.time_limit_seconds),
                         {Failure::Kind::time_limit, fmt::format("the kernel was still running after {} s",
                                                                 request_.time_limit_seconds)});
    stage.run(launch);
    allow_setup();
  }

  void send_memory(CUdeviceptr address, uint64_t bytes) {
    for (uint64_t sent = 0; sent < bytes; sent += kChunkBytes) {
      Chunk chunk{std::string(std::min<uint64_t>(bytes - sent, kChunkBytes), '\0')};
      WARPGLASS_CU(cuMemcpyDtoH, chunk.bytes.data(), address + sent, chunk.bytes.size());
      caller_.send(std::move(chunk));
    }
  }

  static Measured describe(const Stage& stage, const Order::KernelLaunch& launch) {
    CUfunction function = stage.function_of(launch);
    int registers = 0;
    int shared = 0;
    int blocks = 0;
    WARPGLASS_CU(cuFuncGetAttribute, &registers, CU_FUNC_ATTRIBUTE_NUM_REGS, function);
    WARPGLASS_CU(cuFuncGetAttribute, &shared, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, function);
    WARPGLASS_CU(cuOccupancyMaxActiveBlocksPerMultiprocessor, &blocks, function,
                 static_cast<int>(volume(launch.block)), size_t{launch.shared_bytes});
    return {static_cast<uint32_t>(registers), static_cast<uint32_t>(shared), static_cast<uint32_t>(blocks)};
  }

  // The first run is unprofiled, so that a fault or a hang is known to be the kernel's own.
  Measured count_launch(const Stage& stage, const CacheEvictor& evictor, size_t index) {
    const Order::KernelLaunch& launch = order_.launches[index];
    const auto run_once = [&] { run(stage, launch); };
    Measured measured = describe(stage, launch);
    const Snapshot snapshot(order_, stage);
    measured.carve_out = observe_carve_out(run_once);
    measured.output = caller_.take_printed();
    for (uint32_t repeat = 0; repeat < order_.repeats; ++repeat) {
      const auto prepare = [&](uint32_t pass) {
        begin(Round::counters, index,
              (repeat + std::min(1.0, 1.0 * pass / plan_->passes())) / order_.repeats);
        snapshot.restore();
        evictor.evict();
      };
      Collection collection = collect_counters(gpu_, *plan_, prepare, run_once);
      measured.passes = collection.passes;
      measured.repeats.push_back(std::move(collection.counters));
    }
    caller_.take_printed();
    return measured;
  }

  void count() {
    begin(Round::counters, 0);
    std::optional<CacheEvictor> evictor;
    if (plan_) evictor.emplace(gpu_.facts.l2_bytes);
    const Stage stage(order_, contents_,
                      [](const Order::Module& module) { return load_module(module.plain); });
    for (size_t index = 0; index < order_.launches.size(); ++index) {
      begin(Round::counters, index);
      if (plan_) {
        caller_.send(count_launch(stage, *evictor, index));
        continue;
      }
      Measured measured = describe(stage, order_.launches[index]);
      run(stage, order_.launches[index]);
      measured.output = caller_.take_printed();
      caller_.send(std::move(measured));
    }
    for (uint32_t index = 0; index < order_.buffers.size(); ++index) {
      if (!order_.buffers[index].is_kept) continue;
      caller_.send(Kept{index});
      send_memory(stage.addresses()[index], order_.buffers[index].bytes);
    }
  }

  void trace() {
    begin(Round::trace, 0);
    const Stage stage(order_, contents_,
                      [](const Order::Module& module) { return load_module(module.traced); });
    const uint64_t capacity = order_.log_words + log::kLongestRecord;
    const Allocation words(8 * capacity, "the trace's log (see --trace-mib)");
    for (size_t index = 0; index < order_.launches.size(); ++index) {
      begin(Round::trace, index);
      const Order::KernelLaunch& launch = order_.launches[index];
      CUdeviceptr address = 0;
      size_t bytes = 0;
      WARPGLASS_CU(cuModuleGetGlobal, &address, &bytes, stage.module_of(launch), log::kTableName);
      std::vector<uint64_t> table(std::max<size_t>(bytes / 8, log::shared_arrays));
      table[log::capacity] = order_.log_words;
      table[log::address] = words.address();
      WARPGLASS_CU(cuMemcpyHtoD, address, table.data(), bytes);
      run(stage, launch);
      WARPGLASS_CU(cuMemcpyDtoH, table.data(), address, bytes);
      const uint64_t written = std::min(table[log::cursor], capacity);
      caller_.send(Logged{written, table, stage.addresses()});
      send_memory(words.address(), 8 * written);
    }
  }

  void count_by_line() {
    begin(Round::lines, 0);
    LineProfiler profiler(gpu_, chip_);
    const Stage stage(order_, contents_,
                      [&](const Order::Module& module) { return profiler.load(module.plain); });
    for (size_t index = 0; index < order_.launches.size(); ++index) {
      begin(Round::lines, index);
      const Order::KernelLaunch& launch = order_.launches[index];
      caller_.send(profiler.collect(stage.module_of(launch), [&] { run(stage, launch); }));
    }
  }

  Caller& caller_;
  Request request_;
  OpenGpu gpu_;
  std::string chip_;
  std::optional<MetricPlan> plan_;
  Order order_;
  std::vector<std::string> contents_;
};

}  // namespace

void serve_gpu(Caller& caller) { Server(caller).serve(); }

}  // namespace warpglass::measure

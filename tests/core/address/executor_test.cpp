// The expressions, evaluated, must give the addresses that the executor really touches.

#include <gmock/gmock.h>

#include <cstring>
#include <map>

#include "core/address/addresses.h"
#include "core/device/device_file.h"
#include "core/ptx/parser.h"
#include "core/sim/gpu.h"
#include "tests/core/address/kernels.h"

namespace warpglass::address {
namespace {

constexpr int32_t kN = 7;
constexpr Dim3 kGrid{3, 1, 1};
constexpr Dim3 kBlock{40, 1, 1};
constexpr uint64_t kBufferBytes = 1 << 16;

int32_t element_of_b(uint64_t index) { return static_cast<int32_t>(index * 37 % 101); }

/// For each memory instruction, block and thread, its addresses in order.
struct Recorder : events::Observer {
  void observe_sm(unsigned /*worker*/, const events::SmBatch& batch) override {
    for (const events::Request& request : batch.requests) {
      events::for_each_bit(request.shape->mask, [&](uint32_t lane) {
        const uint32_t block = batch.blocks[request.slot], thread = request.warp * kWarpSize + lane;
        addresses[{request.instruction, block, thread}].push_back(
            launch::buffer_address(request.buffer) + request.origin + request.shape->offsets[lane]);
      });
    }
  }
  void observe_l2(std::span<const events::L2Access> /*accesses*/) override {}
  void observe_sync(std::span<const events::SyncEvent> /*events*/) override {}

  std::map<std::array<uint32_t, 3>, std::vector<int64_t>> addresses;
};

launch::Workload workload_for(const ptx::Module& module) {
  const auto fill = [](std::span<std::byte> bytes) {
    for (size_t i = 0; i < bytes.size() / 4; ++i) {
      const int32_t value = element_of_b(i);
      std::memcpy(&bytes[4 * i], &value, sizeof value);
    }
  };
  const std::array<uint64_t, 3> arguments{launch::buffer_address(0), launch::buffer_address(1), kN};
  launch::BoundLaunch bound{.kernel = ptx::kernels_of(module).at(0), .grid = kGrid, .block = kBlock};
  const auto bytes = std::as_bytes(std::span(arguments)).first(bound.kernel.parameter_bytes);
  bound.parameters.assign(bytes.begin(), bytes.end());
  return {
      .buffers = {{.name = "a", .bytes = kBufferBytes}, {.name = "b", .bytes = kBufferBytes, .fill = fill}},
      .launches = {bound}};
}

/// The loop counters j and k on a thread's nth visit to the kernel's nth access.
using Counters = std::function<std::pair<int64_t, int64_t>(size_t access, int64_t visit)>;

void expect_agreement(const std::string& body, const Counters& counters) {
  const ptx::Module module = ptx::parse(kernel_with(body), "k.ptx");
  const launch::Workload workload = workload_for(module);
  const sim::Program program =
      sim::decode(module, workload, workload.launches[0], device::load_device("a100"), {});
  Recorder recorder;
  sim::Gpu gpu(device::load_device("a100"), workload, 1);
  ASSERT_EQ(gpu.run(program, workload.launches[0], recorder, {.step_budget = 1'000'000}).status,
            sim::Outcome::Status::completed);

  const auto accesses = describe_accesses(module, workload.launches[0].kernel);
  ASSERT_EQ(recorder.addresses.size(), accesses.size() * volume(kGrid) * volume(kBlock));
  Bindings bindings{.block_size = kBlock, .grid_size = kGrid};
  bindings.names = {{"a", launch::buffer_address(0)}, {"b", launch::buffer_address(1)}, {"n", kN}};
  bindings.load = [](ptx::Space, uint64_t at, ptx::Type) {
    return element_of_b((at - launch::buffer_address(1)) / 4);
  };
  for (const auto& [who, addresses] : recorder.addresses) {
    const auto access =
        std::ranges::find(accesses, program.memory_instructions[who[0]].index, &Access::instruction);
    ASSERT_NE(access, accesses.end());
    bindings.block[0] = who[1];
    bindings.thread[0] = who[2];
    for (int64_t visit = 0; visit < std::ssize(addresses); ++visit) {
      std::tie(bindings.names["j"], bindings.names["k"]) = counters(access - accesses.begin(), visit);
      ASSERT_EQ(evaluate(access->formula, bindings), addresses[visit]) << access->expression;
    }
  }
}

std::pair<int64_t, int64_t> one_loop(size_t /*access*/, int64_t visit) { return {0, visit}; }

TEST(AgainstTheExecutor, BranchesGathersAndPlainLoops) {
  for (const char* body : {kBranch, kGather, kGridStrideLoop, kHalvingLoop}) expect_agreement(body, one_loop);
}

TEST(AgainstTheExecutor, DivisionsAndBitFields) {
  expect_agreement(R"(sub.s32 %r3, i, 50; mul.hi.s32 %r1, %r3, -1840700269; add.s32 %r1, %r1, %r3;
      shr.u32 %r2, %r1, 31; shr.s32 %r1, %r1, 2; add.s32 %r1, %r1, %r2; add.s32 %r1, %r1, 9; touch %r1;
      bfe.u32 %r1, i, 2, 3; touch %r1; bfi.b32 %r1, t, i, 3, 2; touch %r1; rem.u32 %r1, i, N; touch %r1;
      setp.gt.u32 p, %r3, 20; selp.b32 %r1, t, N, p; @!p add.s32 %r1, %r1, i; touch %r1;)",
                   one_loop);
}

TEST(AgainstTheExecutor, NestedLoops) {
  expect_agreement(kNestedLoops, [](size_t, int64_t visit) { return std::pair(visit / kN, visit % kN); });
}

TEST(AgainstTheExecutor, AnUnrolledLoopAndItsRemainder) {
  expect_agreement(kUnrolledLoop, [](size_t access, int64_t visit) {
    return std::pair(int64_t{0}, access < 2 ? 2 * visit : kN / 2 * 2 + visit);
  });
}

}  // namespace
}  // namespace warpglass::address

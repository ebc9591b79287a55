#include "tests/core/predict/lock_examples_fixture.h"

namespace warpglass::lock_examples {
namespace {

using ::testing::Each;
using ::testing::EndsWith;
using Words = std::vector<int32_t>;

// Uses of the header that the examples do not make. It is found with no -I.

constexpr auto kUses = R"(
#include <warpglass/lock.cuh>

__global__ void branches(int* counts, warpglass::LockSlot* slots) {
  const int block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  const int id = ((block * blockDim.z + threadIdx.z) * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  const warpglass::LockTable table(slots, 5);
  if (id % 7 == 0) return;
  for (int turn = 0; turn < id % 3; ++turn) {
    if (id % 2 == 0) {
      int* mine[6];
      for (int k = 0; k < id % 5; ++k) mine[k] = &counts[(id + k * k) % 8];
      warpglass::with_locks(table, mine, id % 5, [&] { for (int k = 0; k < id % 5; ++k) ++*mine[k]; });
    } else {
      int* mine = &counts[id % 8];
      warpglass::with_locks(table, {mine, counts, (const char*)mine}, [&] { ++*mine; ++counts[0]; });
    }
  }
}

__global__ void too_many(int* counts, warpglass::LockSlot* slots) {
  int* mine[] = {counts, counts + 1};
  warpglass::with_locks({slots, 5}, mine, blockDim.x, [&] { ++*counts; });
}

__global__ void nested(int* counts, warpglass::LockSlot* slots) {
  warpglass::with_locks({slots, 5}, {counts}, [&] { warpglass::with_locks({slots, 5}, {counts}, [] {}); });
})";

class LockHeader : public ::testing::Test {
 protected:
  void SetUp() override {
    if (!compile::find_tool("nvcc")) GTEST_SKIP() << "nvcc is not installed";
  }

  Trial use(const std::string& kernel, const std::string& shape) const {
    return {folder_.write("uses.cu", kUses).string(),
            kernel,
            {{"counts", zeros(8)}, {"locks", zeros(10)}},
            "'counts', 'locks'",
            shape};
  }

 private:
  testing::ScratchFolder folder_;
};

TEST_F(LockHeader, WorksInDivergentCodeAndInBlocksOfAnyShape) {
  Words expected(8);
  for (int id = 0; id < 4 * 45; ++id) {
    const int turns = id % 7 == 0 ? 0 : id % 3;
    if (id % 2 == 0) {
      for (int k = 0; k < id % 5; ++k) expected[(id + k * k) % 8] += turns;
    } else {
      expected[id % 8] += turns;
      expected[0] += turns;
    }
  }
  const Trial trial = use("branches", "grid = [1, 2, 2]\nblock = [5, 3, 3]");
  for (const char* scheduling : kSchedulers) {
    expect_completion(trial, scheduling, [&](const Ending& ending) {
      EXPECT_EQ(ending.buffers.at("counts"), expected);
      for (const report::Line& line : ending.kernel.lines) EXPECT_THAT(line.file, EndsWith("uses.cu"));
    });
  }
}

TEST_F(LockHeader, MisuseIsAFault) {
  for (const char* kernel : {"too_many", "nested"}) {
    for_each_seed(use(kernel, "grid = [1]\nblock = [3]"), "independent",
                  [](const Ending& ending) { EXPECT_EQ(ending.kernel.status, report::Status::fault); });
  }
}

}  // namespace
}  // namespace warpglass::lock_examples

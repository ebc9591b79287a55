#include "tests/core/predict/lock_examples_fixture.h"

namespace warpglass::lock_examples {
namespace {

using ::testing::Each;
using ::testing::EndsWith;
using ::testing::Ge;
using ::testing::IsEmpty;
using ::testing::Not;
using Words = std::vector<int32_t>;

const std::string kExampleFolder = WARPGLASS_SOURCE_DIR "/resources/examples/";

void expect_hang(const Trial& trial, const std::string& scheduling, const std::string& status,
                 const std::string& cause) {
  for_each_seed(trial, scheduling, [&](const Ending& ending) {
    EXPECT_EQ(name_of(ending.kernel.status), status);
    EXPECT_EQ(ending.kernel.hang ? name_of(ending.kernel.hang->cause) : "", cause);
  });
}

// The examples. Each is crowded, so that a lock that excluded nobody would lose updates in every warp.

constexpr int kThreads = 140;  // the last four return at once

constexpr int kAccounts = 24;

constexpr int kOpeningBalance = 25;

constexpr int kBuckets = 7;

constexpr int kSide = 6;

constexpr int kTriangles = 2 * kSide * kSide;

std::string random_below(int bound) {
  return fmt::format("count = {}, fill = 'random', min = 0, max = {}", kThreads, bound - 1);
}

/// `lock` is how the kernel's name ends, and `slots` is the size of the stealing lock's table.
Trial with_lock(Trial trial, const std::string& lock, int slots) {
  trial.source = kExampleFolder + trial.source;
  trial.kernel += lock;
  trial.buffers["locks"] = zeros(std::max(2 * slots, kTriangles));
  trial.arguments = fmt::format("{}, {}, 'locks'", kThreads, trial.arguments);
  if (lock == "stealing") trial.arguments += fmt::format(", {}", slots);
  return trial;
}

Trial bank(const std::string& lock, int slots = 0) {
  return with_lock({"bank.ptx",
                    "transfer_",
                    {{"from", random_below(kAccounts)},
                     {"to", random_below(kAccounts)},
                     {"balances", fmt::format("count = {}, fill = {}", kAccounts, kOpeningBalance)}},
                    "'from', 'to', 'balances'"},
                   lock, slots);
}

Trial hash_table(const std::string& lock, int slots = 0) {
  return with_lock({"hash_table.ptx",
                    "insert_",
                    {{"keys", random_below(40)}, {"heads", zeros(kBuckets)}, {"nodes", zeros(3 * kThreads)}},
                    fmt::format("'keys', {}, 'heads', 'nodes'", kBuckets)},
                   lock, slots);
}

Trial mesh(const std::string& lock, int slots = 0) {
  Trial trial = with_lock({"mesh.ptx",
                           "smooth_",
                           {{"vertices", random_below((kSide + 1) * (kSide + 1))},
                            {"mesh", fmt::format("count = {}, fill = 'iota'", 2 * kTriangles)}},
                           fmt::format("'vertices', {}, 'mesh'", kSide)},
                          lock, slots);

  return trial;
}

void check_bank(const Ending& ending) {
  const Words& balances = ending.buffers.at("balances");
  EXPECT_EQ(std::reduce(balances.begin(), balances.end()), kAccounts * kOpeningBalance);
  EXPECT_THAT(balances, Each(Ge(0)));
  EXPECT_THAT(balances, Not(Each(kOpeningBalance)));
}

void check_hash_table(const Ending& ending) {
  std::map<int32_t, int32_t> expected;
  for (const int32_t key : ending.buffers.at("keys")) ++expected[key];
  std::map<int32_t, int32_t> found;
  const Words& nodes = ending.buffers.at("nodes");
  for (int bucket = 0; bucket < kBuckets; ++bucket) {
    for (size_t link = ending.buffers.at("heads")[bucket]; link != 0; link = nodes.at(3 * link - 1)) {
      const int32_t key = nodes.at(3 * link - 3);
      EXPECT_EQ(key % kBuckets, bucket);
      ASSERT_TRUE(found.emplace(key, nodes.at(3 * link - 2)).second) << key << " is there twice";
    }
  }
  EXPECT_EQ(found, expected);
}

/// Works from each triangle to its corners, where the kernel goes from a vertex to its triangles.
void check_mesh(const Ending& ending) {
  const Words& vertices = ending.buffers.at("vertices");
  const Words& fields = ending.buffers.at("mesh");
  int32_t mass = 0;
  for (size_t triangle = 0; triangle < kTriangles; ++triangle) {
    const size_t column = triangle / 2 % kSide;
    const size_t row = triangle / 2 / kSide;
    const size_t edge_row = row + triangle % 2;
    const size_t apex_row = row + 1 - triangle % 2;
    const size_t apex_column = column + (column + apex_row) % 2;
    const auto visits_at = [&](size_t x, size_t y) {
      return std::ranges::count(vertices, y * (kSide + 1) + x);
    };
    const auto visits =
        visits_at(column, edge_row) + visits_at(column + 1, edge_row) + visits_at(apex_column, apex_row);
    EXPECT_EQ(fields[2 * triangle + 1], 2 * triangle + 1 + visits) << "visits of triangle " << triangle;
    mass += fields[2 * triangle];
  }
  EXPECT_EQ(mass, kTriangles * (kTriangles - 1));
}

struct Example {
  const char* name;
  Trial (*trial)(const std::string& lock, int slots);
  void (*check)(const Ending&);

  friend std::ostream& operator<<(std::ostream& out, const Example& example) { return out << example.name; }
};

class LockExample : public ::testing::TestWithParam<Example> {};

INSTANTIATE_TEST_SUITE_P(Each, LockExample,
                         ::testing::Values(Example{"Bank", bank, check_bank},
                                           Example{"HashTable", hash_table, check_hash_table},
                                           Example{"Mesh", mesh, check_mesh}),
                         ::testing::PrintToStringParamName());

TEST_P(LockExample, TheNaiveLockWorksOnIndependentLanes) {
  expect_completion(GetParam().trial("naive", 0), "independent", GetParam().check);
}

TEST_P(LockExample, TheNaiveLockDeadlocksInLockstep) {
  expect_hang(GetParam().trial("naive", 0), "lockstep", "deadlock", "reconvergence");
}

TEST_P(LockExample, OneLaneAtATimeWorksUnderBothSchedulers) {
  for (const char* scheduling : kSchedulers) {
    expect_completion(GetParam().trial("one_lane", 0), scheduling, GetParam().check);
  }
}

TEST_P(LockExample, StealingWorksUnderBothSchedulersWithATableOfAnySize) {
  for (const char* scheduling : kSchedulers) {
    for (const int slots : {1, 13, 1024}) {
      expect_completion(GetParam().trial("stealing", slots), scheduling, GetParam().check);
    }
  }
}

Trial two_threads_pay_each_other(const std::string& lock, const std::string& shape) {
  Trial trial = bank(lock, 1024);
  trial.buffers["from"] = "values = [0, 1]";
  trial.buffers["to"] = "values = [1, 0]";
  trial.shape = shape;
  return trial;
}

TEST(LockExamples, LocksTakenInOppositeOrdersDeadlock) {
  expect_hang(two_threads_pay_each_other("unordered", "grid = [1]\nblock = [2]"), "independent", "deadlock",
              "lock_cycle");
}

TEST(LockExamples, RetryingInStepLivelocks) {
  expect_hang(two_threads_pay_each_other("retrying", "grid = [1]\nblock = [2]"), "lockstep", "livelock",
              "livelock");
}

TEST(LockExamples, OneStealEndsThatTieInFavourOfTheLowerLane) {
  for (const char* scheduling : kSchedulers) {
    expect_completion(two_threads_pay_each_other("stealing", "grid = [1]\nblock = [2]"), scheduling,
                      [](const Ending& ending) {
                        std::vector<uint64_t> robbed;
                        for (const report::Lock& lock : ending.kernel.locks.value()) {
                          for (const report::LockSpan& span : lock.spans) {
                            if (span.stolen.value_or(false)) robbed.push_back(span.thread);
                          }
                        }
                        EXPECT_THAT(robbed, ::testing::ElementsAre(1));
                      });
  }
}

TEST(LockExamples, WarpsThatCannotStealFromEachOtherStillFinish) {
  for (const char* scheduling : kSchedulers) {
    expect_completion(two_threads_pay_each_other("stealing", "grid = [2]\nblock = [1]"), scheduling,
                      [](const Ending& ending) { EXPECT_EQ(ending.kernel.lock_tables.at(0).steals, 0U); });
  }
}

TEST(LockExamples, OnlyASmallTableHasFalseConflicts) {
  for (const int slots : {4, 4096}) {
    expect_completion(hash_table("stealing", slots), "independent", [&](const Ending& ending) {
      const report::LockTable& table = ending.kernel.lock_tables.at(0);
      EXPECT_GT(table.true_conflicts, 0U);
      EXPECT_EQ(table.false_conflicts > 0U, slots < kBuckets);
    });
  }
}

TEST(LockExamples, ReportsNameTheCallerAndNeverTheHeader) {
  expect_completion(bank("stealing", 64), "independent", [](const Ending& ending) {
    ASSERT_THAT(ending.kernel.locks.value(), Not(IsEmpty()));
    for (const report::Lock& lock : *ending.kernel.locks) EXPECT_THAT(lock.file, EndsWith("bank.cu"));
    for (const report::Line& line : ending.kernel.lines) EXPECT_THAT(line.file, EndsWith("bank.cu"));
  });
}

TEST(LockExamples, AnEmptyOrDirtyTableIsAFault) {
  Trial dirty = bank("stealing", 8);
  dirty.buffers["locks"] = "count = 16, fill = 7";
  for (const Trial& trial : {dirty, bank("stealing", 0)}) {
    for_each_seed(trial, "independent",
                  [](const Ending& ending) { EXPECT_EQ(ending.kernel.status, report::Status::fault); });
  }
}

}  // namespace
}  // namespace warpglass::lock_examples

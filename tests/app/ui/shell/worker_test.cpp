#include <gmock/gmock.h>

#include <future>
#include <stdexcept>

#include "app/ui/shell/worker.h"

namespace warpglass::ui {
namespace {

TEST(Worker, DeliversWhatAFailingTaskPostedBeforeItsError) {
  std::vector<std::string> delivered;
  Worker worker([&](const std::string& message) { delivered.push_back(message); });
  worker.start([&](TaskContext& context) -> Outcome {
    context.post([&] { delivered.emplace_back("first launch"); });
    throw std::runtime_error("second launch");
  });
  while (!worker.is_idle()) worker.poll();
  EXPECT_THAT(delivered, ::testing::ElementsAre("first launch", "second launch"));
}

TEST(Worker, DropsTheOutcomeOfATaskThatFinishesAfterItWasReplaced) {
  std::vector<std::string> delivered;
  std::promise<void> release;
  Worker worker([&](const std::string& message) { delivered.push_back(message); });
  worker.start([&](TaskContext&) {
    release.get_future().wait();
    return [&] { delivered.emplace_back("stale"); };
  });
  worker.start([](TaskContext&) -> Outcome { throw std::runtime_error("newest"); });
  while (worker.is_busy()) worker.poll();
  release.set_value();
  while (!worker.is_idle()) worker.poll();
  EXPECT_THAT(delivered, ::testing::ElementsAre("newest"));
}

}  // namespace
}  // namespace warpglass::ui

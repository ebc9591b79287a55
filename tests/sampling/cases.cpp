#include "tests/sampling/cases.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <random>

#include "core/device/device_file.h"

namespace warpglass::testing {
namespace {

constexpr auto kLaunchFolder = WARPGLASS_SOURCE_DIR "/tests/sampling/launches";
constexpr std::array kDevices{"a100", "h100", "rtx3090", "rtx4090", "t4", "gtx1660-super", "l4", "rtx5070"};

// In the units of sim::Tally.
constexpr double kTargetWork = 280e6;
constexpr double kMissWork = 5;  // A line access that reaches L2.

/// The standard fixes the engine's output, but not a distribution's. Operands are evaluated in no fixed order
/// either, so each draw needs a statement of its own.
class Draws {
 public:
  explicit Draws(uint64_t seed) : engine_(seed) {}

  uint32_t between(uint32_t low, uint32_t high) { return low + engine_() % (high - low + 1); }
  uint32_t one_of(std::initializer_list<uint32_t> values) {
    return values.begin()[engine_() % values.size()];
  }

 private:
  std::mt19937_64 engine_;
};

/// A launch whose first three arguments are `auto` buffers.
launch::LaunchSpec launch_of(const std::string& kernel, const Dim3& grid, const Dim3& block,
                             std::initializer_list<uint32_t> numbers) {
  launch::LaunchSpec launch{
      .kernel = kernel, .grid = grid, .block = block, .arguments = {{"auto"}, {"auto"}, {"auto"}}};
  for (const uint32_t number : numbers) launch.arguments.push_back({std::to_string(number)});
  return launch;
}

/// The share of trips in which something with that period happens.
double share_of(uint32_t period, uint32_t trips) {
  return period == 0 ? 0 : std::ceil(static_cast<double>(trips) / period) / trips;
}

launch::LaunchSpec draw_strided(Draws& draws, uint32_t l2_floats) {
  const uint32_t block = draws.one_of({64, 96, 128, 256, 512, 1024});
  const uint32_t threads = block - draws.one_of({0, 0, 7, 32});
  const uint32_t size = l2_floats / 4 * draws.one_of({2, 3, 5, 8, 24}) + draws.one_of({0, 1000});
  const uint32_t table_size = l2_floats / 8 * draws.one_of({1, 4, 8, 16});
  const uint32_t trips = draws.one_of({3, 10, 40, 150, 600});
  const uint32_t spread = draws.one_of({1, 1, 2, 5});
  const uint32_t lane_stride = draws.one_of({1, 1, 2, 3, 8});
  const uint32_t gather_period = draws.one_of({0, 0, 4, 32});
  const uint32_t store_period = draws.one_of({0, 1, 2, 16});
  const uint32_t barrier_period = draws.one_of({0, 1, 8});
  const uint32_t overlap = draws.one_of({1, 1, 2, 4});
  const bool strides_by_grid = draws.between(0, 1) == 1;

  constexpr double kInstructionWork = 8;
  const double trip_work = kInstructionWork +
                           (1 + kMissWork * lane_stride) * (1 + share_of(store_period, trips)) +
                           (1 + kMissWork * 32) * share_of(gather_period, trips);
  const double block_work = trip_work * trips * (1 + spread) / 2 * threads / 32;
  const auto grid = static_cast<uint32_t>(kTargetWork / block_work);
  const uint32_t span = block * lane_stride;
  const uint32_t block_stride = span * (strides_by_grid ? 1 : trips) / overlap;
  return launch_of(
      "strided", {grid, 1, 1}, {block, 1, 1},
      {size, table_size, threads, trips, spread, lane_stride, block_stride,
       strides_by_grid ? grid * block_stride : span, gather_period, store_period, barrier_period});
}

launch::LaunchSpec draw_panels(Draws& draws) {
  const uint32_t height = draws.one_of({2, 4, 8, 16});
  const uint32_t columns = draws.between(8, 160);
  const uint32_t width = 32 * columns - draws.one_of({0, 0, 8, 13});
  const uint32_t steps = draws.one_of({12, 50, 200, 500});
  const uint32_t shared_reads = draws.one_of({1, 4, 16});
  const uint32_t is_triangular = draws.one_of({0, 0, 1});
  const uint32_t has_barriers = draws.one_of({0, 1, 1});

  constexpr double kInstructionWork = 6;
  const double step_work = kInstructionWork + 2 * (1 + kMissWork) + 2.5 * shared_reads;
  const double row_work = step_work * steps * height * columns / (1 + is_triangular);
  return launch_of("panels", {columns, static_cast<uint32_t>(kTargetWork / row_work), 1}, {32, height, 1},
                   {width, steps, shared_reads, is_triangular, has_barriers});
}

Case generated_case(uint32_t number) {
  Draws draws(number);
  const std::string device = kDevices[draws.between(0, kDevices.size() - 1)];
  const uint32_t l2_floats = device::load_device(device).l2.bytes / sizeof(float);
  const launch::LaunchSpec launch = number % 2 == 1 ? draw_strided(draws, l2_floats) : draw_panels(draws);
  return {fmt::format("generated_{:02}_{}{}", number, launch.kernel, number % 3 == 0 ? "_held_out" : ""),
          {.source = std::filesystem::path(kLaunchFolder) / "generated.cu",
           .device = device,
           .launches = {launch}}};
}

}  // namespace

std::vector<Case> written_cases() {
  std::vector<Case> cases;
  for (const auto& entry : std::filesystem::directory_iterator(kLaunchFolder)) {
    if (entry.path().extension() == ".toml")
      cases.push_back({entry.path().stem().string(), launch::read_launch_file(entry.path())});
  }
  std::ranges::sort(cases, {}, &Case::name);
  return cases;
}

std::vector<Case> generated_cases() {
  constexpr uint32_t kCount = 12;
  std::vector<Case> cases;
  for (uint32_t number = 1; number <= kCount; ++number) cases.push_back(generated_case(number));
  return cases;
}

}  // namespace warpglass::testing

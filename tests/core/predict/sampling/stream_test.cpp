#include "core/predict/sampling/stream.h"

#include <gtest/gtest.h>

#include <random>
#include <set>

#include "core/base/errors.h"

namespace warpglass::sampling {
namespace {

std::vector<Stream> streams_of_lanes(events::Operation operation, uint8_t width, int64_t stride) {
  events::Shape shape;
  shape.mask = events::kAllLanes;
  shape.width = width;
  for (uint32_t lane = 0; lane < kWarpSize; ++lane) shape.offsets[lane] = lane * stride;
  events::measure_sectors(shape);
  std::vector<Stream> streams;
  add_streams({.by = {.operation = operation}, .start = 4096}, shape, streams);
  return streams;
}

TEST(Streams, SpanTheGapsThatHoldNoWholeSector) {
  for (const auto operation : {events::Operation::load, events::Operation::store}) {
    for (const int64_t stride : {0, 4, -4, 12, 32}) {
      const std::vector<Stream> streams = streams_of_lanes(operation, 4, stride);
      ASSERT_EQ(streams.size(), 1) << stride;
      EXPECT_EQ(streams[0].start, 4096 + std::min<int64_t>(31 * stride, 0));
      EXPECT_EQ(streams[0].bytes, 31 * std::abs(stride) + 4);
    }
    EXPECT_EQ(streams_of_lanes(operation, 4, 36).size(), 32);
  }
}

TEST(Streams, KnowWhichWordsAStoreFills) {
  const auto words = [](uint8_t width, int64_t stride, int64_t address) {
    std::vector<LineTouch> touches;
    streams_of_lanes(events::Operation::store, width, stride).at(0).add_iteration(address, 0, {1}, touches);
    return touches.at(0).words;
  };
  EXPECT_EQ(words(4, 4, 0), 0xFFFFFFFF);
  EXPECT_EQ(words(4, 8, 4), 0xAAAAAAAA);
  EXPECT_EQ(words(8, 16, 0), 0x33333333);
  EXPECT_EQ(words(1, 1, 2), 0xFE);
  EXPECT_EQ(words(2, 4, 0), 0);
}

TEST(Streams, MergeOnlyIfTheyTouchAndRepeatAlikeAtOneTime) {
  const auto merged_with = [](const auto& change) {
    std::vector<Stream> streams{{.start = 128, .bytes = 128}, {.start = 0, .bytes = 128}};
    change(streams[0]);
    merge_streams(streams);
    return streams.size() == 1 ? streams[0].bytes : 0;
  };
  EXPECT_EQ(merged_with([](Stream&) {}), 256);
  EXPECT_EQ(merged_with([](Stream& stream) { stream.start += 31; }), 287);
  EXPECT_EQ(merged_with([](Stream& stream) { stream.start += 32; }), 0);
  EXPECT_EQ(merged_with([](Stream& stream) { stream.step = 1000; }), 0);
  EXPECT_EQ(merged_with([](Stream& stream) { stream.location = 1; }), 0);
  EXPECT_EQ(merged_with([](Stream& stream) { stream.repeats[2] = {256, 2}; }), 0);
}

TEST(Streams, HaveTheFootprintOfAllTheirRepeats) {
  std::mt19937 random(1);
  for (int round = 0; round < 300; ++round) {
    Stream stream{.start = static_cast<int64_t>((1 << 20) + random() % 128),
                  .bytes = static_cast<int64_t>(1 + random() % 80)};
    std::set<int64_t> starts{stream.start};
    for (const uint32_t dimension : {1, 2, 3, 5}) {
      const int64_t unit = std::array{1, -7, 64, 100, -200}[random() % 5];
      const auto [stride, count, steps] =
          stream.repeats[dimension] = {unit * static_cast<int64_t>(random() % 9), 1 + random() % 4};
      for (const int64_t start : std::set(starts)) {
        for (uint64_t turn = 1; turn < count; ++turn)
          starts.insert(start + stride * static_cast<int64_t>(turn));
      }
    }
    analysis::SectorSet expected;
    for (const int64_t start : starts) expected.add_bytes(start, start + stream.bytes);
    analysis::SectorSet found;
    add_footprint(stream, found, {});
    for (events::LineId line = *starts.begin() / kLineBytes - 2; line < *starts.rbegin() / kLineBytes + 3;
         ++line)
      ASSERT_EQ(found.sectors_of(line), expected.sectors_of(line)) << round;
  }
}

TEST(Streams, StopAddingAFootprintWhenCancelled) {
  const std::stop_source source;
  source.request_stop();
  analysis::SectorSet footprint;
  const Stream stream{.bytes = 4, .repeats = {{{1000, 50}, {1001, 50}}}};
  EXPECT_THROW(add_footprint(stream, footprint, source.get_token()), Cancelled);
}

}  // namespace
}  // namespace warpglass::sampling

#include "core/predict/sampling/rates.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <numeric>

#include "core/predict/sampling/trend.h"

namespace warpglass::sampling {
namespace {

bool holds_same_blocks(const Reading& before, const Reading& after, size_t sm) {
  return std::ranges::equal(before.placement.sms[sm], after.placement.sms[sm], {}, &sim::Resident::block,
                            &sim::Resident::block);
}

/// Each rank's mean steps between two readings, on the SMs that hold the same `blocks` blocks in both.
std::vector<double> steps_by_rank(const Reading& before, const Reading& after, size_t blocks) {
  std::vector<double> steps(blocks);
  double sms = 0;
  for (size_t sm = 0; sm < before.placement.sms.size(); ++sm) {
    if (before.placement.sms[sm].size() != blocks || !holds_same_blocks(before, after, sm)) continue;
    ++sms;
    for (size_t rank = 0; rank < blocks; ++rank)
      steps[rank] +=
          static_cast<double>(after.placement.sms[sm][rank].steps - before.placement.sms[sm][rank].steps);
  }
  for (double& sum : steps) sum /= std::max(sms, 1.0);
  return sms != 0 ? steps : std::vector<double>();
}

/// The rates on SMs with so many blocks, if enough was seen of them. Blocks that take turns lead and trail
/// within each iteration, so a difference between ranks counts only if it outgrows that.
std::vector<double> rates_by_rank(std::span<const Reading> readings, size_t blocks) {
  Trend mean;
  std::vector<Trend> leads(blocks);
  std::vector<double> steps(blocks);
  double cycles = 0;
  const auto add_point = [&] {
    const double average = std::reduce(steps.begin(), steps.end()) / static_cast<double>(blocks);
    mean.add(cycles, average);
    for (size_t rank = 0; rank < blocks; ++rank) leads[rank].add(average, steps[rank] - average);
  };
  add_point();
  for (size_t next = 1; next < readings.size(); ++next) {
    const std::vector<double> more = steps_by_rank(readings[next - 1], readings[next], blocks);
    if (more.empty()) continue;
    analysis::add_each(steps, more);
    cycles += static_cast<double>(readings[next].tally.cycles - readings[next - 1].tally.cycles);
    add_point();
  }
  if (2 * cycles <= static_cast<double>(readings.back().tally.cycles - readings.front().tally.cycles))
    return {};
  double signal = 0;
  double noise = 0;
  for (const Trend& lead : leads) {
    signal += lead.slope() * lead.slope();
    noise += lead.noise() * lead.noise();
  }
  constexpr double kMinRelativeRate = 0.01;  // a starved block still ends
  std::vector<double> rates;
  for (const Trend& lead : leads) {
    if (mean.slope() > 0)
      rates.push_back(mean.slope() * std::max(kMinRelativeRate, 1 + (signal > noise ? lead.slope() : 0)));
  }
  return rates;
}

/// An idle SM's throughput follows the number of its blocks, and a busy one's does not.
std::vector<double> extended(const std::vector<double>& seen, size_t blocks, double busy_share) {
  std::vector<double> rates = seen;
  rates.resize(blocks, seen.back());
  const double load = static_cast<double>(blocks) / static_cast<double>(seen.size());
  const double total = std::reduce(seen.begin(), seen.end()) * load / (1 - busy_share + busy_share * load);
  const double factor = total / std::reduce(rates.begin(), rates.end());
  for (double& rate : rates) rate *= factor;
  return rates;
}

}  // namespace

Rates rates_over(std::span<const Reading> readings, uint32_t blocks_per_sm) {
  const Reading& before = readings.front();
  const Reading& after = readings.back();
  const auto change = [&](uint64_t sim::Tally::* count) {
    return std::max(1.0, static_cast<double>(after.tally.*count - before.tally.*count));
  };
  const double mean_rate = change(&sim::Tally::steps) / change(&sim::Tally::block_cycles);
  std::vector<double> sms(blocks_per_sm);
  for (const auto& residents : before.placement.sms) {
    if (!residents.empty()) ++sms[residents.size() - 1];
  }
  const double busy_sms = std::max(1.0, std::reduce(sms.begin(), sms.end()));
  const double busy_share =
      std::min(1.0, change(&sim::Tally::busy_cycles) / change(&sim::Tally::cycles) / busy_sms);

  Rates rates;
  for (size_t blocks = 1; blocks <= blocks_per_sm; ++blocks) rates.push_back(rates_by_rank(readings, blocks));
  const size_t usual = std::ranges::max_element(sms) - sms.begin();
  if (rates[usual].empty()) rates[usual].assign(usual + 1, mean_rate);
  double total = 0;
  double resident = 0;
  for (size_t blocks = 0; blocks < blocks_per_sm; ++blocks) {
    if (rates[blocks].empty()) rates[blocks] = extended(rates[usual], blocks + 1, busy_share);
    total += sms[blocks] * std::reduce(rates[blocks].begin(), rates[blocks].end());
    resident += sms[blocks] * static_cast<double>(blocks + 1);
  }
  for (std::vector<double>& ranks : rates) {
    for (double& rate : ranks) rate *= total != 0 ? mean_rate * resident / total : 1;
  }
  return rates;
}

Rates in_lockstep(Rates rates) {
  for (std::vector<double>& ranks : rates)
    std::ranges::fill(ranks, std::reduce(ranks.begin(), ranks.end()) / static_cast<double>(ranks.size()));
  return rates;
}

Spread spread_over(std::span<const Reading> readings) {
  // Over all of the readings, and over each half. By the number of blocks on the SM, and the rank.
  using Slopes = std::array<double, 3>;
  std::map<std::pair<size_t, size_t>, std::vector<Slopes>> alike;
  const auto& sms = readings.front().placement.sms;
  for (size_t sm = 0; sm < sms.size(); ++sm) {
    for (size_t rank = 0; rank < sms[sm].size() && holds_same_blocks(readings.front(), readings.back(), sm);
         ++rank) {
      const auto slope_in = [&](std::span<const Reading> some) {
        Trend trend;
        for (const Reading& reading : some)
          trend.add(static_cast<double>(reading.tally.cycles),
                    static_cast<double>(reading.placement.sms[sm][rank].steps));
        return trend.slope();
      };
      const size_t half = readings.size() / 2;
      alike[{sms[sm].size(), rank}].push_back(
          {slope_in(readings), slope_in(readings.first(half)), slope_in(readings.last(half))});
    }
  }
  double variance = 0;
  double covariance = 0;
  double squares = 0;
  for (const auto& [place, blocks] : alike) {
    Slopes mean{};
    for (const Slopes& slopes : blocks) {
      for (size_t part = 0; part < mean.size(); ++part)
        mean[part] += slopes[part] / static_cast<double>(blocks.size());
    }
    for (const Slopes& slopes : blocks) {
      variance += std::pow(slopes[0] - mean[0], 2);
      covariance += (slopes[1] - mean[1]) * (slopes[2] - mean[2]);
      squares += mean[0] * mean[0];
    }
  }
  if (squares == 0) return {};
  return {std::sqrt(variance / squares), std::sqrt(std::clamp(covariance, 0.0, variance) / squares)};
}

}  // namespace warpglass::sampling

#include "core/analysis/findings/blame.h"

#include <algorithm>
#include <numeric>

namespace warpglass::analysis {
namespace {

constexpr double kMinShareOfWorst = 0.25;

using SiteWeights = std::map<uint32_t, double>;

SiteWeights weights_of_requests(const Evidence& evidence, const Candidate& candidate, Blame blame) {
  SiteWeights weights;
  for (const LineRequests& line : evidence.requests) {
    if (line.location != candidate.location || (!candidate.memory.empty() && line.memory != candidate.memory))
      continue;
    for (const auto& [site, sums] : line.by_site) {
      if (const uint64_t waste = line.waste_of(sums, blame); waste != 0)
        weights[site] += static_cast<double>(waste);
    }
  }
  return weights;
}

SiteWeights weights_of_execution(const Totals& totals, uint32_t location, Blame blame) {
  SiteWeights weights;
  for (uint32_t site = 0; site < totals.issued_by_site.size(); ++site) {
    if (totals.launch.locations[site].first_site != location) continue;
    const events::Issued& issued = totals.issued_by_site[site];
    weights[site] =
        static_cast<double>(blame == Blame::idle_lanes ? issued.idle_lanes : issued.warp_instructions);
    if (blame != Blame::idle_lanes && site < totals.waiting_by_site.size())
      weights[site] += std::reduce(totals.waiting_by_site[site].begin(), totals.waiting_by_site[site].end());
  }
  return weights;
}

}  // namespace

std::vector<uint32_t> blamed_sites(const Evidence& evidence, const Candidate& candidate, Blame blame) {
  SiteWeights weights = weights_of_requests(evidence, candidate, blame);
  if (weights.empty()) weights = weights_of_execution(evidence.totals, candidate.location, blame);
  if (weights.empty()) return {candidate.location};
  std::vector<uint32_t> sites;
  sites.reserve(weights.size());
  for (const auto& [site, weight] : weights) sites.push_back(site);
  std::ranges::stable_sort(sites, std::greater{}, [&](uint32_t site) { return weights.at(site); });
  const double least = kMinShareOfWorst * weights.at(sites.front());
  sites.erase(
      std::find_if(sites.begin() + 1, sites.end(), [&](uint32_t site) { return weights.at(site) <= least; }),
      sites.end());
  return sites;
}

}  // namespace warpglass::analysis

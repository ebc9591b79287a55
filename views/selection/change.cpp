#include "views/selection/change.h"

#include <algorithm>
#include <cmath>

#include "core/report/derived.h"

namespace warpglass::views {

std::string Change::in_words() const {
  return verdict == Verdict::none ? text : text + ' ' + name_of(verdict);
}

std::string Change::marked() const {
  if (verdict == Verdict::none) return text;
  return text + (verdict == Verdict::better ? " ✓" : " ✗");
}

const char* name_of(Verdict verdict) {
  if (verdict == Verdict::none) return "";
  return verdict == Verdict::better ? "better" : "worse";
}

Aim aim_of(std::string_view counter, const report::Counters& one, const report::Counters& other) {
  using namespace report::counter;
  const auto is_among = [&](std::initializer_list<std::string_view> names) {
    return std::ranges::count(names, counter) > 0;
  };
  const auto if_steady = [&](Aim aim, std::initializer_list<std::string_view> parts) {
    const double first = report::sum_of(one, parts).value_or(0);
    const double second = report::sum_of(other, parts).value_or(0);
    return std::abs(first - second) <= 0.01 * first ? aim : Aim::neither;
  };
  // A tile in shared memory takes away the requests that hit, and adds wavefronts; neither is a loss.
  if (counter == kL1HitRate) return if_steady(Aim::higher, {kLoadSectors, kStoreSectors});
  if (counter == kL2HitRate) return if_steady(Aim::higher, {kL2Reads, kL2Writes});
  if (counter == kWavefronts) return if_steady(Aim::lower, {kIdealWavefronts});
  if (counter == kActiveLanes) return Aim::higher;
  // Fewer hits may only mean fewer requests, and more use of shared memory is often the cure.
  if (is_among({kLoadHits, kStoreHits, kL2ReadHits, kIdealGlobalSectors, kIdealWavefronts, kSharedLoads,
                kSharedStores, kSharedAtomics, kMatrixLoads, kMatrixStores, kAsyncCopies}))
    return Aim::neither;
  return report::term_of(counter).definition.empty() ? Aim::neither : Aim::lower;
}

Change change_between(const report::Reading& first, const report::Reading& second,
                      report::CounterTerm::Unit unit, Aim aim) {
  // A comparison takes its unit from its counter's name.
  using enum report::CounterTerm::Unit;
  const char* like =
      unit == percent ? ".pct" : (unit == bytes ? "_bytes.sum" : (unit == count ? ".sum" : ".ratio"));
  const report::ComparedCounter compared{like, first, second};
  Change change{.text = compared.readable_difference(), .amount = compared.difference()};
  change.share = change.amount /
                 (unit == percent ? 100 : std::max({1e-9, std::abs(first.value), std::abs(second.value)}));
  if (aim != Aim::neither && compared.differs())
    change.verdict = (change.amount > 0) == (aim == Aim::higher) ? Verdict::better : Verdict::worse;
  return change;
}

}  // namespace warpglass::views

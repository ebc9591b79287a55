#include "app/ui/shell/features.h"
#include "core/base/errors.h"
#include "views/widgets/report_pane.h"

namespace warpglass::ui {
namespace {

using SharedDetail = std::shared_ptr<const report::Detail>;

/// An answer for more than is asked serves too, so a look at another view costs no replay.
bool covers(report::Query known, const report::Query& asked) {
  if (!asked.arrays) known.arrays.reset(), known.steps.reset();
  return known == asked;
}

class Replays {
 public:
  explicit Replays(Workbench& bench) : bench_(bench), pane_(bench.results.pane()) {}

  void update() {
    const SharedReport shown = pane_.shown();
    const bool is_same_report = std::exchange(report_, shown).lock() == shown;
    const report::Query query = shown && shown->replayer ? pane_.query() : report::Query{};
    if (std::exchange(asked_, query) == query && is_same_report &&
        (!shown || !shown->replayer || pane_.detail()))
      return;
    if (bench_.jobs.is_busy(JobSlot::replay)) bench_.jobs.cancel(JobSlot::replay);
    if (!shown || !shown->replayer) return;
    if (!pane_.detail()) pane_.set_detail(std::make_shared<const report::Detail>());
    if (!query.is_empty() && !covers(pane_.detail()->query, query)) start(shown, query);
  }

 private:
  void start(const SharedReport& shown, const report::Query& query) {
    bench_.jobs.start(JobSlot::replay, {"Replaying", "Replaying"},
                      [this, shown, query, known = pane_.detail()](TaskContext& context) -> Outcome {
                        SharedDetail detail;
                        try {
                          detail = std::make_shared<const report::Detail>(shown->replayer->answer(
                              shown->kernels[query.kernel], query, *known, context.progress, context.stop));
                        } catch (const InputError& error) {
                          detail = std::make_shared<const report::Detail>(
                              report::Detail{query, std::string("The replay failed: ") + error.what()});
                        }
                        return [this, shown, detail] {
                          if (pane_.shown() == shown) pane_.set_detail(detail);
                        };
                      });
  }

  Workbench& bench_;
  views::ReportPane& pane_;
  std::weak_ptr<const report::Report> report_;
  report::Query asked_;
};

}  // namespace

void add_replays(Workbench& bench) {
  bench.results.pane().watch_navigation([replays = std::make_shared<Replays>(bench)] { replays->update(); });
}

}  // namespace warpglass::ui

#include <QKeySequence>

#include "app/ui/chrome.h"
#include "app/ui/features.h"
#include "app/ui/inputs.h"
#include "app/ui/launch_form.h"

namespace warpglass::ui {
namespace {

void predict_outlined(Workbench& bench) {
  const auto task = [&bench, file = bench.form.edited_file(),
                     options = bench.form.options()](TaskContext& context) {
    const auto show_estimate = [&](report::Report estimate) {
      context.post([&bench, shared = std::make_shared<const report::Report>(std::move(estimate))] {
        bench.results.set_estimate(shared);
      });
    };
    const auto run_again = [file](const PredictOptions& changed, TaskContext& later) {
      return predict_launches(file, changed, later.progress, later.stop);
    };
    return [&bench, recipe = Recipe{options, run_again},
            result = std::make_shared<const report::Report>(
                predict_launches(file, options, context.progress, context.stop, show_estimate))] {
      bench.results.set_result(result, recipe);
    };
  };
  bench.jobs.start(Lane::result, {"Preparing", "Predicting"}, task);
}

}  // namespace

void outline_source(Workbench& bench, std::function<void()> then) {
  bench.jobs.cancel(Lane::result);  // also if the form cannot be read
  bench.attempt([&] {
    bench.jobs.start(
        Lane::result, {"Compiling"},
        [&bench, file = bench.form.file_to_outline(), then = std::move(then)](TaskContext& context) {
          return [&bench, then, outline = outline_of(file, context.stop)] {
            bench.form.set_outline(outline);
            if (then) bench.attempt(then);
          };
        });
  });
}

// The source may have changed on disk, or the flags in the form, so its kernels are listed afresh.
void predict(Workbench& bench) {
  bench.form.commit_kernel();
  outline_source(bench, [&bench] { predict_outlined(bench); });
}

void add_predicting(Workbench& bench, QMenu& menu) {
  bench.form.on_predict = [&bench] {
    bench.results.banner().hide();
    predict(bench);
  };
  bench.form.on_unknown_kernel = [&bench] {
    bench.results.banner().hide();
    outline_source(bench);
  };
  bench.add_action(menu, "&Predict", Qt::Key_F5, bench.form.on_predict,
                   [&bench] { return !bench.form.isHidden(); });
  bench.add_action(
      menu, "&Cancel", Qt::Key_Escape, [&bench] { bench.jobs.cancel_all(); },
      [&bench] { return bench.jobs.can_cancel(); });
  // An estimate never outlasts its run, however that ends.
  bench.watch([&bench] {
    if (!bench.jobs.is_busy(Lane::result)) bench.results.set_estimate(nullptr);
  });
}

}  // namespace warpglass::ui

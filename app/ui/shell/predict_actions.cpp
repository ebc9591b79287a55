#include <QKeySequence>

#include "app/ui/launch_form/launch_form.h"
#include "app/ui/shell/chrome.h"
#include "app/ui/shell/features.h"
#include "app/ui/shell/inputs.h"

namespace warpglass::ui {
namespace {

std::optional<report::Conditions> compared_conditions(const Workbench& bench) {
  const SharedReport& other = bench.results.other_report();
  return other ? report::conditions_of(*other) : std::nullopt;
}

void predict_outlined(Workbench& bench, Errors errors) {
  PredictOptions options = bench.form.options();
  options.measured = compared_conditions(bench);
  const auto task = [&bench, file = bench.form.file_to_run(), options](TaskContext& context) -> Outcome {
    const auto show_estimate = [&](report::Report estimate) {
      context.post([&bench, shared = std::make_shared<const report::Report>(std::move(estimate))] {
        bench.results.set_estimate(shared);
      });
    };
    const auto run_again = [file](const PredictOptions& changed, TaskContext& later) {
      return predict_launches(file, changed, later.progress, later.stop);
    };
    try {
      return [&bench, recipe = Recipe{options, run_again},
              result = std::make_shared<const report::Report>(
                  predict_launches(file, options, context.progress, context.stop, show_estimate))] {
        bench.results.set_result(result, recipe);
        predict_as_measured(bench);  // a measurement may have come in the meantime
      };
    } catch (const launch::MissingContents& error) {
      return [&bench, error, has_main = is_whole_program(file.source)] {
        ask_for_contents(bench, error, has_main);
      };
    }
  };
  start_predicting_job(bench, {"Preparing", "Predicting"}, errors, task);
}

}  // namespace

void start_predicting_job(Workbench& bench, Activity activity, Errors errors, Task task) {
  bench.predicting_job = bench.jobs.count_started(JobSlot::result) + 1;
  bench.jobs.start(JobSlot::result, std::move(activity),
                   [&bench, errors, task = std::move(task)](TaskContext& context) -> Outcome {
                     try {
                       return task(context);
                     } catch (const std::exception& error) {
                       return [&bench, errors, message = std::string(error.what())] {
                         if (errors == Errors::in_banner) bench.show_error(message);
                         bench.on_compiled({}, message);
                       };
                     }
                   });
}

void outline_source(Workbench& bench, std::function<void()> then, Errors errors) {
  if (errors == Errors::in_pane) bench.results.banner().hide();
  bench.jobs.cancel(JobSlot::result);  // also if the form cannot be read
  bench.attempt([&] {
    start_predicting_job(
        bench, {"Compiling"}, errors,
        [&bench, file = bench.form.file_to_outline(), then = std::move(then)](TaskContext& context) {
          return [&bench, then, outline = outline_of(file, context.stop)] {
            bench.form.set_outline(outline);
            bench.on_compiled(outline.includes, {});
            if (then) bench.attempt(then);
          };
        });
  });
}

// The source on disk or the form's flags may have changed, so the kernels are listed again first.
void predict(Workbench& bench, Errors errors) {
  if (bench.form.runs_program()) return bench.run_program(errors);
  bench.form.commit_kernel();
  outline_source(bench, [&bench, errors] { predict_outlined(bench, errors); }, errors);
}

void predict_as_measured(Workbench& bench) {
  const SharedReport& result = bench.results.result();
  std::optional<Recipe> recipe = bench.results.recipe();
  const std::optional<report::Conditions> measured = compared_conditions(bench);
  if (!measured || !result || !recipe || result->program || bench.jobs.is_busy(JobSlot::result)) return;
  const bool may_matter =
      measured->clocks != report::Clocks{} || result->kernels.size() > 1 || recipe->options.measured;
  if (!may_matter || recipe->options.measured == measured) return;
  recipe->options.measured = measured;
  bench.jobs.start(
      JobSlot::result, {"Preparing", "Predicting as measured"},
      [&bench, again = *recipe](TaskContext& context) -> Outcome {
        return [&bench, again,
                redone = std::make_shared<const report::Report>(again.run(again.options, context))] {
          bench.results.set_result(redone, again);
          predict_as_measured(bench);
        };
      });
}

void add_predict_actions(Workbench& bench, QMenu& menu) {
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
  // Remove the estimate when its run ends for any reason.
  bench.watch([&bench] {
    if (!bench.jobs.is_busy(JobSlot::result)) bench.results.set_estimate(nullptr);
  });
}

}  // namespace warpglass::ui

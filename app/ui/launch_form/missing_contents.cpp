#include <QMainWindow>

#include "app/ui/launch_form/fill_guess.h"
#include "app/ui/launch_form/launch_form.h"
#include "app/ui/shell/chrome.h"
#include "app/ui/shell/features.h"
#include "app/ui/shell/file_dialog.h"
#include "core/base/errors.h"
#include "core/launch/contents.h"
#include "views/plot/qt_text.h"

namespace warpglass::ui {
namespace {

/// Enters the data file, or a generated fill, in the buffer's field, and then predicts.
void give_contents(Workbench& bench, const std::string& name,
                   const std::optional<std::filesystem::path>& data) {
  const auto task = [&bench, name, data, began = bench.form.text(), file = bench.form.file_to_run(),
                     options = bench.form.options()](TaskContext& context) -> Outcome {
    const Job job = prepare_job(file, context.stop);
    const std::optional<uint32_t> buffer = job.workload.find_buffer(name);
    if (!buffer) throw InputError("The launch no longer has a buffer '" + name + "'. Predict it again.");
    const std::string contents = data ? data->string() : guess_fill(file, job, *buffer, options, context);
    launch::LaunchFile filled = file;
    const std::optional<size_t> launch = launch::set_contents(filled, job.workload, *buffer, contents);
    FileText text = began;
    if (launch) {
      text.launches[*launch].arguments = text_of(filled.launches[*launch]).arguments;
    } else {
      text.contents[views::qt_text(name)] = views::qt_text(contents);
    }
    return [&bench, began, text, launch] {
      if (bench.form.text() == began) bench.form.set_text(text, launch);  // what was typed meanwhile wins
      bench.show_form();
      bench.keeps_form_in_front = !bench.results.result();
      predict(bench);
    };
  };
  bench.start(JobSlot::result, {"Preparing", "Generating values"}, task);
}

}  // namespace

void ask_for_contents(Workbench& bench, const launch::MissingContents& error, bool has_main) {
  const auto give = [&bench, name = error.buffer](const std::optional<std::filesystem::path>& data) {
    bench.attempt([&] { give_contents(bench, name, data); });
  };
  const auto choose = [&bench, give, title = views::qt_text("Contents of " + error.buffer)] {
    ask_to_read(bench.window, title, bench.path, {"NumPy arrays (*.npy)"}, give);
  };
  std::vector<Remedy> remedies = {{"remedy_fill", "Generate values", [give] { give({}); }},
                                  {"remedy_file", "Choose a .npy file…", choose}};
  if (has_main)
    remedies.push_back({"remedy_run", "Run program", [&bench] { bench.run_program(Errors::in_banner); }});
  bench.show_error(error.what(), remedies);
}

}  // namespace warpglass::ui

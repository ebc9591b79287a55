#pragma once

#include <gmock/gmock.h>

#include "core/predict/explore/explore.h"
#include "tests/core/harness/snippet.h"

namespace warpglass::testing {

/// A prediction whose last launch can be asked for details.
class Replayed {
 public:
  Replayed(Job job, const PredictOptions& options) {
    const auto kept = std::make_shared<const Job>(std::move(job));
    report_ = run(*kept, options).report;
    report_.replayer = explore::new_replayer(kept, options, report_);
  }
  explicit Replayed(const Snippet& snippet) : Replayed(job_of(snippet), snippet.options) {}

  static Replayed example(const std::string& name, const PredictOptions& options = {},
                          const device::Settings& settings = {}) {
    launch::LaunchFile file =
        launch::read_launch_file(WARPGLASS_SOURCE_DIR "/resources/examples/" + name + ".toml");
    file.settings = settings;
    return {prepare_job(file), options};
  }

  const report::Kernel& kernel() const { return report_.kernels.back(); }

  report::Detail ask(report::Query query, const report::Detail& known = {}, const std::stop_token& stop = {},
                     const std::function<void(report::Detail)>& on_interim = {}) const {
    Progress progress;
    query.kernel = report_.kernels.size() - 1;
    return report_.replayer->answer(kernel(), query, known, progress, stop, on_interim);
  }

  size_t array(std::string_view name) const {
    const std::vector<report::ArrayMap>& arrays = kernel().arrays.value();
    return std::ranges::find_if(arrays, [&](const report::ArrayMap& map) { return map.name == name; }) -
           arrays.begin();
  }

 private:
  report::Report report_;
};

}  // namespace warpglass::testing

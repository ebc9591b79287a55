#include "app/ui/exports.h"

#include <fmt/core.h>

#include <algorithm>

#include "app/ui/inputs.h"
#include "core/report/comparison.h"
#include "core/report/readable.h"
#include "core/support/errors.h"
#include "core/support/files.h"
#include "views/plot/export.h"

namespace warpglass::ui {
namespace {

struct Target {
  const views::FigureKind& kind;
  std::filesystem::path path;
  views::ImageFormat format;
  std::string bytes;

  bool compares() const { return kind.name == "compare"; }
};

Target parse_target(const std::string& text) {
  const size_t equals = text.find('=');
  if (equals == std::string::npos) throw InputError(fmt::format("--export takes VIEW=PATH, not '{}'", text));
  const std::filesystem::path path = text.substr(equals + 1);
  Target target{views::figure_kind_named(text.substr(0, equals)), path, views::image_format_of(path)};
  std::error_code ignored;
  if (path.has_parent_path() && !std::filesystem::is_directory(path.parent_path(), ignored)) {
    throw InputError(fmt::format("cannot write {}: there is no such folder", path.string()));
  }
  return target;
}

report::Report report_of(const std::filesystem::path& input, std::optional<ncu::Decimal> decimal) {
  if (input_kind_of(input) == InputKind::launch_file) {
    Progress progress;
    return predict_launches(launch::read_launch_file(input), {}, progress);
  }
  try {
    return ncu::read_report_or_profile(input, decimal);
  } catch (const ncu::AmbiguousNumber& error) {
    throw InputError(fmt::format("{}; give --decimal point or --decimal comma", error.what()));
  }
}

void check_inputs(const ExportRequest& request, const std::vector<Target>& targets) {
  if (input_kind_of(request.input) == InputKind::source) {
    throw InputError(fmt::format(
        "--export takes a report (.json), a launch file (.toml) or Nsight Compute's output (.csv, .txt, "
        ".ncu-rep), not {}; `warpglass predict -o` makes a report from a source",
        request.input.string()));
  }
  if (request.against.empty() && std::ranges::any_of(targets, &Target::compares))
    throw InputError("--export compare needs --against FILE");
}

/// The launch to compare: the one that was asked for, or else the first that has a partner.
size_t compared_launch(const report::Report& left, const report::Report& right,
                       std::optional<uint32_t> asked) {
  const std::vector<report::LaunchPair> pairs = report::pair_launches(left, right);
  if (pairs.empty())
    throw InputError(fmt::format("nothing to compare. {}", report::why_unpaired(left, right)));
  if (!asked) return pairs[0].left;
  if (std::ranges::count(pairs, *asked - size_t{1}, &report::LaunchPair::left) == 0)
    throw InputError(fmt::format("launch {} has no partner in the other report", *asked));
  return *asked - 1;
}

views::Selection selection_of(const report::Report& report, const ExportRequest& request) {
  views::Selection selection{.kernel = request.launch.value_or(1) - size_t{1}};
  if (selection.kernel >= report.kernels.size()) {
    throw InputError(fmt::format("there is no launch {}: {} has {}", *request.launch, request.input.string(),
                                 report::counted(report.kernels.size(), "launch")));
  }
  if (!request.line) return selection;
  const report::Kernel& kernel = report.kernels[selection.kernel];
  const auto found = std::ranges::find(kernel.lines, *request.line, &report::Line::line);
  if (found == kernel.lines.end()) {
    throw InputError(fmt::format("{} has no memory instruction on line {}", kernel.name, *request.line));
  }
  selection.line = found - kernel.lines.begin();
  return selection;
}

}  // namespace

void export_figures(const ExportRequest& request) {
  std::vector<Target> targets;
  targets.reserve(request.targets.size());
  for (const std::string& text : request.targets) targets.push_back(parse_target(text));

  check_inputs(request, targets);

  const report::Report against =
      request.against.empty() ? report::Report() : report_of(request.against, request.decimal);
  const report::Report report = report_of(request.input, request.decimal);
  for (Target& target : targets) {
    views::Subject subject{report, selection_of(report, request)};
    if (target.compares()) {
      subject.selection = {compared_launch(report, against, request.launch)};
      subject.against = &against;
    }
    target.bytes =
        views::render_figure(views::make_figure(target.kind, subject, request.choices), target.format);
  }
  for (const Target& target : targets) write_file(target.path, target.bytes);
}

}  // namespace warpglass::ui

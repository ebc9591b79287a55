// warpglass-sampling: prints a row of Markdown for each kernel of the large launches, with the differences
// between its default prediction and the exact one, and then a summary.

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <chrono>

#include "core/base/files.h"
#include "core/launch/launch_writer.h"
#include "core/predict/predict.h"
#include "core/report/json.h"
#include "tests/sampling/cases.h"
#include "tests/sampling/differences.h"

namespace warpglass::testing {
namespace {

namespace fs = std::filesystem;

struct Request {
  std::vector<std::string> words;
  bool held_out = false;
  bool all = false;
  std::string exact_reports;
  std::string write_launches;
};

struct Results {
  std::vector<Differences> kernels;
  std::vector<double> seconds;  ///< Of each file, without compiling it.
};

bool is_wanted(const Case& one, const Request& request) {
  const auto is_in_name = [&](const std::string& word) { return one.name.find(word) != std::string::npos; };
  return (request.all || one.is_held_out() == request.held_out) &&
         (request.words.empty() || std::ranges::any_of(request.words, is_in_name));
}

report::Report completed_report(const Job& job, std::optional<double> sample) {
  Progress progress;
  report::Report report = predict(job, {.threads = 2, .sample = sample}, progress).report;
  if (report.kernels.back().status != report::Status::completed)
    throw std::runtime_error(report.kernels.back().name + " did not complete");
  return report;
}

report::Report exact_report(const Job& job, const std::string& name, const fs::path& folder) {
  if (folder.empty()) return completed_report(job, 1);
  const fs::path path = folder / (name + ".json");
  fs::create_directories(folder);
  if (!fs::exists(path)) write_file(path, report::to_json(completed_report(job, 1)));
  return report::read_report(path);
}

bool is_same_launch(const report::Kernel& one, const report::Kernel& other) {
  return one.name == other.name && one.grid == other.grid && one.block == other.block &&
         (!one.arguments || !other.arguments || one.arguments == other.arguments);
}

void print_heading() {
  fmt::print(
      "Sampled minus exact (stated error); ! marks a missed target.\n\n| Launch | Seconds | Fraction | "
      "Counts |");
  for (const Estimated& metric : kEstimated) fmt::print(" {} |", metric.title);
  fmt::print("\n|---|--:|--:|---|--:|--:|--:|--:|--:|\n");
}

void print_row(const std::string& name, const std::string& seconds, const Differences& row) {
  const Miscount& worst = row.miscount;
  fmt::print("| {} | {} | {:.3f} | {} |", name, seconds, row.sampled_fraction,
             worst.name.empty() ? "equal" : fmt::format("{:+.3g}% {}", worst.percent, worst.name));
  for (const Difference& one : row.estimated)
    fmt::print(" {:+.1f} ({:.1f}){} |", one.actual, one.stated, one.meets_target ? "" : " !");
  fmt::print("\n");
  std::fflush(stdout);
}

void score_case(const Case& one, const Request& request, Results& results) {
  const Job job = prepare_job(one.file);
  const auto start = std::chrono::steady_clock::now();
  const report::Report sampled = completed_report(job, std::nullopt);
  results.seconds.push_back(std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  const report::Report exact = exact_report(job, one.name, request.exact_reports);
  if (sampled.device.name != exact.device.name ||
      !std::ranges::equal(sampled.kernels, exact.kernels, is_same_launch))
    throw std::runtime_error("the exact report of " + one.name + " is of another launch; delete it");
  for (size_t index = 0; index < sampled.kernels.size(); ++index) {
    results.kernels.push_back(differences_of(sampled.kernels[index], exact.kernels[index]));
    print_row(index == 0 ? one.name : fmt::format("{} #{}", one.name, index + 1),
              index == 0 ? fmt::format("{:.1f}", results.seconds.back()) : "", results.kernels.back());
  }
}

double median_of(std::vector<double> values) {
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

void print_metric(size_t metric, const std::vector<Differences>& kernels) {
  std::vector<double> sizes;
  size_t met = 0;
  for (const Differences& kernel : kernels) {
    sizes.push_back(std::abs(kernel.estimated[metric].actual));
    met += kernel.estimated[metric].meets_target ? 1 : 0;
  }
  fmt::print("| {} | {:.2f} | {:.1f} | {} of {} |\n", kEstimated[metric].title, median_of(sizes),
             std::ranges::max(sizes), met, kernels.size());
}

void print_coverage(const std::vector<Differences>& kernels) {
  size_t sampled = 0;
  size_t covered = 0;
  for (const Differences& kernel : kernels) {
    if (kernel.sampled_fraction == 1) continue;
    ++sampled;
    covered += std::ranges::count_if(kernel.estimated, &Difference::is_covered);
  }
  if (sampled == 0) return;
  const size_t values = sampled * kEstimated.size();
  fmt::print("Within twice the stated error: {} of {} values ({:.0f}%) of {} sampled kernels.\n", covered,
             values, 100.0 * covered / values, sampled);
}

void print_summary(const Results& results) {
  fmt::print("\n| Difference | Median | Worst | Within target |\n|---|--:|--:|--:|\n");
  for (size_t metric = 0; metric < kEstimated.size(); ++metric) print_metric(metric, results.kernels);
  const auto is_equal = [](const Differences& kernel) { return kernel.miscount.name.empty(); };
  fmt::print("\nEqual counts: {} of {} kernels.\n", std::ranges::count_if(results.kernels, is_equal),
             results.kernels.size());
  print_coverage(results.kernels);
  fmt::print("Seconds: median {:.1f}, worst {:.1f}.\n", median_of(results.seconds),
             std::ranges::max(results.seconds));
}

void score_cases(const Request& request) {
  std::vector<Case> cases = written_cases();
  std::ranges::move(generated_cases(), std::back_inserter(cases));
  std::erase_if(cases, [&](const Case& one) { return !is_wanted(one, request); });
  if (cases.empty()) throw std::runtime_error("no launch matches; held-out ones need --held-out or --all");
  print_heading();
  Results results;
  for (const Case& one : cases) score_case(one, request, results);
  print_summary(results);
}

void write_generated(const fs::path& folder) {
  fs::create_directories(folder);
  for (const Case& one : generated_cases())
    write_file(folder / (one.name + ".toml"), launch::launch_file_text(one.file, folder));
}

}  // namespace
}  // namespace warpglass::testing

int main(int count, char** words) try {
  warpglass::testing::Request request;
  CLI::App app("Score the default predictions of large launches against exact ones");
  app.add_option("WORD", request.words, "Only the launches with one of these in their name");
  auto* held_out = app.add_flag("--held-out", request.held_out, "Only the held-out launches");
  app.add_flag("--all", request.all, "The held-out launches too")->excludes(held_out);
  app.add_option("--exact-reports", request.exact_reports,
                 "Keep the exact reports in this folder; empty it after changing a kernel or the model");
  app.add_option("--write-launches", request.write_launches,
                 "Only write the generated launches to this folder");
  CLI11_PARSE(app, count, words);
  if (request.write_launches.empty())
    warpglass::testing::score_cases(request);
  else
    warpglass::testing::write_generated(request.write_launches);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}

#include "app/ui/program_feed.h"

#include <fmt/core.h>

namespace warpglass::ui {

void ProgramFeed::run(const program::Request& request, Progress& progress, const std::stop_token& stop) {
  {
    const std::scoped_lock lock(mutex_);
    progress_ = &progress;
  }
  const program::Listener listener{
      [this](std::string_view text) { add_output(text); },
      [this](const report::Report& so_far, const report::Kernel&) { add_launch(so_far); },
      [this](const std::string& message) { add_output(fmt::format("warpglass: {}\n", message)); }};
  try {
    end(program::run(request, listener, progress, stop));
  } catch (...) {
    end(std::nullopt);
    throw;
  }
}

ProgramFeed::News ProgramFeed::take() {
  const std::scoped_lock lock(mutex_);
  news_.has_started = progress_ && progress_->stage != Progress::Stage::compiling;
  if (gathering_.valid() && gathering_.wait_for(std::chrono::seconds(0)) == std::future_status::ready)
    news_.launches = gathering_.get();
  if (!gathering_.valid() && !news_.is_over && gathered_ < launches_.size()) {
    gathered_ = launches_.size();
    gathering_ = std::async(std::launch::async, [heading = heading_, launches = launches_] {
      report::Report all = heading;
      for (const auto& launch : launches) all.kernels.push_back(*launch);
      return all;
    });
  }
  return std::exchange(news_, {});
}

void ProgramFeed::add_output(std::string_view text) {
  constexpr size_t kMostWaitingBytes = 128 << 10;
  const std::scoped_lock lock(mutex_);
  news_.output += text;
  if (news_.output.size() <= kMostWaitingBytes) return;
  news_.output.erase(0, news_.output.size() - kMostWaitingBytes);
  news_.is_output_cut = true;
}

void ProgramFeed::add_launch(const report::Report& so_far) {
  const std::scoped_lock lock(mutex_);
  if (launches_.size() == so_far.kernels.size()) return;
  heading_ = {.device = so_far.device, .seed = so_far.seed, .notes = so_far.notes};
  launches_.push_back(std::make_shared<const report::Kernel>(so_far.kernels[launches_.size()]));
}

void ProgramFeed::end(std::optional<report::Report> report) {
  const std::scoped_lock lock(mutex_);
  progress_ = nullptr;
  news_.report = std::move(report);
  news_.is_over = true;
}

}  // namespace warpglass::ui

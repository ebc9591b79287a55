#include "app/ui/programs/program_feed.h"

#include <fmt/core.h>

namespace warpglass::ui {

void ProgramFeed::run(const program::Request& request, Progress& progress, const std::stop_token& stop) {
  {
    const std::scoped_lock lock(mutex_);
    progress_ = &progress;
  }
  const program::Listener listener{
      [this](std::string_view text) { add_output(text); },
      [this](const report::Report& so_far, const report::Kernel& launch) {
        if (!so_far.kernels.empty() && &so_far.kernels.back() == &launch) take_launches(so_far);
      },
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
  if (!gathering_.valid() && !news_.is_over && std::exchange(has_new_launches_, false)) {
    gathering_ = std::async(std::launch::async, [heading = heading_, launches = launches_] {
      report::Report all = heading;
      for (const auto& launch : launches) all.kernels.push_back(*launch);
      return all;
    });
  }
  return std::exchange(news_, {});
}

void ProgramFeed::add_output(std::string_view text) {
  constexpr size_t kMaxWaitingBytes = 128 << 10;
  const std::scoped_lock lock(mutex_);
  news_.output += text;
  if (news_.output.size() <= kMaxWaitingBytes) return;
  news_.output.erase(0, news_.output.size() - kMaxWaitingBytes);
  news_.is_output_cut = true;
}

// A costlier launch may have taken the place of an earlier one, and others may have lost their details.
void ProgramFeed::take_launches(const report::Report& so_far) {
  const std::scoped_lock lock(mutex_);
  heading_ = {.device = so_far.device, .seed = so_far.seed, .notes = so_far.notes};
  for (size_t i = 0; i < so_far.kernels.size(); ++i) {
    const report::Kernel& launch = so_far.kernels[i];
    if (i < launches_.size() && launches_[i]->launch_number != launch.launch_number)
      launches_.erase(launches_.begin() + static_cast<ptrdiff_t>(i));
    if (i == launches_.size()) launches_.emplace_back();
    if (!launches_[i] || launches_[i]->details_cut != launch.details_cut)
      launches_[i] = std::make_shared<const report::Kernel>(launch);
  }
  has_new_launches_ = true;
}

void ProgramFeed::end(std::optional<report::Report> report) {
  const std::scoped_lock lock(mutex_);
  progress_ = nullptr;
  news_.report = std::move(report);
  news_.is_over = true;
}

}  // namespace warpglass::ui

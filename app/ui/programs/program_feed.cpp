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

ProgramFeed::Update ProgramFeed::take() {
  const std::scoped_lock lock(mutex_);
  update_.has_started = progress_ && progress_->stage != Progress::Stage::compiling;
  if (copying_.valid() && copying_.wait_for(std::chrono::seconds(0)) == std::future_status::ready)
    update_.launches = copying_.get();
  if (!copying_.valid() && !update_.is_over && std::exchange(has_new_launches_, false)) {
    copying_ = std::async(std::launch::async, [heading = heading_, launches = launches_] {
      report::Report all = heading;
      for (const auto& launch : launches) all.kernels.push_back(*launch);
      return all;
    });
  }
  return std::exchange(update_, {});
}

void ProgramFeed::add_output(std::string_view text) {
  constexpr size_t kMaxWaitingBytes = 128 << 10;
  const std::scoped_lock lock(mutex_);
  update_.output += text;
  if (update_.output.size() <= kMaxWaitingBytes) return;
  update_.output.erase(0, update_.output.size() - kMaxWaitingBytes);
  update_.is_output_cut = true;
}

// A costlier launch may have replaced an earlier one, and others may have had their details dropped.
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
  update_.report = std::move(report);
  update_.is_over = true;
}

}  // namespace warpglass::ui

#pragma once

#include <filesystem>
#include <functional>

#include "views/figures/catalogue.h"

namespace warpglass::ui {

inline constexpr uint32_t kMaxFrames = 1000;

/// "frames/step.png" becomes "frames/step-0001.png" for the first frame.
std::filesystem::path frame_path(const std::filesystem::path& path, uint32_t frame);

/// The replay that an export of a figure needs for that selection; null if it needs none or can have none.
std::shared_ptr<const report::Detail> detail_for(const views::FigureKind& kind, const report::Report& report,
                                                 const views::Selection& selection,
                                                 const report::Detail& known = {});

/// Steps the time cursor from the subject's, or from the start of its block, and passes on each frame of the
/// Arrays figure. It stops after `count` frames or at the end. Throws InputError if there is nothing to play.
void for_each_frame(views::Subject subject, views::Choices choices, uint32_t count,
                    const std::function<void(const views::Figure&, uint32_t frame)>& use);

}  // namespace warpglass::ui

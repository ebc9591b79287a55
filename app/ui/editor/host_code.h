#pragma once

#include <QString>

namespace warpglass::ui {

/// A CUDA source less its comments, its layout, and all that is declared only __global__ or __device__. It
/// goes by the text alone, so a macro counts as the host's wherever it is used.
QString host_code_of(const QString& source);

}  // namespace warpglass::ui

#include "app/ui/launch_form/fill_guess.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

#include "core/base/errors.h"
#include "core/base/text.h"
#include "core/launch/contents.h"
#include "core/launch/element.h"
#include "core/predict/predict.h"

namespace warpglass::ui {
namespace {

/// Buffers without contents are zero-filled here, since the user is asked for one buffer at a time.
report::Report predict_with_zeros(Job job, const PredictOptions& options, TaskContext& context) {
  for (launch::Buffer& buffer : job.workload.buffers) buffer.has_default_fill = false;
  return warpglass::predict(job, options, context.progress, context.stop).report;
}

/// The type that the launch file or the parameter gives; or else an integer as wide as the buffer's loads.
const launch::Element& element_for(const Job& job, uint32_t index, const report::Report& probe) {
  const launch::Buffer& buffer = job.workload.buffers[index];
  const bool is_variable = std::ranges::count(job.workload.buffer_of_variable, index) != 0;
  if (buffer.element_type != "u8" || (buffer.bytes && !is_variable))
    return launch::element_named(buffer.element_type);
  for (const report::Kernel& kernel : probe.kernels) {
    for (const report::Line& line : kernel.lines) {
      const auto access = std::ranges::find(line.accesses, buffer.name, &report::Access::buffer);
      if (access != line.accesses.end() && access->width <= sizeof(uint64_t))
        return launch::element_named(fmt::format("{}{}", access->width < 4 ? 'u' : 'i', 8 * access->width));
    }
  }
  return launch::element_named("i32");
}

/// An `auto` buffer gets as many elements as the zero-filled run accessed, and at least one per thread.
uint64_t count_for(const launch::Buffer& buffer, const launch::Element& type, const report::Report& probe) {
  if (buffer.bytes) return *buffer.bytes / type.bytes;
  uint64_t count = 1;
  for (const report::Kernel& kernel : probe.kernels) {
    const auto used = std::ranges::find(kernel.buffers, buffer.name, &report::Buffer::name);
    const uint64_t bytes = used == kernel.buffers.end() ? 0 : used->bytes;
    count =
        std::max({count, (bytes + type.bytes - 1) / type.bytes, volume(kernel.grid) * volume(kernel.block)});
  }
  return count;
}

uint64_t elements_in(const launch::Buffer& buffer) {
  return buffer.bytes.value_or(0) / launch::element_named(buffer.element_type).bytes;
}

/// Row offsets must ascend, or the loops between them are empty or endless.
bool names_row_starts(const std::string& name) {
  return std::ranges::any_of(std::array{"ptr", "offset", "start"}, [&](const char* word) {
    return lower_case(name).find(word) != std::string::npos;
  });
}

}  // namespace

std::string guess_fill(const launch::LaunchFile& file, const Job& job, uint32_t buffer,
                       const PredictOptions& options, TaskContext& context) {
  constexpr int kMaxTrials = 12;
  const launch::Buffer& missing = job.workload.buffers[buffer];
  const report::Report probe = predict_with_zeros(job, options, context);
  const launch::Element& type = element_for(job, buffer, probe);
  uint64_t count = count_for(missing, type, probe);
  uint64_t values = count;  // random values lie in [0, values)
  for (const launch::Buffer& other : job.workload.buffers) values = std::max(values, elements_in(other));
  values = type.is_floating() ? 2 : std::min(values - 1, type.maximum()) + 1;
  bool ascends = !type.is_floating() && names_row_starts(missing.name);

  std::string cause;
  for (int trial = 0; trial < kMaxTrials; ++trial) {
    const std::string fill =
        fmt::format("{}:{}:{}", type.name, count, ascends ? "iota" : fmt::format("random:0:{}", values - 1));
    launch::LaunchFile filled = file;
    launch::set_contents(filled, job.workload, buffer, fill);
    const std::optional<report::Fault> fault =
        predict_with_zeros(prepare_job(filled, context.stop), options, context).kernels.back().fault;
    if (!fault) return fill;
    cause = fault->message;
    if (fault->buffer == missing.name && !missing.bytes && trial < 2) {
      count *= 4;  // nonzero values index further into it than zeros did
    } else if (!std::exchange(ascends, false)) {
      if (values <= 2) break;
      const auto overrun = job.workload.find_buffer(fault->buffer);
      const uint64_t capacity = overrun ? elements_in(job.workload.buffers[*overrun]) : 0;
      values = std::max<uint64_t>(2, capacity != 0 && capacity < values ? capacity : values / 4);
    }
  }
  throw InputError(
      fmt::format("No generated values for '{}' keep the accesses in bounds, so give it a .npy file. The "
                  "last attempt failed with: {}",
                  missing.name, cause));
}

}  // namespace warpglass::ui

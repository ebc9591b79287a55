#include "core/sweep/digest.h"

#include <fmt/ranges.h>

#include "core/launch/npy.h"

namespace warpglass::sweep {
namespace {

/// FNV-1a, over each value's text and a separator.
class Digest {
 public:
  template <typename... Values>
  void add(const Values&... values) {
    (add_text(fmt::format("{}\n", values)), ...);
  }
  std::string text() const { return fmt::format("{:016x}", hash_); }

 private:
  void add_text(std::string_view text) {
    for (const char letter : text) hash_ = (hash_ ^ static_cast<unsigned char>(letter)) * 0x100000001B3U;
  }

  uint64_t hash_ = 0xCBF29CE484222325U;
};

void add_buffers(Digest& digest, const std::vector<launch::BufferSpec>& buffers) {
  for (const launch::BufferSpec& one : buffers) {
    digest.add(one.name, one.is_auto, one.type, one.count.value_or(0), one.shape,
               one.file.filename().string(), one.fill, one.min, one.max, one.step, one.seed,
               one.holds_locks.has_value(), one.holds_locks.value_or(false));
    for (const launch::Argument& value : one.values) digest.add(launch::to_text(value));
  }
}

void add_file(Digest& digest, const std::filesystem::path& path) {
  std::error_code absent;
  digest.add(std::filesystem::file_size(path, absent),
             std::filesystem::last_write_time(path, absent).time_since_epoch().count());
}

void add_files_named(Digest& digest, const std::filesystem::path& folder,
                     const std::vector<launch::Argument>& arguments) {
  for (const launch::Argument& argument : arguments) {
    if (launch::has_npy_extension(argument.text)) add_file(digest, folder / argument.text);
    add_files_named(digest, folder, argument.fields);
  }
}

}  // namespace

std::string identity_of(const Setup& base, const std::vector<Axis>& axes) {
  Digest digest;
  const launch::LaunchFile& file = base.file;
  digest.add(file.source.filename().string(), std::filesystem::path(file.device).filename().string(),
             file.compile.flags, file.compile.later_flags);
  for (const auto& [key, value] : file.settings) digest.add(key, value);
  add_buffers(digest, file.buffers);
  add_buffers(digest, file.variables);
  for (const launch::Launch& one : file.launches) {
    digest.add(one.kernel, one.grid, one.block.value_or(Dim3{}), one.threads.value_or(Dim3{}),
               one.shared_bytes, one.registers.value_or(0));
    for (const launch::Argument& argument : one.arguments) digest.add(launch::to_text(argument));
  }
  const PredictOptions& options = base.options;
  digest.add(options.seed, options.step_budget, options.seed_count, options.compute_all, options.what_ifs,
             options.sample.value_or(0));
  for (const Axis& axis : axes) digest.add(axis.keys, axis.steps);
  return digest.text();
}

std::string inputs_of(const launch::LaunchFile& file, const Job& job) {
  Digest digest;
  digest.add(job.source.ptx_text);
  for (const auto& [key, value] : job.device.figures) digest.add(key, value);
  for (const launch::BoundLaunch& launch : job.workload.launches) digest.add(launch.registers);
  for (const auto* buffers : {&file.buffers, &file.variables}) {
    for (const launch::BufferSpec& buffer : *buffers) {
      if (!buffer.file.empty()) add_file(digest, buffer.file);
      add_files_named(digest, file.folder, buffer.values);
    }
  }
  for (const launch::Launch& launch : file.launches) add_files_named(digest, file.folder, launch.arguments);
  return digest.text();
}

}  // namespace warpglass::sweep

#pragma once

#include <map>
#include <mutex>
#include <string>

#include "core/predict/job.h"
#include "core/predict/sweep/keys.h"
#include "core/predict/sweep/results.h"

namespace warpglass::sweep {

/// Tells one sweep from another by what was asked. No folder goes into it, so machines agree on it.
std::string identity_of(const Setup& base, const std::vector<Axis>& axes);

/// Changes when anything on disk that a point was predicted from does: its PTX, device or data files.
std::string inputs_of(const launch::LaunchFile& file, const Job& job);

/// Gathers Results::inputs. Any thread may add. An input that has changed since an earlier point ends the
/// whole sweep, so its error is not an InputError.
class InputRecorder {
 public:
  void add_source(const launch::LaunchFile& file);
  void add_point(const launch::LaunchFile& file, const Job& job);

  const InputDigests& digests() const { return digests_; }

 private:
  void record_file(const launch::LaunchFile& file, const std::filesystem::path& path);
  void record(const std::string& key, const std::string& digest);

  std::mutex mutex_;
  InputDigests digests_;
  std::map<std::pair<std::string, std::string>, std::string> contents_;  ///< By path, and size and time.
};

}  // namespace warpglass::sweep

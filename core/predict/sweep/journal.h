#pragma once

#include <filesystem>
#include <fstream>
#include <map>

#include "core/predict/sweep/results.h"

namespace warpglass::sweep {

/// The points that are done, a line each, so that a sweep that is killed loses only those under way.
class Journal {
 public:
  /// An empty path keeps nothing. Lines of another sweep are passed over. Throws InputError.
  Journal(const std::filesystem::path& path, const Results& sweep);

  /// The point, if an earlier run predicted it from the same inputs. Any thread may ask.
  const Point* find(uint64_t index, const std::string& inputs) const;

  /// One thread at a time. Throws InputError.
  void add(const Point& point, const std::string& inputs);

 private:
  std::filesystem::path path_;
  Results sweep_;
  std::map<uint64_t, std::pair<Point, std::string>> earlier_;
  std::ofstream file_;
};

}  // namespace warpglass::sweep

#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>

namespace warpglass {

/// Shortens file paths so that shared output does not reveal the user's folders. A file below the
/// working directory is named from there, and any other by the shortest suffix that distinguishes it from the
/// others. Relative paths stay as they are.
class ShortPaths {
 public:
  explicit ShortPaths(const std::set<std::string>& files = {});

  /// A path that was not given to the constructor is returned unchanged.
  const std::string& name_of(const std::string& file) const;

  /// Shortens the given files' paths, and changes nothing else.
  std::string in_user_text(std::string_view text) const { return shortened(text, false); }

  /// Also shortens whatever else looks like an absolute path.
  std::string in_message(std::string_view text) const { return shortened(text, true); }

 private:
  std::string shortened(std::string_view text, bool takes_any_path) const;

  std::string working_folder_;  ///< With its last slash; empty if names must not start from it.
  std::map<std::string, std::string, std::greater<>> names_;  ///< A path comes before its prefixes.
};

}  // namespace warpglass

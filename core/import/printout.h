#pragma once

#include <cstdint>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

// What ncu printed, independent of its layout and not yet interpreted.
namespace warpglass::ncu {

struct PrintedValue {
  std::string name;  ///< A metric's name, or its label.
  std::string unit;
  std::string text;
  size_t line = 0;
  std::string minimum;  ///< With `maximum`, where `text` is a summary's average.
  std::string maximum;
};

/// Members that the file lacks are empty.
struct PrintedLaunch {
  std::string name;
  // Nsight Compute's window gives several names, and cuts some to the width of their column.
  std::string function_name;
  std::string mangled_name;
  std::string demangled_name;
  std::string original_name;
  std::string grid;
  std::string block;
  std::string capability;
  std::string device;
  std::string invocations;
  std::vector<PrintedValue> values;
};

/// Collects a file's launches for the reader of its layout.
class Printout {
 public:
  Printout(std::string_view text, std::string file, std::stop_token stop);

  const std::vector<std::string_view>& lines() const { return lines_; }
  const std::string& file() const { return file_; }

  /// Whether the line at this index ends the file with no line break, as after an interrupted copy.
  bool is_unfinished(size_t index) const { return index + 1 == lines_.size(); }

  /// Returns its index in `launches`. This and `add_value` throw InputError past a limit, or Cancelled.
  size_t add_launch(PrintedLaunch launch = {});
  void add_value(size_t launch, PrintedValue value);

  /// Throws InputError for the line at this index.
  [[noreturn]] void fail(size_t index, std::string_view message) const;

  std::vector<PrintedLaunch> launches;

 private:
  std::vector<std::string_view> lines_;
  std::string file_;
  std::stop_token stop_;
  size_t values_ = 0;
};

// Each adds nothing unless the text has its layout.
void read_csv(Printout& printout);
void read_console(Printout& printout);

}  // namespace warpglass::ncu

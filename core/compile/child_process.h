#pragma once

#include <sys/types.h>

#include <chrono>
#include <filesystem>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace warpglass::compile {

/// A program that is started with no shell, and that neither outlives this process nor lets its descendants
/// do so, even after SIGKILL. A small supervising process stands between the two.
class ChildProcess {
 public:
  static constexpr int kNullDevice = -1;

  struct Setup {
    std::string program;                ///< Looked for on the PATH if it has no slash.
    std::vector<std::string> words;     ///< From the program's own name on.
    std::vector<std::string> settings;  ///< "NAME=VALUE", laid over this process's environment.
    std::filesystem::path folder;       ///< Empty for this process's.
    /// Each of this process's descriptors, or kNullDevice, with the number that it has in the child.
    std::vector<std::pair<int, int>> descriptors;
    bool has_own_group = false;          ///< The terminal's signals do not reach it.
    std::chrono::milliseconds grace{0};  ///< Between SIGTERM and SIGKILL.
  };

  /// Throws std::system_error if it cannot start.
  explicit ChildProcess(Setup setup);
  /// Kills a program that still runs. What one that has ended left behind, such as a shared ssh connection,
  /// stays.
  ~ChildProcess();
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;

  /// As waitpid gives it; nothing if the program still runs after that time.
  std::optional<int> status(std::chrono::milliseconds patience = {});

  /// Ends the program and all of its descendants, and waits for that.
  void kill();

 private:
  void dismiss_supervisor(char order);

  int socket_ = -1;
  pid_t supervisor_ = 0;
  std::optional<int> status_;
};

}  // namespace warpglass::compile

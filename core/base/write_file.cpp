#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <climits>
#include <optional>

#include "core/base/errors.h"
#include "core/base/files.h"
#include "core/base/output_guard.h"
#include "core/base/text.h"

namespace warpglass {
namespace fs = std::filesystem;
namespace {

constexpr mode_t kAnyWriter = S_IWUSR | S_IWGRP | S_IWOTH;

[[noreturn]] void refuse_write(const fs::path& path, std::string_view cause) {
  throw InputError(fmt::format("cannot write {}: {}", path.string(), cause));
}

[[noreturn]] void refuse_write(const fs::path& path, int error) {
  refuse_write(path, std::generic_category().message(error));
}

std::optional<struct stat> stat_of(const fs::path& path) {
  struct stat status{};
  return stat(path.c_str(), &status) == 0 ? std::optional(status) : std::nullopt;
}

bool is_descriptor_link(const fs::path& path) {
  std::error_code error;
  return path.parent_path() == fs::canonical("/proc/self/fd", error);
}

/// Reopening /dev/stdout would truncate the file that it is redirected to, so the open descriptor is used.
/// The same applies when that file is given by its own name.
std::optional<int> descriptor_for(const fs::path& path) {
  if (const fs::path target = resolve_links(path); is_descriptor_link(target))
    return parse_unsigned(target.filename().string()).value_or(INT_MAX);
  const auto file = stat_of(path);
  for (const int descriptor : {STDOUT_FILENO, STDERR_FILENO}) {
    struct stat open{};
    if (file && file->st_size > 0 && fstat(descriptor, &open) == 0 && open.st_dev == file->st_dev &&
        open.st_ino == file->st_ino)
      return descriptor;
  }
  return std::nullopt;
}

/// This and the next three functions return 0 or an errno.
int write_all(int descriptor, std::string_view content) {
  while (!content.empty()) {
    const ssize_t written = write(descriptor, content.data(), content.size());
    if (written >= 0) {
      content.remove_prefix(written);
    } else if (errno == EAGAIN) {  // whoever shares a pipe may have made it non-blocking
      pollfd pipe{descriptor, POLLOUT, 0};
      poll(&pipe, 1, -1);
    } else if (errno != EINTR) {
      return errno;
    }
  }
  return 0;
}

int write_and_close(int descriptor, std::string_view content) {
  if (descriptor < 0) return errno;
  const int error = write_all(descriptor, content);
  return close(descriptor) != 0 && error == 0 ? errno : error;
}

/// Nobody may read the new file who could not read the old one.
int copy_access(const fs::path& from, const struct stat& old, int to) {
  constexpr const char* kAcl = "system.posix_acl_access";
  constexpr size_t kMaxAclBytes = 64 << 10;
  const bool keeps_group = fchown(to, old.st_uid, old.st_gid) == 0 || fchown(to, -1, old.st_gid) == 0;
  std::string acl(kMaxAclBytes, '\0');
  const ssize_t bytes = getxattr(from.c_str(), kAcl, acl.data(), acl.size());
  if (bytes <= 0) fremovexattr(to, kAcl);  // the folder's default
  const bool keeps_acl = bytes <= 0 || fsetxattr(to, kAcl, acl.data(), bytes, 0) == 0;
  const mode_t mode = old.st_mode & (keeps_group && keeps_acl ? ACCESSPERMS : S_IRWXU | S_IRWXO);
  // A file system with no modes, such as FAT, refuses the call.
  return fchmod(to, mode) == 0 || errno == EPERM || errno == ENOTSUP ? 0 : errno;
}

int replace_file(const fs::path& target, std::string_view content) {
  static std::atomic<unsigned> serial;
  const auto old = stat_of(target);
  fs::path temporary;
  int descriptor = -1;
  do {
    temporary = target.parent_path() / fmt::format(".warpglass-{}-{}", getpid(), serial++);
    descriptor = open(temporary.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                      old ? S_IRUSR | S_IWUSR : DEFFILEMODE);
  } while (descriptor < 0 && errno == EEXIST);
  if (descriptor < 0) return errno;
  const int access_error = old ? copy_access(target, *old, descriptor) : 0;
  int error = write_and_close(descriptor, content);
  if (error == 0) error = access_error;
  if (error == 0 && rename(temporary.c_str(), target.c_str()) != 0) error = errno;
  if (error != 0) unlink(temporary.c_str());
  return error;
}

}  // namespace

// Unlike weakly_canonical, it follows a link to a file that is not there yet.
fs::path resolve_links(const fs::path& path) {
  constexpr int kMaxLinks = 40;
  std::error_code error;
  fs::path target = fs::absolute(path, error);
  for (int links = 0; !error && links < kMaxLinks; ++links) {
    target = fs::canonical(target.parent_path(), error) / target.filename();
    if (error) break;
    if (std::error_code absent; is_descriptor_link(target) || !fs::is_symlink(target, absent)) return target;
    target = target.parent_path() / fs::read_symlink(target, error);
  }
  refuse_write(path, error ? error.value() : ELOOP);
}

bool is_stream(const fs::path& path) {
  std::error_code absent;
  return fs::is_other(path, absent) || descriptor_for(path);
}

void check_writable(const fs::path& path) {
  const auto file = stat_of(path);
  if (file && S_ISDIR(file->st_mode)) refuse_write(path, EISDIR);
  if (file && S_ISBLK(file->st_mode)) refuse_write(path, "it is a block device");
  if (const auto descriptor = descriptor_for(path)) {
    const int flags = fcntl(*descriptor, F_GETFL);
    if (flags < 0 || (flags & O_ACCMODE) == O_RDONLY) refuse_write(path, "it is not open for writing");
    return;
  }
  // A rename would replace a read-only file, and access() lets the superuser write one.
  if (file && (file->st_mode & kAnyWriter) == 0) refuse_write(path, "it is read-only");
  if (file && access(path.c_str(), W_OK) != 0) refuse_write(path, errno);
  if (is_stream(path)) return;
  const fs::path folder = resolve_links(path).parent_path() / ".";
  if (access(folder.c_str(), W_OK) != 0) refuse_write(path, errno);
}

void write_file(const fs::path& path, std::string_view content) {
  check_outputs(path);
  check_writable(path);
  int error = 0;
  if (const auto descriptor = descriptor_for(path)) {
    error = write_all(*descriptor, content);
  } else if (is_stream(path)) {  // a rename would replace a pipe or /dev/null with a regular file
    error = write_and_close(open(path.c_str(), O_WRONLY | O_NOCTTY | O_CLOEXEC), content);
  } else {
    error = replace_file(resolve_links(path), content);
  }
  if (error != 0) refuse_write(path, error);
}

}  // namespace warpglass

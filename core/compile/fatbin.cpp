#include "core/compile/fatbin.h"

#include <dlfcn.h>
#include <fmt/core.h>

#include <algorithm>
#include <memory>
#include <vector>

#include "core/base/errors.h"
#include "core/compile/binary.h"
#include "core/compile/bounds.h"
#include "core/compile/join.h"
#include "core/compile/ptxas_options.h"

// NVIDIA does not document the format. These fields are as seen in the output of nvcc 13.
namespace warpglass::compile {
namespace {

struct FatbinHeader {
  uint32_t magic;
  uint16_t version;
  uint16_t header_bytes;
  uint64_t bytes;
};

struct FatbinEntry {
  uint16_t kind;
  uint16_t version;
  uint32_t header_bytes;
  uint64_t bytes;
  uint32_t compressed_bytes;
  uint32_t options_offset;  ///< Of a FatbinText in the header, or 0.
  uint32_t code_version;
  uint32_t capability;
  uint32_t unread[2];
  uint64_t flags;
  uint64_t reserved;
  uint64_t uncompressed_bytes;
};

/// The location of a string, relative to the start of an entry's header.
struct FatbinText {
  uint32_t offset;
  uint32_t bytes;
};

constexpr uint32_t kFatbinMagic = 0xBA55'ED50;
constexpr uint16_t kPtxEntry = 1;
constexpr uint16_t kMachineCodeEntry = 2;
constexpr uint64_t kCompressedWithLz4 = 0x2000;
constexpr uint64_t kCompressedWithZstd = 0x8000;

InputError damaged_fatbin() { return InputError("its device code is damaged, or is in an unknown format"); }

/// Takes a header and what follows it from the front of `rest`.
template <typename Header>
std::pair<Header, std::string_view> take_section(std::string_view& rest) {
  Header header{};
  if (rest.size() < sizeof header) throw damaged_fatbin();
  rest.copy(reinterpret_cast<char*>(&header), sizeof header);
  if (header.header_bytes < sizeof header || header.header_bytes > rest.size() ||
      header.bytes > rest.size() - header.header_bytes) {
    throw damaged_fatbin();
  }
  const std::string_view body = rest.substr(header.header_bytes, header.bytes);
  rest.remove_prefix(header.header_bytes + header.bytes);
  return {header, body};
}

/// Loaded only when needed, so that the command line can be copied to a machine without them.
template <typename Function>
Function* decompressor(const char* library, const char* name) {
  void* const handle = dlopen(library, RTLD_LAZY);
  void* const function = handle != nullptr ? dlsym(handle, name) : nullptr;
  if (function == nullptr) {
    throw MissingToolError(fmt::format(
        "its PTX is compressed, and {} was not found; install it, or build with -Xfatbin=-compress=false",
        library));
  }
  return reinterpret_cast<Function*>(function);
}

std::string decompressed(const FatbinEntry& entry, std::string_view body) {
  if ((entry.flags & (kCompressedWithLz4 | kCompressedWithZstd)) == 0) return std::string(body);
  if (entry.uncompressed_bytes > kMaxPtxBytes || entry.compressed_bytes > body.size()) throw damaged_fatbin();
  // The buffer is not initialised, so that an entry that overstates its size costs no memory.
  const size_t capacity = entry.uncompressed_bytes;
  const auto buffer = std::make_unique_for_overwrite<char[]>(capacity);
  const size_t size =
      (entry.flags & kCompressedWithZstd) != 0
          ? decompressor<size_t(void*, size_t, const void*, size_t)>("libzstd.so.1", "ZSTD_decompress")(
                buffer.get(), capacity, body.data(), entry.compressed_bytes)
          : decompressor<int(const char*, char*, int, int)>("liblz4.so.1", "LZ4_decompress_safe")(
                body.data(), buffer.get(), entry.compressed_bytes, capacity);
  if (size > capacity) throw damaged_fatbin();
  return {buffer.get(), size};
}

std::string_view ptxas_line_of(const FatbinEntry& entry, std::string_view header) {
  FatbinText line{};
  if (entry.options_offset == 0 || entry.options_offset > header.size() - sizeof line) return "";
  header.copy(reinterpret_cast<char*>(&line), sizeof line, entry.options_offset);
  if (line.offset > header.size()) throw damaged_fatbin();
  const std::string_view text = header.substr(line.offset, line.bytes);
  return text.substr(0, text.find('\0'));
}

struct Fatbin {
  std::optional<ModuleCode> best_ptx;
  uint32_t machine_code = 0;  ///< The newest architecture among what the device would run, or 0.
};

Fatbin take_fatbin(std::string_view& fatbins, uint32_t compute_capability, std::vector<std::string>& notes) {
  auto [header, entries] = take_section<FatbinHeader>(fatbins);
  if (header.magic != kFatbinMagic) throw damaged_fatbin();
  Fatbin fatbin;
  while (!entries.empty()) {
    const std::string_view start = entries;
    const auto [entry, body] = take_section<FatbinEntry>(entries);
    if (entry.kind == kMachineCodeEntry &&
        ptx::Target{entry.capability, ptx::Target::Features::family}.runs_on(compute_capability))
      fatbin.machine_code = std::max(fatbin.machine_code, entry.capability);
    if (entry.kind != kPtxEntry) continue;
    ModuleCode code{decompressed(entry, body),
                    stored_ptxas_options(ptxas_line_of(entry, start.substr(0, entry.header_bytes)), notes)};
    code.text.resize(std::min(code.text.size(), code.text.find('\0')));
    if (!fatbin.best_ptx || suits_better(code, *fatbin.best_ptx, compute_capability))
      fatbin.best_ptx = std::move(code);
  }
  return fatbin;
}

}  // namespace

std::vector<ModuleCode> ptx_in_fatbins(std::string_view fatbins, uint32_t compute_capability,
                                       std::vector<std::string>& notes) {
  std::vector<ModuleCode> modules;
  std::string reason = "it holds only machine code";
  while (!fatbins.empty()) {
    auto [code, machine_code] = take_fatbin(fatbins, compute_capability, notes);
    if (!code || is_device_runtime(*code)) continue;
    const ptx::Target target = ptx::target_in(code->text).value_or(ptx::Target{});
    if (!target.runs_on(compute_capability)) {
      reason = fmt::format("its PTX is for sm_{}, which needs {}", target.name(), target.devices());
      notes.push_back(fmt::format("Skipped a module, because {}.", reason));
      continue;
    }
    if (machine_code > target.capability) {
      notes.push_back(
          fmt::format("Ran PTX for sm_{}, where a GPU would run the program's machine code for sm_{}.",
                      target.name(), machine_code));
    }
    modules.push_back(std::move(*code));
  }
  if (modules.empty()) {
    throw InputError(
        fmt::format("{}; build with PTX for the device, as -arch=sm_{} does", reason, compute_capability));
  }
  return modules;
}

}  // namespace warpglass::compile

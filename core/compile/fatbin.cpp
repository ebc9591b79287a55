#include "core/compile/fatbin.h"

#include <dlfcn.h>
#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "core/compile/binary.h"
#include "core/compile/bounds.h"
#include "core/support/errors.h"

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
  uint32_t packed_bytes;
  uint32_t unread[5];
  uint64_t flags;
  uint64_t reserved;
  uint64_t unpacked_bytes;
};

constexpr uint32_t kFatbinMagic = 0xBA55'ED50;
constexpr uint16_t kPtxEntry = 1;
constexpr uint64_t kPackedByLz4 = 0x2000;
constexpr uint64_t kPackedByZstd = 0x8000;

InputError damaged_fatbin() {
  return InputError("its device code is damaged, or in a format that is not known");
}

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
Function* unpacker(const char* library, const char* name) {
  void* const handle = dlopen(library, RTLD_LAZY);
  void* const function = handle != nullptr ? dlsym(handle, name) : nullptr;
  if (function == nullptr) {
    throw MissingToolError(fmt::format(
        "its PTX is compressed, and {} was not found; install it, or build with -Xfatbin=-compress=false",
        library));
  }
  return reinterpret_cast<Function*>(function);
}

std::string unpacked(const FatbinEntry& entry, std::string_view body) {
  if ((entry.flags & (kPackedByLz4 | kPackedByZstd)) == 0) return std::string(body);
  if (entry.unpacked_bytes > kMostPtxBytes || entry.packed_bytes > body.size()) throw damaged_fatbin();
  std::string text(entry.unpacked_bytes, '\0');
  const size_t made =
      (entry.flags & kPackedByZstd) != 0
          ? unpacker<size_t(void*, size_t, const void*, size_t)>("libzstd.so.1", "ZSTD_decompress")(
                text.data(), text.size(), body.data(), entry.packed_bytes)
          : unpacker<int(const char*, char*, int, int)>("liblz4.so.1", "LZ4_decompress_safe")(
                body.data(), text.data(), entry.packed_bytes, std::ssize(text));
  if (made > text.size()) throw damaged_fatbin();
  return text;
}

}  // namespace

std::string ptx_in_fatbins(std::string_view fatbins, uint32_t compute_capability) {
  std::string all;
  while (!fatbins.empty()) {
    auto [header, entries] = take_section<FatbinHeader>(fatbins);
    if (header.magic != kFatbinMagic) throw damaged_fatbin();
    std::vector<std::string> texts;
    while (!entries.empty()) {
      const auto [entry, body] = take_section<FatbinEntry>(entries);
      if (entry.kind == kPtxEntry) texts.push_back(unpacked(entry, body));
    }
    if (texts.empty()) continue;
    const std::string& nearest = *std::ranges::min_element(
        texts, {}, [&](const std::string& text) { return distance_from(text, compute_capability); });
    all.append(nearest, 0, nearest.find('\0')).push_back('\n');
  }
  return all;
}

}  // namespace warpglass::compile

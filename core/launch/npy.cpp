#include "core/launch/npy.h"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <fstream>

#include "core/base/errors.h"
#include "core/base/files.h"
#include "core/base/text.h"

namespace warpglass::launch {
namespace {

constexpr std::string_view kMagic = "\x93NUMPY";
constexpr size_t kMaxHeaderBytes = 65'536 + 12;
constexpr size_t kMaxDimensions = 64;

/// What follows that key in the header's Python dictionary.
std::string_view after_key(std::string_view header, std::string_view key) {
  size_t at = header.find(fmt::format("'{}'", key));
  if (at == std::string_view::npos) at = header.find(fmt::format("\"{}\"", key));
  const std::string_view rest =
      at == std::string_view::npos ? "" : trimmed(header.substr(at + key.size() + 2));
  if (!rest.starts_with(':')) throw InputError(fmt::format("its header has no '{}'", key));
  return trimmed(rest.substr(1));
}

const Element& type_in(std::string_view header) {
  const std::string_view rest = after_key(header, "descr");
  if (rest.starts_with('[')) throw InputError("it holds records; save array.view('u1') instead");
  const size_t end = rest.empty() ? std::string_view::npos : rest.find(rest[0], 1);
  if (end == std::string_view::npos || end < 3) throw InputError("its header has no type");
  const std::string_view descr = rest.substr(1, end - 1);
  if (descr[1] == 'O') throw InputError("it holds Python objects; save an array of numbers");
  const Element* type = find_npy_element(descr.substr(1));
  if (type == nullptr || std::string_view("<>|=").find(descr[0]) == std::string_view::npos) {
    throw InputError(fmt::format("its type '{}' is not an integer, a float of 2 to 8 bytes or bool", descr));
  }
  if (descr[0] == '>' && type->bytes > 1) {
    throw InputError(fmt::format("it is big-endian; save array.astype('<{}') instead", type->npy));
  }
  return *type;
}

std::vector<uint64_t> shape_in(std::string_view header) {
  const std::string_view rest = after_key(header, "shape");
  const size_t end = rest.find(')');
  if (!rest.starts_with('(') || end == std::string_view::npos) throw InputError("its header has no shape");
  std::vector<std::string> sizes = split(rest.substr(1, end - 1), ',');
  if (sizes.back().empty()) sizes.pop_back();
  if (sizes.size() > kMaxDimensions) throw InputError("its shape has too many dimensions");
  std::vector<uint64_t> shape;
  for (std::string& size : sizes) {
    if (size.ends_with('L')) size.pop_back();  // as Python 2 wrote it
    shape.push_back(parse_bounded(size, 0, kMaxBufferBytes, "each size of its shape"));
  }
  return shape;
}

}  // namespace

bool has_npy_extension(const std::filesystem::path& path) {
  return lower_case(path.string()).ends_with(".npy");
}

uint64_t count_of(const std::vector<uint64_t>& shape) {
  constexpr uint64_t kTooMany = kMaxBufferBytes + 1;
  uint64_t count = 1;
  for (const uint64_t size : shape) count = size != 0 && count > kTooMany / size ? kTooMany : count * size;
  return count;
}

NpyHeader parse_npy_header(std::string_view start, uint64_t file_bytes) {
  if (!start.starts_with(kMagic)) throw InputError("it is not a .npy file; write it with numpy.save");
  if (start.size() < 12) throw InputError("it is truncated in its header");
  const int version = static_cast<unsigned char>(start[6]);
  if (version < 1 || version > 3) throw InputError(fmt::format("its format version {} is unknown", version));
  const size_t length_bytes = version == 1 ? 2 : 4;
  uint32_t length = 0;
  std::memcpy(&length, start.data() + 8, length_bytes);
  const uint64_t offset = 8 + length_bytes + length;
  if (offset > start.size()) throw InputError("its header is truncated or longer than 64 KiB");

  const std::string_view header = start.substr(8 + length_bytes, length);
  NpyHeader result{&type_in(header), shape_in(header), offset};
  const bool order_matters = std::ranges::count_if(result.shape, [](uint64_t size) { return size > 1; }) > 1;
  if (order_matters && !after_key(header, "fortran_order").starts_with("False")) {
    throw InputError(
        "it is in Fortran order; save numpy.ascontiguousarray(array) for a row-major kernel, or array.T for "
        "a column-major one");
  }
  result.data_bytes = count_of(result.shape) * result.type->bytes;
  if (const uint64_t found = file_bytes - offset; found != result.data_bytes) {
    throw InputError(fmt::format("it is {}: its shape needs {} bytes of data, and it has {}",
                                 found < result.data_bytes ? "truncated" : "too long", result.data_bytes,
                                 found));
  }
  return result;
}

NpyHeader read_npy_header(const std::filesystem::path& path) {
  try {
    std::error_code error;
    const uint64_t size = std::filesystem::file_size(path, error);
    if (error) throw InputError(error.message());
    std::string start(std::min<uint64_t>(size, kMaxHeaderBytes), '\0');
    std::ifstream file(path, std::ios::binary);
    if (!file.read(start.data(), std::ssize(start))) throw InputError(std::strerror(errno));
    return parse_npy_header(start, size);
  } catch (const InputError& error) {
    throw InputError(fmt::format("cannot read {}: {}", path.string(), error.what()));
  }
}

void write_npy(const std::filesystem::path& path, const Buffer& buffer, std::span<const std::byte> contents) {
  const Element& stated = element_named(buffer.element_type);
  const Element& type = contents.size() % stated.bytes == 0 ? stated : element_named("u8");
  const uint64_t count = contents.size() / type.bytes;
  const bool has_shape = !buffer.shape.empty() && count_of(buffer.shape) == count;
  std::string sizes;
  for (const uint64_t size : has_shape ? buffer.shape : std::vector{count}) sizes += fmt::format("{},", size);

  std::string header = fmt::format("{{'descr': '{}{}', 'fortran_order': False, 'shape': ({}), }}",
                                   type.bytes == 1 ? '|' : '<', type.npy, sizes);
  header.append(63 - (10 + header.size()) % 64, ' ').push_back('\n');  // the data starts on 64 bytes
  std::string file(kMagic);
  file += {'\1', '\0', static_cast<char>(header.size() & 0xFF), static_cast<char>(header.size() >> 8)};
  file.append(header).append(reinterpret_cast<const char*>(contents.data()), contents.size());
  write_file(path, file);
}

}  // namespace warpglass::launch

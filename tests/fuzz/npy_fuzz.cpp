// Any bytes must give an InputError, or a header whose shape accounts for the whole file.

#include "core/launch/npy.h"
#include "fuzz.h"

namespace warpglass::launch {
namespace {

void exercise(std::string_view bytes) {
  const NpyHeader header = parse_npy_header(bytes, bytes.size());
  fuzz::require(header.data_offset + header.data_bytes == bytes.size());
  fuzz::require(header.data_bytes == count_of(header.shape) * header.type->bytes);
}

}  // namespace
}  // namespace warpglass::launch

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  return warpglass::fuzz::run(warpglass::launch::exercise, data, size);
}

#include "core/launch/argument_values.h"

#include <fmt/core.h>

#include <bit>
#include <cstring>

#include "core/compile/cache.h"

namespace warpglass::launch {
namespace {

std::string number_text(const ptx::Parameter& parameter, uint64_t bits) {
  if (parameter.kind == ptx::Parameter::Kind::pointer) return bits == 0 ? "null" : "buffer";
  if (parameter.kind == ptx::Parameter::Kind::floating && parameter.bytes == sizeof(float))
    return fmt::format("{}", std::bit_cast<float>(static_cast<uint32_t>(bits)));
  if (parameter.kind == ptx::Parameter::Kind::floating && parameter.bytes == sizeof(double))
    return fmt::format("{}", std::bit_cast<double>(bits));
  const unsigned unused = parameter.type.find("unsigned") == std::string::npos ? 64 - 8 * parameter.bytes : 0;
  return std::to_string(static_cast<int64_t>(bits << unused) >> unused);
}

}  // namespace

std::map<std::string, std::string> argument_values(const BoundLaunch& launch) {
  std::string bytes(reinterpret_cast<const char*>(launch.parameters.data()), launch.parameters.size());
  for (const uint64_t at : launch.pointers) bytes.replace(at, sizeof at, sizeof at, '\1');
  std::map<std::string, std::string> values;
  for (const ptx::Parameter& parameter : launch.kernel.parameters) {
    const std::string own = bytes.substr(parameter.offset, parameter.bytes);
    uint64_t bits = 0;
    if (parameter.kind == ptx::Parameter::Kind::aggregate || own.empty() || own.size() > sizeof bits) {
      values[parameter.name] = "struct " + compile::digest_of(own).substr(0, 8);
    } else {
      std::memcpy(&bits, own.data(), own.size());
      values[parameter.name] = number_text(parameter, bits);
    }
  }
  return values;
}

}  // namespace warpglass::launch

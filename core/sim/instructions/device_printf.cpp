#include "core/sim/instructions/device_printf.h"

#include <fmt/printf.h>

#include <algorithm>
#include <bit>
#include <string_view>

#include "core/sim/value.h"

namespace warpglass::sim {
namespace {

constexpr size_t kMaxStringBytes = 4096;
constexpr size_t kMaxDigits = 3;  ///< In a width or a precision.

class Arguments {
 public:
  Arguments(DeviceReader& memory, uint64_t address) : memory_(memory), address_(address) {}

  uint64_t take(uint32_t bytes) {
    address_ = (address_ + bytes - 1) / bytes * bytes + bytes;
    return memory_.read(address_ - bytes, bytes);
  }

 private:
  DeviceReader& memory_;
  uint64_t address_;
};

/// `options` is the percent sign with its flags, width and precision.
std::string convert(DeviceReader& memory, Arguments& arguments, const std::string& options,
                    std::string_view length, char kind) {
  const bool is_long = length.find_first_of("lzjt") != std::string_view::npos;
  const unsigned bits = is_long ? 64 : length == "h" ? 16 : length == "hh" ? 8 : 32;
  const std::string format = options + kind;
  switch (kind) {
    case 'd':
    case 'i': return fmt::sprintf(options + "lld", sign_extend(arguments.take(is_long ? 8 : 4), bits));
    case 'u':
    case 'o':
    case 'x':
    case 'X': return fmt::sprintf(options + "ll" + kind, low_bits(arguments.take(is_long ? 8 : 4), bits));
    case 'c': return fmt::sprintf(format, static_cast<char>(arguments.take(4)));
    case 'p': return fmt::format("{:#x}", arguments.take(8));
    case 's': {
      const uint64_t address = arguments.take(8);
      return fmt::sprintf(format, address == 0 ? "(null)" : memory.read_string(address));
    }
    default: return fmt::sprintf(format, std::bit_cast<double>(arguments.take(8)));
  }
}

}  // namespace

std::string DeviceReader::read_string(uint64_t address) {
  std::string text;
  while (text.size() < kMaxStringBytes) {
    const auto character = static_cast<char>(read(address + text.size(), 1));
    if (character == 0) break;
    text += character;
  }
  return text;
}

std::string format_printf(DeviceReader& memory, uint64_t format, uint64_t arguments) {
  const std::string text = memory.read_string(format);
  Arguments rest(memory, arguments);
  std::string output;
  for (size_t at = 0; at < text.size();) {
    const size_t start = at;
    const auto take_run = [&](const char* allowed, size_t maximum) {
      const size_t from = at;
      at = std::min({text.find_first_not_of(allowed, at), text.size(), at + maximum});
      return text.substr(from, at - from);
    };
    const auto take_number = [&] {
      if (take_run("*", 1).empty()) return take_run("0123456789", kMaxDigits);
      return std::to_string(std::clamp<int64_t>(sign_extend(rest.take(4), 32), -999, 999));
    };
    if (text[at++] != '%' || !take_run("%", 1).empty()) {
      output += text[start];
      continue;
    }
    std::string options{'%'};
    options += take_run("-+ #0", text.size());
    options += take_number();
    if (!take_run(".", 1).empty()) options.append(".").append(take_number());
    const std::string length = take_run("hlzjt", 2);
    const std::string kind = take_run("diuoxXcspeEfFgGaA", 1);
    try {
      output +=
          kind.empty() ? text.substr(start, at - start) : convert(memory, rest, options, length, kind[0]);
    } catch (const fmt::format_error&) {
      output += text.substr(start, at - start);
    }
  }
  return output;
}

}  // namespace warpglass::sim

#include "core/measure/protocol.h"

#include <bit>
#include <cstring>

namespace warpglass::measure {
namespace {

static_assert(std::endian::native == std::endian::little, "as every host of a CUDA GPU is");

constexpr uint32_t kMaxMessageBytes = 1U << 30;

[[noreturn]] void reject_message() {
  throw Failure{Failure::Kind::machine, "a message between Warpglass and its measuring process was damaged"};
}

template <typename T>
void put_value(std::string& out, T& value) {
  if constexpr (std::is_scalar_v<T>) {
    out.append(reinterpret_cast<const char*>(&value), sizeof value);
  } else if constexpr (requires { value.members(); }) {
    std::apply([&](auto&... members) { (put_value(out, members), ...); }, value.members());
  } else if constexpr (requires { value.second; }) {
    put_value(out, value.first);
    put_value(out, value.second);
  } else {
    const uint64_t size = value.size();
    put_value(out, size);
    if constexpr (std::is_same_v<std::remove_const_t<T>, std::string>) {
      out += value;
    } else {
      for (auto& item : value) put_value(out, item);
    }
  }
}

std::string_view take_bytes(std::string_view& in, uint64_t count) {
  if (count > in.size()) reject_message();
  const std::string_view bytes = in.substr(0, count);
  in.remove_prefix(count);
  return bytes;
}

template <typename T>
void take_value(std::string_view& in, T& value) {
  if constexpr (std::is_same_v<T, bool>) {
    value = take_bytes(in, 1)[0] != 0;
  } else if constexpr (std::is_scalar_v<T>) {
    take_bytes(in, sizeof value).copy(reinterpret_cast<char*>(&value), sizeof value);
  } else if constexpr (requires { value.members(); }) {
    std::apply([&](auto&... members) { (take_value(in, members), ...); }, value.members());
  } else {
    uint64_t size = 0;
    take_value(in, size);
    if constexpr (std::is_same_v<T, std::string>) {
      value = take_bytes(in, size);
    } else if constexpr (std::is_same_v<T, Dim3>) {
      for (uint32_t& item : value) take_value(in, item);
    } else if constexpr (requires { typename T::key_type; }) {
      for (typename T::key_type key{}; size != 0; --size) {
        take_value(in, key);
        take_value(in, value[key]);
      }
    } else {
      for (; size != 0; --size) take_value(in, value.emplace_back());
    }
  }
}

template <size_t Index = 0>
Message take_message(std::string_view& in, size_t index) {
  if constexpr (Index == std::variant_size_v<Message>) {
    reject_message();
  } else {
    if (index != Index) return take_message<Index + 1>(in, index);
    std::variant_alternative_t<Index, Message> message;
    take_value(in, message);
    return message;
  }
}

}  // namespace

std::string encode(Message message) {
  std::string out(kLengthBytes, '\0');
  out += static_cast<char>(message.index());
  std::visit([&](auto& chosen) { put_value(out, chosen); }, message);
  out += '\n';  // srun holds output back until a line ends
  if (out.size() > kMaxMessageBytes) throw Failure{Failure::Kind::input, "the PTX is larger than 1 GiB"};
  const auto length = static_cast<uint32_t>(out.size() - kLengthBytes);
  std::memcpy(out.data(), &length, sizeof length);
  return out;
}

size_t length_of(std::string_view bytes) {
  uint32_t length = 0;
  take_value(bytes, length);
  if (length > kMaxMessageBytes) reject_message();
  return length;
}

Message decode(std::string_view body) {
  uint8_t index = 0;
  take_value(body, index);
  Message message = take_message(body, index);
  if (body != "\n") reject_message();
  return message;
}

}  // namespace warpglass::measure

#include "core/report/json.h"

#include <fmt/core.h>

#include <cmath>
#include <nlohmann/json.hpp>
#include <utility>

#include "core/report/derived.h"
#include "core/report/fields.h"
#include "core/report/validate.h"
#include "core/support/errors.h"
#include "core/support/files.h"

namespace warpglass::report {
namespace {

constexpr uint64_t kMostBytes = uint64_t{256} << 20;
constexpr int kMostNesting = 32;

template <typename T, template <typename...> typename Template>
constexpr bool kIsA = false;
template <template <typename...> typename Template, typename... Arguments>
constexpr bool kIsA<Template<Arguments...>, Template> = true;

template <typename T>
constexpr bool kIsArray = false;
template <typename T, size_t N>
constexpr bool kIsArray<std::array<T, N>> = true;

// Written in the members' order; read from a tree, where finding a key does not take linear time.
using Written = nlohmann::ordered_json;
using Parsed = nlohmann::json;

Written write_number(double value) {
  const bool is_whole = std::abs(value) < 0x1p63 && value == std::trunc(value);
  return is_whole ? Written(static_cast<int64_t>(value)) : Written(value);
}

/// With no addresses to go by, an empty table would say that nothing was found.
void erase_unknown_tables(Written& kernel) {
  for (const std::string key : {"lines", "buffers", "instruction_costs", "hot_addresses"}) {
    if (!kernel[key].empty()) continue;
    kernel.erase(key);
    kernel.erase(key + "_cut");
  }
  if (kernel.contains("locks") || !kernel["lock_tables"].empty()) return;
  kernel.erase("locks_cut");
  kernel.erase("lock_tables");
}

template <typename T>
Written write_value(const T& value);

template <typename T>
void write_members(const T& value, Written& object) {
  for_each_field(std::type_identity<T>{}, [&](const char* key, auto member) {
    if constexpr (!kIsA<std::remove_cvref_t<decltype(value.*member)>, std::optional>) {
      object[key] = write_value(value.*member);
    } else if (value.*member) {
      object[key] = write_value(*(value.*member));
    }
  });
}

template <typename T>
Written write_value(const T& value) {
  if constexpr (std::is_floating_point_v<T>) {
    return write_number(value);
  } else if constexpr (std::is_integral_v<T> || std::is_same_v<T, std::string>) {
    return value;
  } else if constexpr (kIsA<T, std::vector> || kIsArray<T>) {
    Written list = Written::array();
    for (const auto& item : value) list.push_back(write_value(item));
    return list;
  } else {
    Written object = Written::object();
    if constexpr (kIsA<T, std::map>) {
      for (const auto& [key, item] : value) object[key] = write_value(item);
    } else {
      write_members(value, object);
    }
    if constexpr (std::is_same_v<T, Kernel>) {
      if (value.grid == kUnknownSize) object.erase("grid");
      if (value.block == kUnknownSize) object.erase("block");
      if (!value.reuse) erase_unknown_tables(object);
    } else if constexpr (std::is_same_v<T, Device>) {
      if (value.sm_count == 0) object.erase("sm_count");
    }
    return object;
  }
}

/// The way from the report's root to a value, spelled out only when that value is damaged.
struct Trail {
  const Trail* parent = nullptr;
  std::string_view key;
  size_t index = 0;  ///< Where `key` is empty.

  std::string text() const {
    if (!parent) return {};
    const std::string above = parent->text();
    if (key.empty()) return fmt::format("{}[{}]", above, index);
    return fmt::format("{}{}{}", above, above.empty() ? "" : ".", key);
  }

  void expect(bool holds, std::string_view wanted) const {
    if (!holds) throw InputError(fmt::format("{} should be {}", text(), wanted));
  }
};

template <typename T>
T read_integer(const Parsed& json, const Trail& trail) {
  trail.expect(json.is_number_integer(), "a whole number");
  const bool fits = json.is_number_unsigned() ? std::in_range<T>(json.get<uint64_t>())
                                              : std::in_range<T>(json.get<int64_t>());
  trail.expect(fits, "in range");
  return json.get<T>();
}

template <typename T>
void read_value(const Parsed& json, const Trail& trail, T& value) {
  if constexpr (kIsA<T, std::optional>) {
    read_value(json, trail, value.emplace());
  } else if constexpr (std::is_same_v<T, bool>) {
    trail.expect(json.is_boolean(), "true or false");
    value = json.get<bool>();
  } else if constexpr (std::is_integral_v<T>) {
    value = read_integer<T>(json, trail);
  } else if constexpr (std::is_floating_point_v<T>) {
    trail.expect(json.is_number(), "a number");
    value = json.get<T>();
  } else if constexpr (std::is_same_v<T, std::string>) {
    trail.expect(json.is_string(), "a string");
    value = json.get<std::string>();
  } else if constexpr (kIsArray<T>) {
    static_assert(std::tuple_size_v<T> == 3 || std::tuple_size_v<T> == 4);
    trail.expect(json.is_array() && json.size() == value.size(),
                 value.size() == 3 ? "a list of three numbers" : "a list of four numbers");
    for (size_t i = 0; i < value.size(); ++i) read_value(json[i], {&trail, {}, i}, value[i]);
  } else if constexpr (kIsA<T, std::vector>) {
    trail.expect(json.is_array(), "a list");
    for (size_t i = 0; i < json.size(); ++i) read_value(json[i], {&trail, {}, i}, value.emplace_back());
  } else if constexpr (kIsA<T, std::map>) {
    trail.expect(json.is_object(), "an object");
    for (const auto& [key, item] : json.get_ref<const Parsed::object_t&>()) {
      if (!item.is_null()) read_value(item, {&trail, key}, value[key]);
    }
  } else {
    trail.expect(json.is_object(), "an object");
    for_each_field(std::type_identity<T>{}, [&](const char* key, auto member) {
      const auto found = json.find(key);
      if (found != json.end() && !found->is_null()) read_value(*found, {&trail, key}, value.*member);
    });
  }
}

/// The parser would build any depth that it is given, at some fifty bytes of memory a bracket.
void check_nesting(std::string_view text) {
  int depth = 0;
  bool in_string = false;
  for (size_t i = 0; i < text.size(); ++i) {
    const char letter = text[i];
    if (letter == '"') {
      in_string = !in_string;
    } else if (in_string) {
      if (letter == '\\') ++i;
    } else if (letter == ']' || letter == '}') {
      --depth;
    } else if ((letter == '[' || letter == '{') && ++depth > kMostNesting) {
      throw InputError(fmt::format("it is nested more than {} deep", kMostNesting));
    }
  }
}

Parsed parse(const std::string& text) {
  check_nesting(text);
  try {
    return Parsed::parse(text);
  } catch (const Parsed::parse_error& error) {
    if (error.byte > text.size()) throw InputError(text.empty() ? "it is empty" : "its JSON is cut short");
    const auto line =
        1 + std::count(text.begin(), text.begin() + static_cast<ptrdiff_t>(error.byte) - 1, '\n');
    throw InputError(fmt::format("it is not JSON at line {} (byte {})", line, error.byte));
  } catch (const Parsed::out_of_range&) {
    throw InputError("it holds a number that is too large");
  }
}

Report from_json(const std::string& text) {
  const Parsed json = parse(text);
  if (!json.contains("format") || !json.contains("kernels")) {
    throw InputError("it lacks the keys `format` and `kernels`");
  }
  const Trail root;
  const int format = read_integer<int>(json["format"], {&root, "format"});
  if (format < 1 || format > kFormat) {
    throw InputError(
        fmt::format("it has format {}, and this version of Warpglass reads {}", format, kFormat));
  }
  Report report;
  read_value(json, root, report);
  for (size_t i = 0; i < report.kernels.size() && report.origin == "imported"; ++i) {
    if (!json["kernels"][i].contains("grid")) report.kernels[i].grid = kUnknownSize;
    if (!json["kernels"][i].contains("block")) report.kernels[i].block = kUnknownSize;
  }
  validate(report);
  return report;
}

}  // namespace

std::string to_json(const Report& report) {
  Written json = {{"format", kFormat}};
  write_members(report, json);
  return json.dump(-1, ' ', false, Written::error_handler_t::replace) + '\n';
}

Report read_report(const std::filesystem::path& path) {
  const std::string text = read_text_file(path, kMostBytes);
  try {
    return from_json(text);
  } catch (const InputError& error) {
    throw InputError(fmt::format("cannot read {} as a report: {}", path.string(), error.what()));
  }
}

}  // namespace warpglass::report

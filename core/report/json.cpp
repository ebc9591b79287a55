#include "core/report/json.h"

#include <fmt/core.h>

#include <cmath>
#include <nlohmann/json.hpp>
#include <utility>

#include "core/base/errors.h"
#include "core/base/files.h"
#include "core/report/derived.h"
#include "core/report/fields.h"
#include "core/report/validate.h"

namespace warpglass::report {
namespace {

constexpr uint64_t kMaxReportBytes = uint64_t{16} << 30;
constexpr size_t kMaxReadLaunches = 1'000'000;
constexpr int kMaxNesting = 32;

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
void for_each_present(const T& value, const auto& visit) {
  for_each_field<T>([&](const char* key, auto member) {
    if constexpr (!kIsA<std::remove_cvref_t<decltype(value.*member)>, std::optional>) {
      visit(key, value.*member);
    } else if (value.*member) {
      visit(key, *(value.*member));
    }
  });
}

template <typename T>
Written write_value(const T& value) {
  if constexpr (std::is_floating_point_v<T>) {
    return write_number(value);
  } else if constexpr (std::is_integral_v<T> || std::is_same_v<T, std::string>) {
    return value;
  } else if constexpr (Kind<T>) {
    return name_of(value);
  } else if constexpr (kIsA<T, std::vector> || kIsArray<T>) {
    Written list = Written::array();
    for (const auto& item : value) list.push_back(write_value(item));
    return list;
  } else {
    Written object = Written::object();
    if constexpr (kIsA<T, std::map>) {
      for (const auto& [key, item] : value) object[key] = write_value(item);
    } else {
      for_each_present(value,
                       [&](const char* key, const auto& member) { object[key] = write_value(member); });
    }
    if constexpr (std::is_same_v<T, Kernel>) {
      if (value.grid == kUnknownSize) object.erase("grid");
      if (value.block == kUnknownSize) object.erase("block");
      if (!value.details_cut) object.erase("details_cut");
      if (!value.reuse) erase_unknown_tables(object);
    } else if constexpr (std::is_same_v<T, Device>) {
      if (value.sm_count == 0) object.erase("sm_count");
    }
    return object;
  }
}

template <typename T>
void append_json(std::string& text, const T& value) {
  text += write_value(value).dump(-1, ' ', false, Written::error_handler_t::replace);
}

// A tree takes many times the memory of its text, so launches are written and read one at a time.
void append_json(std::string& text, const std::vector<Kernel>& launches) {
  text += '[';
  for (const Kernel& launch : launches) {
    if (&launch != launches.data()) text += ',';
    append_json(text, launch);
  }
  text += ']';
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
  } else if constexpr (Kind<T>) {
    trail.expect(
        json.is_string() && boost::describe::enum_from_string(json.get<std::string>().c_str(), value),
        "one of the values that this version of Warpglass knows");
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
    for_each_field<T>([&](const char* key, auto member) {
      const auto found = json.find(key);
      if (found != json.end() && !found->is_null()) read_value(*found, {&trail, key}, value.*member);
    });
  }
}

struct Outline {
  std::string rest;  ///< With {} for each launch.
  std::vector<std::string_view> launches;
};

/// Also checks the depth: the parser would build any that it is given, at some fifty bytes of memory a
/// bracket.
Outline split_launches(std::string_view text) {
  constexpr int kLaunchDepth = 3;
  Outline outline;
  int depth = 0;
  bool in_string = false;
  bool in_launches = false;
  size_t start = 0;
  size_t copied = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    const char letter = text[i];
    if (letter == '"') {
      in_string = !in_string;
      if (in_string && depth == 1) in_launches = text.substr(i).starts_with("\"kernels\"");
    } else if (in_string) {
      if (letter == '\\') ++i;
    } else if (letter == '[' || letter == '{') {
      if (++depth > kMaxNesting) throw InputError(fmt::format("it is nested more than {} deep", kMaxNesting));
      if (depth == kLaunchDepth) start = i;
    } else if ((letter == ']' || letter == '}') && depth-- == kLaunchDepth && in_launches &&
               text[start] == '{') {
      if (outline.launches.size() == kMaxReadLaunches)
        throw InputError(fmt::format("it has more than {} launches", kMaxReadLaunches));
      outline.launches.push_back(text.substr(start, i + 1 - start));
      outline.rest.append(text.substr(copied, start - copied)).append("{}");
      copied = i + 1;
    }
  }
  outline.rest += text.substr(copied);
  return outline;
}

/// An error gives its line in the whole text.
Parsed parse(std::string_view part, const std::string& text) {
  if (Parsed json = Parsed::parse(part, nullptr, false); !json.is_discarded()) return json;
  try {
    return Parsed::parse(text, [](int, Parsed::parse_event_t, Parsed&) { return false; });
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
  const Outline outline = split_launches(text);
  const Parsed json = parse(outline.rest, text);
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
  const Trail launches{&root, "kernels"};
  launches.expect(report.kernels.size() == outline.launches.size(),
                  "given once, and spelled with no escapes");
  for (size_t i = 0; i < report.kernels.size(); ++i) {
    const Parsed launch = parse(outline.launches[i], text);
    read_value(launch, {&launches, {}, i}, report.kernels[i]);
    if (report.origin != Origin::imported) continue;
    if (!launch.contains("grid")) report.kernels[i].grid = kUnknownSize;
    if (!launch.contains("block")) report.kernels[i].block = kUnknownSize;
  }
  validate(report);
  return report;
}

}  // namespace

std::string to_json(const Report& report) {
  std::string text = fmt::format(R"({{"format":{})", kFormat);
  for_each_present(report, [&](const char* key, const auto& member) {
    text += fmt::format(R"(,"{}":)", key);
    append_json(text, member);
  });
  text += "}\n";
  return text;
}

Report read_report(const std::filesystem::path& path) {
  const std::string text = read_text_file(path, kMaxReportBytes);
  try {
    return from_json(text);
  } catch (const InputError& error) {
    throw InputError(fmt::format("cannot read {} as a report: {}", path.string(), error.what()));
  }
}

}  // namespace warpglass::report

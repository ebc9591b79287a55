#include "core/predict/sweep/results.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <set>

#include "core/base/csv.h"
#include "core/base/errors.h"
#include "core/base/files.h"
#include "core/base/text.h"
#include "core/predict/sweep/axis.h"

namespace warpglass::sweep {
namespace {

using Json = nlohmann::ordered_json;

constexpr int kSweepFormat = 1;
constexpr int kMaxDepth = 8;
constexpr uint64_t kMaxPartBytes = uint64_t{1} << 30;
constexpr size_t kMaxMissingNamed = 8;

bool is_whole(double value) { return std::abs(value) < 0x1p63 && value == std::trunc(value); }

std::string dumped(const Json& json, int indent) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

Json parsed(const std::string& text) {
  return Json::parse(text, [](int depth, Json::parse_event_t /*event*/, Json& /*value*/) {
    if (depth > kMaxDepth) throw InputError("it is nested too deeply");
    return true;
  });
}

Json json_of(const std::vector<std::string>& keys, const Point& point) {
  Json json{{"point", point.index}, {"values", Json::object()}, {"status", point.status}};
  for (size_t key = 0; key < keys.size(); ++key) json["values"][keys[key]] = point.values[key];
  if (!point.reason.empty()) json["reason"] = point.reason;
  json["kernels"] = Json::array();
  for (const KernelResult& kernel : point.kernels) {
    Json counters = Json::object();
    for (const auto& [name, value] : kernel.counters)
      counters[name] = is_whole(value) ? Json(static_cast<int64_t>(value)) : Json(value);
    json["kernels"].push_back(
        {{"name", kernel.name}, {"grid", kernel.grid}, {"block", kernel.block}, {"counters", counters}});
    if (!kernel.warnings.empty()) json["kernels"].back()["warnings"] = kernel.warnings;
  }
  return json;
}

Point point_from(const Results& sweep, const Json& json) {
  Point point{.index = json.at("point").get<uint64_t>(),
              .status = json.at("status").get<std::string>(),
              .reason = json.value("reason", "")};
  if (point.index >= sweep.total_points) throw InputError("a point's number is out of range");
  for (const std::string& key : sweep.keys)
    point.values.push_back(json.at("values").at(key).get<std::string>());
  for (const Json& kernel : json.at("kernels")) {
    point.kernels.push_back({kernel.at("name").get<std::string>(), kernel.at("grid").get<Dim3>(),
                             kernel.at("block").get<Dim3>()});
    point.kernels.back().warnings = kernel.value("warnings", std::vector<std::string>());
    for (const auto& [name, value] : kernel.at("counters").items())
      point.kernels.back().counters[name] = value.get<double>();
  }
  return point;
}

Results read_part(const std::filesystem::path& path) {
  const std::string text = read_text_file(path, kMaxPartBytes);
  try {
    const Json json = parsed(text);
    if (json.at("format") != kSweepFormat) throw InputError("it is of a later format");
    Results part{json.at("sweep").get<std::string>(), json.at("keys").get<std::vector<std::string>>(),
                 json.at("total_points").get<uint64_t>()};
    part.inputs = json.value("inputs", InputDigests());
    if (part.total_points > kMaxPoints) throw InputError("it has too many points");
    for (const Json& point : json.at("points")) part.points.push_back(point_from(part, point));
    return part;
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const std::exception& error) {
    throw InputError(fmt::format("{} is not the JSON of a sweep, as `sweep -o PART.json` writes it: {}",
                                 path.string(), error.what()));
  }
}

}  // namespace

std::string settings_text(const std::vector<std::string>& keys, const std::vector<std::string>& values) {
  std::vector<std::string> settings;
  settings.reserve(keys.size());
  for (size_t key = 0; key < keys.size(); ++key) settings.push_back(keys[key] + "=" + values[key]);
  return joined(settings);
}

std::vector<std::string> counter_names(const Results& results) {
  std::set<std::string> names;
  for (const Point& point : results.points) {
    for (const KernelResult& kernel : point.kernels) {
      for (const auto& [name, value] : kernel.counters) names.insert(name);
    }
  }
  return {names.begin(), names.end()};
}

std::vector<std::string> warnings_of(const Results& results) {
  std::set<std::string_view> seen;
  std::vector<std::string> warnings;
  for (const Point& point : results.points) {
    for (const KernelResult& kernel : point.kernels) {
      std::ranges::copy_if(kernel.warnings, std::back_inserter(warnings),
                           [&](const std::string& warning) { return seen.insert(warning).second; });
    }
  }
  return warnings;
}

std::string to_json(const Results& results) {
  Json json{{"format", kSweepFormat},
            {"origin", "predicted"},
            {"sweep", results.identity},
            {"keys", results.keys},
            {"total_points", results.total_points},
            {"inputs", results.inputs},
            {"points", Json::array()}};
  for (const Point& point : results.points) json["points"].push_back(json_of(results.keys, point));
  return dumped(json, 1) + '\n';
}

std::string to_csv(const Results& results) {
  const std::vector<std::string> names = counter_names(results);
  std::vector<std::string> header{"point"};
  header.insert(header.end(), results.keys.begin(), results.keys.end());
  header.insert(header.end(), {"status", "reason", "launch", "kernel", "launch_grid", "launch_block"});
  header.insert(header.end(), names.begin(), names.end());
  header.emplace_back("warnings");
  std::string text = csv_row(header);
  for (const Point& point : results.points) {
    for (size_t launch = 0; launch < std::max<size_t>(point.kernels.size(), 1); ++launch) {
      std::vector<std::string> cells{std::to_string(point.index)};
      cells.insert(cells.end(), point.values.begin(), point.values.end());
      cells.insert(cells.end(), {point.status, point.reason});
      if (launch < point.kernels.size()) {
        const KernelResult& kernel = point.kernels[launch];
        cells.insert(cells.end(),
                     {std::to_string(launch + 1), kernel.name, fmt::format("{}", fmt::join(kernel.grid, "x")),
                      fmt::format("{}", fmt::join(kernel.block, "x"))});
        for (const std::string& name : names)
          cells.push_back(kernel.counters.contains(name) ? fmt::format("{}", kernel.counters.at(name)) : "");
        cells.push_back(joined(kernel.warnings, " "));
      }
      cells.resize(header.size());
      text += csv_row(std::move(cells));
    }
  }
  return text;
}

Results merge_parts(const std::vector<std::filesystem::path>& paths) {
  Results whole;
  std::map<uint64_t, Point> points;
  for (const std::filesystem::path& path : paths) {
    Results part = read_part(path);
    if (&path == &paths.front()) whole = {part.identity, part.keys, part.total_points};
    if (part.identity != whole.identity || part.keys != whole.keys || part.total_points != whole.total_points)
      throw InputError(
          fmt::format("{} and {} are parts of different sweeps", paths.front().string(), path.string()));
    for (const auto& [key, digest] : part.inputs) {
      if (whole.inputs.try_emplace(key, digest).first->second != digest) {
        throw InputError(
            fmt::format("{} was predicted from another version of {} than an earlier part; run the "
                        "older shards again",
                        path.string(), input_name(key)));
      }
    }
    for (const Point& point : part.points) {
      if (points.try_emplace(point.index, point).first->second != point)
        throw InputError(
            fmt::format("{} disagrees with an earlier part on point {}", path.string(), point.index));
    }
  }
  std::vector<uint64_t> missing;
  for (uint64_t index = 0; index < whole.total_points && missing.size() < kMaxMissingNamed; ++index) {
    if (!points.contains(index)) missing.push_back(index);
  }
  if (!missing.empty()) {
    throw InputError(
        fmt::format("the parts lack {} of the {} points, starting with {}; point P is in shard P mod N + 1",
                    whole.total_points - points.size(), whole.total_points, fmt::join(missing, ", ")));
  }
  for (auto& [index, point] : points) whole.points.push_back(std::move(point));
  return whole;
}

std::string to_journal_line(const Results& sweep, const Point& point, const std::string& inputs) {
  Json json = json_of(sweep.keys, point);
  json["sweep"] = sweep.identity;
  json["inputs"] = inputs;
  return dumped(json, -1) + '\n';
}

std::optional<std::pair<Point, std::string>> from_journal_line(const Results& sweep,
                                                               const std::string& line) {
  try {
    const Json json = parsed(line);
    if (json.at("sweep").get<std::string>() != sweep.identity) return std::nullopt;
    return std::pair(point_from(sweep, json), json.at("inputs").get<std::string>());
  } catch (const std::exception&) {
    return std::nullopt;
  }
}

}  // namespace warpglass::sweep

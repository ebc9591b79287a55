#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/base/gpu_constants.h"
#include "core/report/derived.h"
#include "core/report/document/glossary.h"
#include "core/report/document/readable.h"
#include "views/figures/catalogue.h"
#include "views/figures/compare/counterpart.h"
#include "views/figures/culprits.h"
#include "views/figures/parts.h"
#include "views/selection/absence.h"
#include "views/selection/relations.h"

namespace warpglass::views {
namespace {

using report::Bin;
using report::Histogram;
using report::PerLevel;

constexpr double kColdFrom = -4.2;
constexpr double kColdTo = -2.2;
constexpr double kHeadroom = 1.16;  // keeps the capacity's label clear of bars and curve

/// One colour of a stack. A level that it lacks is null.
struct Layer {
  std::string name;
  Colour colour = colour::kNeutral;
  PerLevel<const Histogram*> histograms{};
};

/// Distances are linear up to 4, then take four units to a power of two, so that every bin is one unit wide.
double position_of(double distance) {
  if (distance <= 4) return distance;
  const int power = std::ilogb(distance);
  return 4 * (power - 2 + std::scalbn(distance, -power));
}

double start_of(const Bin& bin) { return position_of(static_cast<double>(bin.from)); }

double end_of(const Bin& bin) {
  return report::is_open_ended(bin) ? start_of(bin) + 1 : position_of(static_cast<double>(bin.to) + 1);
}

std::vector<Layer> largest_layers(std::vector<Layer> layers) {
  const auto weight = [](const Layer& layer) {
    return report::accesses_of(*layer.histograms.l1) + report::accesses_of(*layer.histograms.l2);
  };
  std::erase_if(layers, [&](const Layer& layer) { return weight(layer) == 0; });
  std::ranges::stable_sort(layers, std::greater{}, weight);
  layers.resize(std::min(layers.size(), colour::kSeries.size()));
  for (size_t i = 0; i < layers.size(); ++i) layers[i].colour = colour::kSeries[i];
  return layers;
}

std::vector<Layer> sharing_layers(const PerLevel<std::vector<report::NamedHistogram>>& parts) {
  std::vector<Layer> layers;
  for (size_t i = 0; i < report::kSharingClasses.size(); ++i) {
    const std::string_view key = report::kSharingClasses[i].key;
    const auto find = [&](const std::vector<report::NamedHistogram>& level) -> const Histogram* {
      const auto found = std::ranges::find(level, key, &report::NamedHistogram::name);
      return found == level.end() || report::accesses_of(found->histogram) == 0 ? nullptr : &found->histogram;
    };
    const Layer layer{report::readable_name(key), colour::kSharing[i], {find(parts.l1), find(parts.l2)}};
    if (layer.histograms.l1 || layer.histograms.l2) layers.push_back(layer);
  }
  return layers;
}

std::vector<Layer> layers_of(const report::Kernel& kernel, const std::string& stack) {
  if (stack == "sharing" && kernel.reuse_by_sharing) return sharing_layers(*kernel.reuse_by_sharing);
  std::vector<Layer> layers;
  const auto add = [&](const std::string& name, const report::Traffic& part) {
    if (part.reuse) layers.push_back({shortened(name), {}, {&part.reuse->l1, &part.reuse->l2}});
  };
  if (stack == "buffer") {
    for (const report::Buffer& buffer : kernel.buffers) add(buffer.name, buffer);
  } else if (stack == "line") {
    for (const report::Line& line : kernel.lines) add(location_label(line), line);
  }
  return largest_layers(std::move(layers));
}

/// One level's histogram, and what is drawn over it.
struct Level {
  CacheLevel cache;
  const Histogram& whole;
  uint64_t capacity = 0;             ///< In lines; 0 if unknown.
  const Histogram* other = nullptr;  ///< The same in the other report.
  std::string other_name;

  /// A layer's count in a bin of `whole`, or among the cold accesses if `bin` is null.
  uint64_t count_of(const Layer& layer, const Bin* bin) const {
    const Histogram* histogram = at_level(layer.histograms, cache);
    return histogram ? count_in_bin(*histogram, key_of(bin)) : 0;
  }

  static std::optional<uint64_t> key_of(const Bin* bin) {
    return bin ? std::optional(bin->from) : std::nullopt;
  }
};

Range extent_of(const Bin* bin) {
  return bin ? Range{start_of(*bin), end_of(*bin)} : Range{kColdFrom, kColdTo};
}

/// The other report's bars, as outlines over this one's.
void add_outlines(Panel& panel, const Histogram& other) {
  const auto outline = [&](const Bin* bin, uint64_t count) {
    const auto [left, right] = extent_of(bin);
    const auto top = static_cast<double>(count);
    if (count == 0) return;
    panel.links.push_back({{left, 0}, {left, top}, colour::kFaintInk});
    panel.links.push_back({{left, top}, {right, top}, colour::kFaintInk});
    panel.links.push_back({{right, top}, {right, 0}, colour::kFaintInk});
    panel.y.to = std::max(panel.y.to, kHeadroom * top);
  };
  outline(nullptr, other.cold);
  for (const Bin& bin : other.bins) outline(&bin, bin.count);
}

/// Returns whether the layers cover only part of the bar.
bool add_bar(Panel& panel, const Level& level, const std::vector<Layer>& layers, const Bin* bin) {
  const double left = bin ? start_of(*bin) + 0.06 : kColdFrom;
  const double right = bin ? end_of(*bin) - 0.06 : kColdTo;
  const auto total = static_cast<double>(bin ? bin->count : level.whole.cold);
  double top = 0;
  const auto stack = [&](double count, Colour fill) {
    if (count > 0) panel.boxes.push_back({{left, top}, {right, top + count}, fill});
    top += count;
  };
  for (const Layer& layer : layers) stack(static_cast<double>(level.count_of(layer, bin)), layer.colour);
  // Sampled counts are rounded one by one, so the layers may fall slightly short.
  const bool has_rest = total - top > 0.001 * total;
  if (has_rest) stack(total - top, layers.empty() && bin ? colour::kBlue : colour::kNeutral);
  panel.y.to = std::max(panel.y.to, kHeadroom * top);
  return has_rest;
}

std::string describe_bar(const Level& level, const std::vector<Layer>& layers, const Bin* bin) {
  std::string text = "Cold: the line had not been touched";
  if (bin && report::is_open_ended(*bin)) {
    text = fmt::format("Distance {} lines or more", report::with_commas(bin->from));
  } else if (bin && bin->from == bin->to) {
    text = "Distance " + report::counted(bin->from, "line");
  } else if (bin) {
    text =
        fmt::format("Distance {} to {} lines", report::with_commas(bin->from), report::with_commas(bin->to));
  }
  const uint64_t count = count_in_bin(level.whole, Level::key_of(bin));
  const double pct = 100 * static_cast<double>(count) / static_cast<double>(report::accesses_of(level.whole));
  text += fmt::format("\n{} ({})", report::counted(count, "access"), report::readable_percent(pct));
  for (const Layer& layer : layers) {
    if (const uint64_t part = level.count_of(layer, bin)) {
      text += fmt::format("\n{}: {}", layer.name, report::with_commas(part));
    }
  }
  if (level.other)
    text += fmt::format("\n{}: {}", level.other_name,
                        report::with_commas(count_in_bin(*level.other, Level::key_of(bin))));
  if (bin) text += "\nA distance is the number of other 128-byte lines touched since this line's last touch.";
  return text;
}

Probe probe_level(const Level& level, const std::vector<Layer>& layers, double x) {
  const auto probe_bar = [&](const Bin* bin) {
    Probe probe{describe_bar(level, layers, bin)};
    if (count_in_bin(level.whole, Level::key_of(bin)) > 0) probe.pick.bin = {level.cache, Level::key_of(bin)};
    return probe;
  };
  if (x >= kColdFrom && x <= kColdTo) return probe_bar(nullptr);
  for (const Histogram* histogram : {&level.whole, level.other}) {
    if (!histogram) continue;
    for (const Bin& bin : histogram->bins) {
      if (x >= start_of(bin) && x < end_of(bin)) return probe_bar(&bin);
    }
  }
  return {};
}

Axis distance_axis(double end) {
  Axis axis = named_axis("", kColdFrom - 0.6, end, {{(kColdFrom + kColdTo) / 2, "cold"}, {0.5, "0"}});
  const int step = end > 100 ? 6 : (end > 44 ? 2 : 1);
  for (int power = 2; position_of(std::scalbn(1, power)) < end - 1; power += step) {
    const double lines = std::scalbn(1, power);
    const std::string count = power < 20 ? report::with_commas(1U << power) : report::readable_count(lines);
    axis.ticks.push_back({position_of(lines), count + '\n' + report::readable_bytes(lines * kLineBytes)});
  }
  return axis;
}

void add_curve_and_marks(Panel& panel, const Level& level) {
  for (const report::HitRate& point : report::hit_rate_curve(level.whole)) {
    panel.curve.push_back({position_of(static_cast<double>(point.capacity_lines)), point.pct});
  }
  panel.curve.insert(panel.curve.begin(), Point{});
  if (level.whole.bins.empty() || !report::is_open_ended(level.whole.bins.back())) {
    panel.curve.push_back({panel.x.to, panel.curve.back().y});
  } else {
    panel.marks.push_back({start_of(level.whole.bins.back()), "or more"});
  }
  if (level.capacity == 0) return;
  const auto lines = static_cast<double>(level.capacity);
  panel.marks.push_back(
      {position_of(lines),
       fmt::format("capacity {}: {} would hit", report::readable_bytes(lines * kLineBytes),
                   report::readable_percent(report::hit_rate_at(level.whole, level.capacity)))});
}

Panel level_panel(const Level& level, const std::vector<Layer>& layers, double end, bool& has_rest) {
  const uint64_t accesses = report::accesses_of(level.whole);
  const char* title = level.cache == CacheLevel::l1 ? "L1, within each SM" : "L2";
  if (accesses == 0) return absent_panel(title, "No access reached this cache.");
  Panel panel{.title = fmt::format("{} · {}", title, report::counted(accesses, "line access")),
              .x = distance_axis(end),
              .y = count_axis("Line accesses", 0, 1),
              .right = named_axis("Hit rate", 0, 100 * kHeadroom, {{0, "0%"}, {50, "50%"}, {100, "100%"}})};
  panel.y.has_grid = true;
  has_rest |= add_bar(panel, level, layers, nullptr);
  for (const Bin& bin : level.whole.bins) has_rest |= add_bar(panel, level, layers, &bin);
  if (level.other) {
    add_outlines(panel, *level.other);
    panel.title +=
        fmt::format(" ({}: {})", level.other_name, report::with_commas(report::accesses_of(*level.other)));
  }
  add_curve_and_marks(panel, level);
  panel.probe = [level, layers](Point at) { return probe_level(level, layers, at.x); };
  return panel;
}

/// The subject without a selected line or buffer that has no histogram to narrow the figure to.
Subject with_drawable_part(Subject subject) {
  const auto has_reuse = [&] {
    const auto& reuse = chosen_part(subject)->traffic->reuse;
    return reuse && report::accesses_of(reuse->l1) + report::accesses_of(reuse->l2) > 0;
  };
  if (subject.selection.line && !has_reuse()) subject.selection.line.reset();
  if (subject.selection.buffer && !has_reuse()) subject.selection.buffer.reset();
  return subject;
}

const PerLevel<Histogram>& drawn_histograms(const Subject& drawn) {
  const auto part = chosen_part(drawn);
  return *(part ? part->traffic : &drawn.kernel())->reuse;
}

std::array<Level, 2> levels_of(const Subject& drawn) {
  const report::Kernel& kernel = drawn.kernel();
  const auto counterpart = Counterpart::of(drawn);
  const report::Traffic* other = counterpart ? counterpart->part_like(drawn) : nullptr;
  const auto level_of = [&](CacheLevel cache) {
    return Level{cache, at_level(drawn_histograms(drawn), cache),
                 kernel.sets ? at_level(*kernel.sets, cache).capacity_lines() : 0,
                 other && other->reuse ? &at_level(*other->reuse, cache) : nullptr,
                 counterpart ? counterpart->name() : ""};
  };
  return {level_of(CacheLevel::l1), level_of(CacheLevel::l2)};
}

std::string reuse_note(const Subject& subject, const Subject& drawn) {
  std::string note = subject.selection.bin ? selection_sentence(subject) : "";
  if (subject.selection.line != drawn.selection.line || subject.selection.buffer != drawn.selection.buffer)
    note += fmt::format("{} has no access to L1 or L2 to show. ", shortened(chosen_part(subject)->name));
  if (const auto part = chosen_part(drawn)) {
    note += fmt::format("These are all the accesses of {}, which the report does not split further. ",
                        shortened(part->name));
  }
  if (subject.is_filtered_by_time()) {
    note += "These are the accesses in the selected time range. ";
  } else if (subject.selection.time) {
    note +=
        fmt::format("This is the whole run, and not the selected time range. {} ", why_not_replayed(subject));
  }
  return note +
         "A reuse hits in a fully associative LRU cache that holds more lines than its distance. "
         "That ideal cache has no sets and no sectors, so the summary's hit rates can differ.";
}

Figure describe_reuse(const Subject& subject, const Choices& choices) {
  const report::Kernel& kernel = subject.kernel();
  if (!kernel.reuse) return absent_figure("Reuse distance", subject, "reuse distances");
  const Subject drawn = with_drawable_part(subject);
  const std::array<Level, 2> levels = levels_of(drawn);
  double end = 16;
  for (const Level& level : levels) {
    end = std::max(end, position_of(static_cast<double>(level.capacity)) + 3);
    for (const Histogram* histogram : {&at_level(*kernel.reuse, level.cache), &level.whole, level.other}) {
      if (histogram && !histogram->bins.empty()) end = std::max(end, end_of(histogram->bins.back()) + 3);
    }
  }

  const auto part = chosen_part(drawn);
  Figure figure{.title = part ? "Reuse distance of " + shortened(part->name, 60) : "Reuse distance",
                .note = reuse_note(subject, drawn),
                .scope = part ? shortened(part->name, 60) : ""};
  if (subject.selection.bin) figure.remarks = culprit_remarks(subject);
  const std::vector<Layer> layers = part ? std::vector<Layer>{} : layers_of(kernel, choices.at("stack"));
  bool has_rest = false;
  for (const Level& level : levels) {
    Panel panel = level_panel(level, layers, end, has_rest);
    if (const auto& chosen = subject.selection.bin;
        chosen && chosen->level == level.cache && panel.absence.empty()) {
      const Bin* bin = find_bin(at_level(*kernel.reuse, level.cache), chosen->from);
      if (bin || !chosen->from) panel.highlights.push_back({extent_of(bin)});
    }
    figure.rows.push_back({165, {std::move(panel)}});
  }
  Row& last = figure.rows.back();
  last.panels[0].x.label = "Reuse distance (other 128-byte lines touched since this line's last touch)";
  last.height += 18;

  for (const Layer& layer : layers) figure.legend.push_back({layer.name, layer.colour});
  if (layers.empty()) figure.legend = {{"Cold", colour::kNeutral}, {"Reuse", colour::kBlue}};
  if (!layers.empty() && has_rest) figure.legend.push_back({"Other", colour::kNeutral});
  if (levels[0].other)
    figure.legend.push_back({levels[0].other_name + ", in outline", colour::kFaintInk, true});
  figure.legend.push_back({"Hit rate of a fully associative LRU cache of that size", colour::kInk, true});
  return figure;
}

Pick step_through_bins(const Subject& subject, const Choices& /*choices*/, int direction) {
  if (!subject.kernel().reuse) return {};
  std::vector<ChosenBin> bars;
  for (const CacheLevel cache : {CacheLevel::l1, CacheLevel::l2}) {
    const Histogram& histogram = at_level(drawn_histograms(with_drawable_part(subject)), cache);
    if (histogram.cold > 0) bars.push_back({cache});
    for (const Bin& bin : histogram.bins) bars.push_back({cache, bin.from});
  }
  if (bars.empty()) return {};
  std::optional<size_t> present;
  for (size_t i = 0; i < bars.size(); ++i) {
    if (bars[i] == subject.selection.bin) present = i;
  }
  return {.bin = bars[stepped(present, bars.size(), direction)]};
}

}  // namespace

FigureKind reuse_figure() {
  const Variant stack{
      "stack",
      "Stack by",
      {{"buffer", "Buffer"}, {"line", "Line"}, {"sharing", "Previous access"}, {"none", "Nothing"}}};
  return {.name = "reuse",
          .label = "Reuse",
          .variants = {stack},
          .describe = describe_reuse,
          .part = report::Part::reuse,
          .step = step_through_bins};
}

}  // namespace warpglass::views

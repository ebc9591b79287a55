#include <fmt/core.h>

#include <QApplication>
#include <QCommandLineParser>
#include <QLoggingCategory>
#include <algorithm>
#include <cstdio>

#include "app/ui/explore/playback.h"
#include "app/ui/export/export_command.h"
#include "app/ui/shell/examples.h"
#include "app/ui/shell/features.h"
#include "app/ui/shell/main_window.h"
#include "core/base/errors.h"
#include "core/base/out_of_memory.h"
#include "core/base/text.h"

namespace warpglass::ui {
namespace {

constexpr int kBadInput = 2;
constexpr int kMissingTool = 3;

QStringList keys_of(const views::Variant& variant) {
  QStringList keys;
  for (const views::Variant::Value& value : variant.values) keys << value.key.c_str();
  return keys;
}

void describe_options(QCommandLineParser& parser) {
  parser.setApplicationDescription(
      "Shows what a CUDA kernel does to the memory system. For example:\n"
      "  warpglass-ui --example transpose\n"
      "  warpglass-ui kernel.cu\n"
      "  warpglass-ui report.json --export sets=sets.pdf --level l1\n"
      "  warpglass-ui launch.toml --against ncu.csv --export compare=gap.png\n"
      "  warpglass-ui launch.toml --export traffic=paper.pdf --size column --bare\n"
      "  warpglass-ui launch.toml --export reuse=reuse.csv\n"
      "  warpglass-ui launch.toml --export report=report.html");
  parser.addPositionalArgument(
      "FILE", "A source, a binary, a launch file (.toml), a report (.json), or Nsight Compute output.",
      "[FILE]");
  QStringList names;
  for (const views::FigureKind& kind : views::figure_kinds()) names << kind.name.c_str();
  parser.addOptions({
      {{"h", "help"}, "Print this help."},
      {"version", "Print the version."},
      {"export",
       "Write a figure of FILE and exit; needs no display, and may be repeated. PATH ends in .png, .pdf or "
       ".svg, or in .csv for the figure's data. VIEW is one of: " +
           names.join(", ") + ". report=PATH.html writes the whole report as one page.",
       "VIEW=PATH"},
      {"example", "Open your own copy of a bundled example, such as transpose, as FILE.", "NAME"},
      {"against", "Compare with this report, launch file, or output of Nsight Compute.", "FILE"},
      {"decimal", "The decimal mark of an ncu file whose numbers are ambiguous: point or comma.", "MARK"},
      {"launch", "Export this launch, counting from 1 (the default).", "N"},
      {"line", "Select this source line, as in the window. Coalescing shows the worst line by default.", "N"},
      {"buffer", "Select this buffer, as in the window.", "NAME"},
      {"block", "For arrays: light up the elements of this block, by its linear index from 0.", "N"},
      {"warp", "For arrays: mark those of this warp of the block, from 0.", "N"},
      {"frames", "For arrays: write this many steps of the block's playback, as PATH-0001.png and so on.",
       "N"},
      {"size", "column (85 mm), two-columns (178 mm), or WIDTH[xHEIGHT] in mm, as in 120x80 or 3.3in.",
       "SIZE"},
      {"font-size", "The size of tick labels, in points (default: 7 with --size, else 8.25).", "POINTS"},
      {"dpi", "The resolution of a PNG (default: 600 with --size, else 192).", "N"},
      {"theme", "light (default) or dark.", "THEME"},
      {"bare", "Leave out a figure's title and notes. Its caption and warnings stay."},
      {"title", "Replace a figure's title.", "TEXT"},
      {"x-label", "Replace the label of the horizontal axis.", "TEXT"},
      {"y-label", "Replace the label of the vertical axis.", "TEXT"},
      {"label", "Replace any axis label, legend entry, panel title or row name; may be repeated.", "OLD=NEW"},
      {"names", "Name the two sides of a comparison: FILE, then the file of --against.", "A,B"},
      {"counters", "For compare: the counters to draw, in order, by name or label.", "A,B,..."},
  });
  for (const views::FigureKind& kind : views::figure_kinds()) {
    for (const views::Variant& variant : kind.variants) {
      const QStringList keys = keys_of(variant);
      const QString help =
          QString("For %1: %2 (default), %3.").arg(kind.name.c_str(), keys[0], keys.mid(1).join(", "));
      parser.addOption({variant.name.c_str(), help, QString(variant.name.c_str()).toUpper()});
    }
  }
}

std::optional<uint32_t> number_option(const QCommandLineParser& parser, const char* name) {
  if (!parser.isSet(name)) return std::nullopt;
  const uint32_t number = parser.value(name).toUInt();
  if (number == 0)
    throw InputError(
        fmt::format("--{} takes a number from 1, not '{}'", name, parser.value(name).toStdString()));
  return number;
}

views::Choices chosen_variants(const QCommandLineParser& parser) {
  views::Choices choices;
  for (const views::FigureKind& kind : views::figure_kinds()) {
    for (const views::Variant& variant : kind.variants) {
      if (!parser.isSet(variant.name.c_str())) continue;
      const QString key = parser.value(variant.name.c_str());
      if (!keys_of(variant).contains(key)) {
        throw InputError(fmt::format("--{} takes one of {}, not '{}'", variant.name,
                                     keys_of(variant).join(", ").toStdString(), key.toStdString()));
      }
      choices[variant.name] = key.toStdString();
    }
  }
  return choices;
}

std::optional<std::string> given_text(const QCommandLineParser& parser, const char* name) {
  return parser.isSet(name) ? std::optional(parser.value(name).toStdString()) : std::nullopt;
}

views::PageStyle chosen_style(const QCommandLineParser& parser) {
  const auto word = [&](const char* name) { return given_text(parser, name); };
  return parse_style({word("size"), word("font-size"), word("dpi"), word("theme"), parser.isSet("bare")});
}

views::Wording chosen_wording(const QCommandLineParser& parser) {
  views::Wording wording{given_text(parser, "title"), given_text(parser, "x-label"),
                         given_text(parser, "y-label")};
  for (const QString& both : parser.values("label")) {
    if (!both.contains('='))
      throw InputError(fmt::format("--label takes OLD=NEW, not '{}'", both.toStdString()));
    wording.labels[both.section('=', 0, 0).toStdString()] = both.section('=', 1).toStdString();
  }
  return wording;
}

std::optional<std::array<std::string, 2>> chosen_names(const QCommandLineParser& parser) {
  const std::optional<std::string> text = given_text(parser, "names");
  if (!text) return std::nullopt;
  const std::vector<std::string> names = split(*text, ',');
  if (names.size() != 2 || names[0].empty() || names[1].empty())
    throw InputError(fmt::format("--names takes two names, as in Naive,Tiled, not '{}'", *text));
  return std::array{names[0], names[1]};
}

/// Returns nothing after --help or --version.
std::optional<ExportRequest> parse_command_line(int argc, char** argv) {
  const QCoreApplication application(argc, argv);  // unlike a QApplication, it needs no display
  QCommandLineParser parser;
  describe_options(parser);
  if (!parser.parse(QCoreApplication::arguments())) throw InputError(parser.errorText().toStdString());
  if (parser.isSet("help") || parser.isSet("version")) {
    fmt::print("{}", parser.isSet("help") ? parser.helpText().toStdString()
                                          : "warpglass-ui " WARPGLASS_VERSION "\n");
    return std::nullopt;
  }
  QStringList files = parser.positionalArguments();
  if (parser.isSet("example")) files << copy_example(parser.value("example").toStdString()).c_str();
  if (files.size() > 1) throw InputError("give one FILE; --export is repeated for each VIEW=PATH");
  ExportRequest request{.input = files.value(0).toStdString(),
                        .choices = chosen_variants(parser),
                        .launch = number_option(parser, "launch"),
                        .line = number_option(parser, "line"),
                        .against = parser.value("against").toStdString(),
                        .decimal = ncu::parse_decimal(parser.value("decimal").toStdString()),
                        .buffer = parser.value("buffer").toStdString(),
                        .style = chosen_style(parser),
                        .wording = chosen_wording(parser),
                        .names = chosen_names(parser)};
  if (const auto counters = given_text(parser, "counters")) request.counters = split(*counters, ',');
  const auto bounded = [&](const char* name, uint64_t minimum, uint64_t maximum) -> std::optional<uint64_t> {
    if (!parser.isSet(name)) return std::nullopt;
    return parse_bounded(parser.value(name).toStdString(), minimum, maximum, fmt::format("--{}", name));
  };
  request.block = bounded("block", 0, INT64_MAX);
  request.warp = bounded("warp", 0, UINT32_MAX);
  request.frames = bounded("frames", 1, kMaxFrames);
  for (const QString& target : parser.values("export")) request.targets.push_back(target.toStdString());
  if (!request.targets.empty() && files.isEmpty())
    throw InputError("--export needs a report or a launch file");
  if (!request.against.empty() && files.isEmpty())
    throw InputError("--against needs a FILE to compare it with");
  for (const QString& option : parser.optionNames()) {
    if (request.targets.empty() && option != "against" && option != "decimal" && option != "example")
      throw InputError(fmt::format("--{} can be used only with --export", option.toStdString()));
  }
  return request;
}

int run(int argc, char** argv) {
  const std::optional<ExportRequest> request = parse_command_line(argc, argv);
  if (!request) return 0;
  const bool exports = !request->targets.empty();
  if (exports) {
    qputenv("QT_QPA_PLATFORM", "offscreen");
    QLoggingCategory::setFilterRules(
        "default.warning=false");  // about the desktop, which an export does not use
  } else if (std::ranges::all_of(std::array{"DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"},
                                 qEnvironmentVariableIsEmpty)) {
    throw MissingToolError(
        "there is no display; use --export, or `warpglass predict` for text");  // Qt would abort
  }

  const QApplication application(argc, argv);
  if (exports) {
    export_figures(*request);
    return 0;
  }
  set_up_application();
  MainWindow window;
  window.show();
  if (!request->input.empty()) open_file(window.bench(), request->input, request->decimal);
  if (!request->against.empty()) open_comparison(window.bench(), request->against, request->decimal);
  return QApplication::exec();
}

int fail(const std::exception& error, int status) {
  std::fprintf(stderr, "warpglass-ui: %s\n", message_of(error));
  return status;
}

}  // namespace
}  // namespace warpglass::ui

int main(int argc, char** argv) {
  using namespace warpglass;
  exit_when_out_of_memory("warpglass-ui", ui::kBadInput);
  try {
    return ui::run(argc, argv);
  } catch (const MissingToolError& error) {
    return ui::fail(error, ui::kMissingTool);
  } catch (const std::exception& error) {
    return ui::fail(error, ui::kBadInput);
  }
}

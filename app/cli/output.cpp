#include "app/cli/output.h"

#include <fmt/core.h>

#include "core/base/errors.h"
#include "core/base/files.h"
#include "core/base/output_guard.h"
#include "core/compile/source_texts.h"
#include "core/launch/npy.h"
#include "core/predict/stored_report.h"
#include "core/report/chrome_trace.h"
#include "core/report/document/summary.h"
#include "core/report/json.h"

namespace warpglass::cli {
namespace {

/// JSON allows DEL and the C1 controls unescaped, and a terminal acts on them.
std::string with_controls_escaped(const std::string& json) {
  std::string text;
  for (size_t i = 0; i < json.size(); ++i) {
    const bool is_c1 = json[i] == '\xC2' && (static_cast<unsigned char>(json[i + 1]) & 0xE0) == 0x80;
    if (is_c1) ++i;
    if (is_c1 || json[i] == '\x7F') {
      text += fmt::format("\\u{:04x}", static_cast<unsigned char>(json[i]));
    } else {
      text += json[i];
    }
  }
  return text;
}

}  // namespace

void check_output(const std::string& path, const std::vector<std::string>& inputs) {
  if (!path.empty()) {
    compile::check_output_name(path);
    declare_output(path);
  }
  for (const std::string& input : inputs) note_input(input);
  check_outputs();
}

Dump parse_dump(const std::string& text) {
  const size_t equals = text.find('=');
  if (equals == std::string::npos || !launch::has_npy_extension(text.substr(equals)))
    throw InputError(fmt::format("--dump takes BUFFER=PATH.npy, not '{}'", text));
  Dump dump{text.substr(0, equals), text.substr(equals + 1)};
  check_output(dump.path);
  return dump;
}

std::string summary_text(const report::Report& report) {
  return document::terminal_text(document::report_summary(report));
}

void deliver(const OutputFlags& flags, std::string json, const std::string& summary, const Console& console) {
  if (!json.ends_with('\n')) json += '\n';
  if (!flags.path.empty()) write_file(flags.path, json);
  if (flags.json) {
    console.out << with_controls_escaped(json) << std::flush;
  } else {
    console.print(summary);
  }
  if (!console.out) throw InputError("cannot write to standard output");
}

void deliver_report(const OutputFlags& flags, report::Report& report, const std::string& summary,
                    const Console& console) {
  if (!flags.trace_path.empty()) {
    check_output(flags.trace_path);
    write_file(flags.trace_path, report::chrome_trace(report.kernels));
  }
  if (!flags.needs_json()) return deliver(flags, "", summary, console);
  prepare_to_store(report, flags.embeds_sources ? StoredSource::whole_files : StoredSource::device_code);
  deliver(flags, report::to_json(report), summary, console);
}

}  // namespace warpglass::cli

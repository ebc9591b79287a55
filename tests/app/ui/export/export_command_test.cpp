#include <QProcess>
#include <array>

#include "core/base/files.h"
#include "core/base/text.h"
#include "tests/app/ui/window_fixture.h"

namespace warpglass::ui {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::StartsWith;

/// The status of the program run with no display, then all that it printed.
std::string run_program(const fs::path& folder, const QString& words) {
  QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
  for (const char* name : {"DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"}) environment.remove(name);
  QProcess program;
  program.setProcessEnvironment(environment);
  program.setProcessChannelMode(QProcess::MergedChannels);
  program.setWorkingDirectory(folder.c_str());
  program.start(WARPGLASS_UI, words.split(' '));
  program.waitForFinished(kPatience);
  return std::to_string(program.exitCode()) + ' ' + program.readAll().toStdString();
}

using ExportCommand = Window;

TEST_F(ExportCommand, TheProgramNeedsNoDisplayToExportOrToRefuse) {
  folder.write(
      "k.toml",
      "source = 'k.ptx'\n[[launch]]\nkernel = 'gather'\ngrid = [2]\nblock = [32]\nargs = ['auto']\n");
  EXPECT_EQ(run_program(folder.path(), "k.toml --export sets=a.svg --level l1"), "0 ");
  EXPECT_THAT(read_file(folder.path() / "a.svg", 1 << 24), HasSubstr("L1 use is"));
  folder.write("p.csv", kProfile);
  EXPECT_EQ(run_program(folder.path(), "k.toml --against p.csv --export compare=c.svg"), "0 ");
  EXPECT_THAT(read_file(folder.path() / "c.svg", 1 << 24), HasSubstr("+350%"));
  EXPECT_EQ(run_program(folder.path(),
                        "k.toml --against k.toml --export compare=c.svg --title <Mine> --names One,Two "
                        "--counters gpu__time_duration.sum --label Duration=Latency"),
            "0 ");
  EXPECT_THAT(read_file(folder.path() / "c.svg", 1 << 24),
              AllOf(HasSubstr("&lt;Mine&gt;"), HasSubstr("Two is about as fast as One"),
                    HasSubstr(">Latency<"), ::testing::Not(HasSubstr("Global load"))));

  for (const auto& [words, start, cause] : std::vector<std::array<const char*, 3>>{
           {"--help", "0 ", "VIEW=PATH"},
           {"--version", "0 ", "warpglass-ui"},
           {"k.toml", "3 ", "no display"},
           {"k.toml --export reuse=b.png --export sets=absent/b.png", "2 ", "absent/b.png"},
           {"k.toml --export heat=b.png", "2 ", "reuse, sets"},
           {"k.toml --export sets=b.gif", "2 ", ".svg"},
           {"k.toml --export sets=b.png --level l3", "2 ", "l3"},
           {"k.toml --export sets=b.png --launch 2", "2 ", "no launch 2"},
           {"k.toml --export compare=b.png", "2 ", "--against"},
           {"k.toml --export reuse=b.png --label Nothing=x", "2 ", "'Hit rate'"},
           {"k.toml --export reuse=b.png --counters a", "2 ", "compare"},
           {"k.toml --export compare=b.png --against p.csv --counters odd", "2 ", "'odd'"},
           {"k.toml --export compare=b.png --against p.csv --names one", "2 ", "two names"},
           {"k.ptx --export sets=b.png", "2 ", "launch file"}}) {
    EXPECT_THAT(run_program(folder.path(), words), AllOf(StartsWith(start), HasSubstr(cause))) << words;
  }
  EXPECT_FALSE(fs::exists(folder.path() / "b.png"));

  const std::string help = run_program(folder.path(), "--help");
  for (const std::string& option :
       split(trimmed(read_file(WARPGLASS_SOURCE_DIR "/tests/formats/1/window_options.txt", 1 << 12)), ' '))
    EXPECT_THAT(help, HasSubstr(" " + option + " "));
}

}  // namespace
}  // namespace warpglass::ui

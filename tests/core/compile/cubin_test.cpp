#include "core/compile/cubin.h"

#include <elf.h>
#include <gmock/gmock.h>

#include <cstring>
#include <string>

namespace warpglass::compile {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

/// One function: line 112 at address 0, line 125 at 16, and line 120 at 48.
std::string line_table() {
  using namespace std::string_literals;
  const std::string header = "\x29\0\0\0\2\0\x10\0\0\0\1\1\xfb\x0e\x0a\0\1\1\1\1\0\0\0\1\0\0"s;
  return header + "\3\xef\0\1"s + "\3\x0d\2\x10\1" + "\3\x7b\2\x20\1" + "\2\x10\0\1\1"s;
}

std::string elf_with_names() {
  const std::string names("\0.names\0", 8);
  Elf64_Ehdr file{.e_shoff = sizeof(Elf64_Ehdr), .e_shentsize = sizeof(Elf64_Shdr), .e_shnum = 1};
  std::memcpy(file.e_ident, ELFMAG, SELFMAG);
  const Elf64_Shdr section{
      .sh_name = 1, .sh_offset = sizeof file + sizeof(Elf64_Shdr), .sh_size = names.size()};
  std::string bytes(section.sh_offset, '\0');
  std::memcpy(bytes.data(), &file, sizeof file);
  std::memcpy(&bytes[sizeof file], &section, sizeof section);
  return bytes + names;
}

TEST(Cubin, TheLineTableGivesEachInstructionOfTheRightFunctionItsLine) {
  EXPECT_THAT(ptx_lines_in(line_table(), 100, 200, 4), ElementsAre(112, 125, 125, 120));
  EXPECT_THAT(ptx_lines_in(line_table(), 1, 99, 4), IsEmpty());
}

TEST(Cubin, SectionsAreFoundByTheirWholeNames) {
  const std::string cubin = elf_with_names();
  EXPECT_EQ(cubin_section(cubin, ".names").size(), 8U);
  EXPECT_THAT(cubin_section(cubin, ".name"), IsEmpty());
}

TEST(Cubin, DamageGivesNothingOrAWholeAnswer) {
  const std::string cubin = elf_with_names();
  for (size_t size = 0; size < cubin.size(); ++size)
    EXPECT_TRUE(cubin_section(cubin.substr(0, size), ".names").empty());
  for (size_t at = 0; at < line_table().size(); ++at) {
    EXPECT_THAT(ptx_lines_in(line_table().substr(0, at), 100, 200, 4), IsEmpty());
    for (const char byte : {'\0', '\xff'}) {
      std::string damaged = line_table();
      damaged[at] = byte;
      EXPECT_THAT(ptx_lines_in(damaged, 100, 200, 4).size(), ::testing::AnyOf(0U, 4U));
    }
  }
}

}  // namespace
}  // namespace warpglass::compile

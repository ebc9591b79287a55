#include "core/predict/listing.h"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "tests/support/scratch_folder.h"

namespace warpglass::testing {
namespace {

constexpr auto kCallingPtx = R"(.version 8.0
.target sm_75
.address_size 64
.func callee() {{
  .loc 1 1 0
  ret;
}}
.entry unlaunched() {{
  .loc 2 1 0
  ret;
}}
.entry caller()
{{
  .reg .b32 %r1;
  .loc 1 2 0
  mov.u32 %r1, 1; // }}
  {{ call.uni callee, (); }}
  .loc 1 3 0
  ret;
}}
.file 1 "{}"
.file 2 "other.cu"
)";

class Listing : public ::testing::Test {
 protected:
  report::Listing list(const std::string& ptx) {
    folder.write("other.cu", "unrelated\n");
    const compile::Source source = compile::open_source(folder.write("k.ptx", ptx), {}, 80, {});
    report::Listing listing;
    for (int i = 0; i < 2; ++i) add_to_listing(listing, source, ptx::find_kernel(source.module, "caller"));
    return listing;
  }
  report::Listing list_naming(const std::string& file) { return list(fmt::format(kCallingPtx, file)); }

  ScratchFolder folder;
};

TEST_F(Listing, HoldsAKernelItsCalleesAndTheirFilesOnce) {
  const std::string file = folder.write("k.cu", "a\nb\nc\n");
  const report::Listing listing = list_naming("k.cu");
  ASSERT_EQ(listing.files.size(), 1U);
  EXPECT_EQ(listing.files[0].file, file);
  ASSERT_EQ(listing.functions.size(), 2U);
  const report::ListedFunction& caller = listing.functions[0];
  EXPECT_EQ(caller.first_line, 12U);
  EXPECT_THAT(caller.text,
              ::testing::AllOf(::testing::StartsWith(".entry caller"), ::testing::EndsWith("ret;\n}\n")));
  ASSERT_EQ(caller.runs.size(), 2U);
  EXPECT_EQ(std::tuple(caller.runs[0].from, caller.runs[0].to, caller.runs[0].line), std::tuple(16, 17, 2));
  EXPECT_EQ(listing.functions[1].name, "callee");
  EXPECT_FALSE(listing.cut);
}

TEST_F(Listing, IsTheSameWithAByteOrderMarkAndCrlf) {
  folder.write("k.cu",
               "\xEF\xBB\xBF"
               "a\r\nb\r\nc");
  std::string ptx = "\xEF\xBB\xBF";
  for (const char letter : fmt::format(kCallingPtx, "k.cu")) ptx.append(letter == '\n' ? "\r" : "") += letter;
  const report::Listing listing = list(ptx);
  EXPECT_EQ(listing.files.at(0).text, "a\nb\nc\n");
  EXPECT_EQ(listing.functions.at(0).text, list_naming("k.cu").functions.at(0).text);
}

TEST_F(Listing, LeavesOutWhatIsNotSource) {
  std::filesystem::create_symlink(folder.write("notes.txt", "a\nb\nc\n"), folder.path() / "link.cu");
  folder.write("binary.cu", std::string("a\n\0\nc\n", 6));
  folder.write("folder.cu/inside", "");
  for (const char* name : {"notes.txt", "link.cu", "binary.cu", "folder.cu", "missing.cu"})
    EXPECT_TRUE(list_naming(name).files.empty()) << name;
}

TEST_F(Listing, SaysThatALongFileWasCut) {
  folder.write("k.cu", std::string(kMaxListedFileBytes + 1, '\n'));
  const report::Listing listing = list_naming("k.cu");
  EXPECT_TRUE(listing.cut);
  EXPECT_TRUE(listing.files.empty());
  EXPECT_EQ(listing.functions.size(), 2U);
}

}  // namespace
}  // namespace warpglass::testing

#include "core/report/excerpt.h"

#include <gmock/gmock.h>

namespace warpglass::report {
namespace {

TEST(Excerpt, KeepsWholeDeviceFunctionsThatHaveInstructions) {
  EXPECT_EQ(device_excerpt("// secret\n"
                           "namespace n {\n"
                           "template <int A, int B>\n"
                           "__global__ void k(int* a,\n"
                           "                  S b = {}) {\n"
                           "  if (a) { *a = 1'000; }\n"
                           "}  // secret\n"
                           "__device__ int unused() { return 0; }\n"
                           "int host() { return secret; } }\n",
                           {6}),
            "\n\ntemplate <int A, int B>\n__global__ void k(int* a,\n                  S b = {}) {\n"
            "  if (a) { *a = 1'000; }\n}\n");
}

TEST(Excerpt, CutsHostCodeFromTheSameLine) {
  EXPECT_EQ(device_excerpt("int key = 7; __global__ void k() { f(); } int main() { secret(); }\n", {1}),
            "__global__ void k() { f(); }\n");
  EXPECT_EQ(device_excerpt("REGISTER(secret)\n__global__ void k() {}", {2}), "\n__global__ void k() {}\n");
}

TEST(Excerpt, KeepsALambdaWithoutItsHostFunction) {
  EXPECT_EQ(device_excerpt("int main() {\n"
                           "  each(\"secret\", [a, b] __device__(int i) {\n"
                           "    a[i] = b;\n"
                           "  }, secret);\n"
                           "}\n",
                           {3}),
            "\n[a, b] __device__(int i) {\n    a[i] = b;\n  }\n");
}

TEST(Excerpt, IsNotMisledByBracesInLiteralsCommentsOrBranches) {
  for (const std::string body : {"puts(\"{\\\"\");", "c = '{';", "/* { */", "// {", "s = R\"x(\n{)\")x\";",
                                 "#define OPEN \\\n{", "#if A\nif (a) {\n#else\nif (b) {\n#endif\n}"}) {
    const std::string kernel = "__global__ void k() {\n" + body + "\n}\n";
    EXPECT_EQ(device_excerpt(kernel + "void secret() {}\n", {1}), kernel);
  }
}

TEST(Excerpt, KeepsOnlyLinesOfInstructionsWhereItIsUnsure) {
  EXPECT_EQ(device_excerpt("namespace n {\n__global__ void k() { OPEN {\n  a();\n}\nint secret;\n}\n", {3}),
            "\n\n  a();\n");
  EXPECT_EQ(device_excerpt("key = 1\ndef kernel(x):\n    store(x)\n", {3}), "\n\n    store(x)\n");
  EXPECT_EQ(device_excerpt("HD int f() {\n  int a;\n  return a;\n}\nDEFINE(float)\n__global__ void k() {}\n",
                           {3, 5}),
            "\n\n  return a;\n\nDEFINE(float)\n");
}

TEST(Excerpt, LeavesOutHostCodeThatAnOldLineTablePointsAt) {
  EXPECT_EQ(device_excerpt("// secret\nint main() {\n  CHECK(secret());\n}\n__global__ void k() {}\n",
                           {0, 1, 3, 99}),
            "");
}

TEST(Excerpt, MatchesItsSourceUntilTheLinesMove) {
  const std::string excerpt = "\nk() {} // \xEF\xBF\xBD\n";
  EXPECT_TRUE(is_excerpt_of(excerpt, "edited\r\nvoid k() {} // \xE9\r\nmore"));
  EXPECT_FALSE(is_excerpt_of(excerpt, "added\n\nvoid k() {} // \n"));
  EXPECT_FALSE(is_excerpt_of(excerpt, ""));
}

TEST(Excerpt, ShowsSingleEmptyLinesAndSkipsLongerGaps) {
  std::vector<uint32_t> lines;
  for (const ExcerptRow& row : excerpt_rows("\na\n\nb\n\n\nc\n")) lines.push_back(row.line);
  EXPECT_THAT(lines, ::testing::ElementsAre(2, 3, 4, 7));
}

}  // namespace
}  // namespace warpglass::report

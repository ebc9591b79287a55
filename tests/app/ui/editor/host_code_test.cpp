#include <gmock/gmock.h>

#include "app/ui/editor/host_code.h"

namespace warpglass::ui {
namespace {

TEST(HostCode, ChangesOnlyWithWhatTheHostMayRun) {
  const QString source =
      "#define N 4\nstatic __device__ int f() { return '}'; }\n__host__ __device__ int g() { return 1; }\n"
      "template <int K> __global__ void k(int* p) { if (p) { p[0] = 2; } }\n"
      "int main() { puts(\"a // b\"); run(5, [] __device__() { h(3); }); }  // note";
  const auto changes = [&](const char* old_text, const char* new_text) {
    EXPECT_TRUE(source.contains(old_text)) << old_text;
    return host_code_of(QString(source).replace(old_text, new_text)) != host_code_of(source);
  };
  EXPECT_FALSE(changes("'}'", "7") || changes("= 2;", "= 2;\n#pragma unroll 4\nfor (;;) {}") ||
               changes("int* p", "int* __restrict__ p"));
  EXPECT_FALSE(changes("note", "words") || changes("h(3)", "h(4)") || changes("int main", "\nint  main"));
  EXPECT_TRUE(changes("N 4", "N 8") && changes("return 1", "return 2") && changes("// b", "// c") &&
              changes("(5", "(6"));
  EXPECT_TRUE(changes("= 2; }", "= 2;")) << "a brace is missing, so where the kernel ends is not known";
}

}  // namespace
}  // namespace warpglass::ui

#include <gmock/gmock.h>

#include "core/base/errors.h"
#include "core/compile/assembly.h"
#include "core/compile/source.h"
#include "core/ptx/signature.h"
#include "tests/core/compile/fixtures.h"
#include "tests/support/refused.h"

namespace warpglass::compile {
namespace {

namespace fs = std::filesystem;
using ::testing::AllOf;
using ::testing::Contains;
using ::testing::HasSubstr;
using testing::refused;
using ::testing::ThrowsMessage;

TEST_F(WithNvcc, NamesAndDefinesStayText) {
  const std::string odd = "a $(exit 1) `b` 'c'; \"é\", d";
  folder.write(odd + "/include/value.h", "#define VALUE 12345\n");
  const fs::path file = folder.write(
      odd + "/" + odd + ".cu",
      "\xEF\xBB\xBF#include <value.h>\r\n__global__ void k(int* a) { *a = VALUE + sizeof TEXT; }\r\n");
  const Source source = open_source(file, {{"-Iinclude", "-DTEXT=\"$(x),`y`\""}, file.parent_path()}, 80, {});
  EXPECT_THAT(source.ptx_text, HasSubstr("12354"));
  EXPECT_THAT(source.module.files, Contains(fs::canonical(file)));
  EXPECT_TRUE(assemble(source, 0, 80));
}

TEST_F(WithNvcc, FlagsReachTheDeviceCode) {
  const fs::path file = folder.write("k.cu", R"(
static_assert(__cplusplus >= 202002L && _OPENMP && A + B == 3);
__global__ void k(int* a) { a[0] = a[1]; })");
  set("NVCC_APPEND_FLAGS", "-Xptxas -dscm=cs");
  const Options options{
      {"-std=gnu++2a", "-Xcompiler", "-Wall,-fopenmp", "-DA=1,B=2", "-Xptxas=-dlcm=cg,-O2"}};
  const Source source = open_source(file, options, 90, {});
  EXPECT_THAT(source.ptx_text,
              AllOf(HasSubstr("ld.global.cg."), HasSubstr("st.global.cs."), HasSubstr("sm_90a")));
  EXPECT_TRUE(assemble(source, 0, 90));
}

TEST_F(WithNvcc, InstantiatesATemplateInAHeaderWithOldHostCode) {
  const fs::path file = folder.write("old.cuh", R"(
constexpr int kStep = 2;
namespace { __global__ void unnamed() {} }
template <int Step, typename T = int> __global__ void mark(T* a) { a[threadIdx.x * Step] = 1; }
inline int wait(cudaDeviceProp p) { cudaThreadSynchronize(); return p.clockRate; }
)");
  const Source source = open_source(file, {}, 80, {"mark<kStep>"});
  const uint32_t kernel = ptx::find_kernel(source.module, source.instances.at("mark<kStep>"));
  EXPECT_EQ(ptx::signature_of(source.module, kernel).name, "mark<2, int>");
  EXPECT_THAT(source.notes, Contains(HasSubstr("Instantiated mark<kStep>")));
  EXPECT_THAT([&] { open_source(file, {}, 80, {"mark<1>;\n#include <x>"}); },
              refused("is not a kernel's name"));
}

TEST_F(WithNvcc, ErrorsNameTheUsersLine) {
  const fs::path file = folder.write("typo.cu", "__global__ void k() {\n  nonesuch = 1;\n}\n");
  EXPECT_THAT([&] { open_source(file, {}, 80, {}); },
              ThrowsMessage<InputError>(AllOf(HasSubstr("typo.cu:2: error"), HasSubstr("nonesuch"))));
}

}  // namespace
}  // namespace warpglass::compile

#include <gmock/gmock.h>

#include "core/import/import.h"
#include "core/report/compare/pairing.h"

namespace warpglass::ncu {
namespace {

using ::testing::ElementsAre;

constexpr auto kExportedValues = "l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum [sector],32,32\n";

std::vector<std::string> imported_names(const std::string& text) {
  std::vector<std::string> names;
  for (const report::Kernel& kernel : import_text(text, "p.csv").kernels) names.push_back(kernel.name);
  return names;
}

report::Report with_kernels(const std::vector<std::string>& names) {
  report::Report report;
  for (const std::string& name : names) report.kernels.push_back({{}, name});
  return report;
}

TEST(CutNames, TheWholeNameIsTakenFromWhicheverRowHasIt) {
  const std::string cut = "Demangled Name,void ns::scale<fl..,shift_r..\n";
  for (const char* whole :
       {"Original Demangled Name,\"void ns::scale<float>(T1 *, int)\",shift_rows(float *)\n",
        "Mangled Name,_ZN2ns5scaleIfEEvPT_i,_Z10shift_rowsPf\n"}) {
    for (const std::string& rows : {cut + whole, whole + cut}) {
      EXPECT_THAT(imported_names("Function Name,scale,shift_r..\n" + rows + kExportedValues),
                  ElementsAre("ns::scale<float>", "shift_rows"));
    }
  }
  EXPECT_THAT(imported_names("Function Name,scale,shift_rows\n" + cut + kExportedValues),
              ElementsAre("scale", "shift_rows"));
  EXPECT_THAT(imported_names("ID,Function Name,Demangled Name,dram__bytes_read.sum\n0,scale,sca..,5\n"),
              ElementsAre("scale"));
}

TEST(CutNames, ACutInTheParametersLosesNothing) {
  EXPECT_THAT(imported_names(
                  std::string("Demangled Name,void f<(int)4>(T1 *..,(anonymous namespace)::g(void (*)…\n") +
                  kExportedValues),
              ElementsAre("f<(int)4>", "g"));
}

TEST(CutNames, ThoseThatNoRowHasWholePairByTheirStart) {
  using Pairs = std::vector<report::LaunchPair>;
  const std::vector<std::string> cut =
      imported_names(std::string("Demangled Name,\"void f<double, (in..\",shift_r...\n") + kExportedValues);
  ASSERT_THAT(cut, ElementsAre("f<double, (in..", "shift_r.."));
  const report::Report whole =
      with_kernels({"ns::shift_rows", "f<float, 4>", "f<double, 4>", "unshift_rows"});
  EXPECT_EQ(pair_launches(whole, with_kernels(cut)), (Pairs{{0, 1}, {2, 0}}));
  EXPECT_EQ(pair_launches(with_kernels(cut), whole), (Pairs{{0, 2}, {1, 0}}));
  EXPECT_EQ(
      pair_launches(with_kernels({"shift_right", "shift_rows"}), with_kernels({"shift_r..", "shift_right"})),
      (Pairs{{0, 1}, {1, 0}}));
  EXPECT_THAT(mismatches_of(whole, with_kernels(cut), {2, 0}),
              ::testing::Not(::testing::Contains(::testing::Field(&report::Mismatch::key, "name"))));
}

}  // namespace
}  // namespace warpglass::ncu

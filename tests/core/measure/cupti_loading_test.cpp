#ifdef WARPGLASS_CUDA_DOUBLE

#include <dlfcn.h>
#include <gtest/gtest.h>

#include "core/measure/server/gpu/cupti.h"
#include "tests/support/scratch_folder.h"

namespace warpglass::testing {
namespace {

// In a process of its own, since libraries that are loaded stay.
TEST(CuptiLoading, BringsTheLibrariesThatWereCopiedBesideIt) {
  const ScratchFolder folder;
  for (const char* name : {"libcupti.so.13", "libnvperf_host.so", "libnvperf_target.so"})
    std::filesystem::copy_file(WARPGLASS_CUDA_DOUBLE "/libcuda_double.so", folder.path() / name);
  const auto loads_all = [&] {
    const auto is_loaded = [&](const char* name) {
      return dlopen((folder.path() / name).c_str(), RTLD_NOW | RTLD_NOLOAD) != nullptr;
    };
    return measure::open_cupti(folder.path() / "libcupti.so.13") != nullptr &&
           is_loaded("libnvperf_host.so") && is_loaded("libnvperf_target.so");
  };
  EXPECT_EXIT(_exit(loads_all() ? 0 : 1), ::testing::ExitedWithCode(0), "");
}

}  // namespace
}  // namespace warpglass::testing

#endif

#pragma once

namespace warpglass::events {

#ifdef __x86_64__

inline const bool kHasAvx2 = [] {
  __builtin_cpu_init();  // this runs before main
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("fma");
}();

template <typename Work>
[[gnu::target("avx2,bmi,bmi2,lzcnt,fma"), gnu::flatten, gnu::noinline]] auto with_avx2(const Work& work) {
  return work();
}

/// Runs `work`, and all that can be inlined into it, as compiled for the best instructions that this
/// processor has. The results are the same either way.
template <typename Work>
auto with_widest_instructions(const Work& work) {
  return kHasAvx2 ? with_avx2(work) : work();
}

#else

template <typename Work>
auto with_widest_instructions(const Work& work) {
  return work();
}

#endif

}  // namespace warpglass::events

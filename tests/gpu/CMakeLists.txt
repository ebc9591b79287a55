# `ctest --test-dir build -R '^Gpu\.'` runs these alone. With no GPU they are skipped.
warpglass_tests(gpu_tests tests/gpu wg_measure)
add_dependencies(gpu_tests warpglass)
target_compile_definitions(gpu_tests PRIVATE WARPGLASS_PROGRAM="$<TARGET_FILE:warpglass>")

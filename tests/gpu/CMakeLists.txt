# `ctest --test-dir build -R '^Gpu\.'` runs these alone. With no GPU they are skipped.
warpglass_tests(gpu_tests tests/gpu wg_measure)
warpglass_tests_run_the_program(gpu_tests)

warpglass_tests(whatif_tests tests/core/whatif wg_test_harness wg_cli)
add_dependencies(whatif_tests warpglass)
target_compile_definitions(whatif_tests PRIVATE WARPGLASS_PROGRAM="$<TARGET_FILE:warpglass>")

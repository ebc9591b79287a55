warpglass_tests(program_tests tests/app/runtime wg_cli wg_program)
add_dependencies(program_tests warpglass)
target_compile_definitions(program_tests PRIVATE WARPGLASS_BINARY_DIR="${PROJECT_BINARY_DIR}")

find_package(benchmark REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(warpglass-bench EXCLUDE_FROM_ALL ${sources})
warpglass_unite_by_folder(warpglass-bench)
target_link_libraries(warpglass-bench PRIVATE wg_cli benchmark::benchmark_main)
target_include_directories(warpglass-bench PRIVATE ${PROJECT_BINARY_DIR}/modules/tests)
target_compile_definitions(warpglass-bench PRIVATE WARPGLASS_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
set_target_properties(warpglass-bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

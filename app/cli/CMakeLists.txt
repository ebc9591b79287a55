warpglass_module(wg_cli app/cli WITHOUT main.cpp
  PUBLIC wg_import wg_measure wg_sweep PRIVATE wg_program CLI11::CLI11 nlohmann_json::nlohmann_json)
warpglass_precompile(wg_cli <CLI/CLI.hpp>)
set_source_files_properties(command_line.cpp PROPERTIES
  COMPILE_DEFINITIONS WARPGLASS_VERSION="${PROJECT_VERSION}")

add_executable(warpglass main.cpp)
target_link_libraries(warpglass PRIVATE wg_cli)
set_target_properties(warpglass PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

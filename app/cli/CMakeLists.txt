file(GLOB sources CONFIGURE_DEPENDS *.cpp *.h)
list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
add_library(wg_cli STATIC ${sources})
warpglass_unite_by_folder(wg_cli)
target_link_libraries(wg_cli PUBLIC wg_core wg_measure wg_sweep
  PRIVATE wg_program CLI11::CLI11 nlohmann_json::nlohmann_json)
set_source_files_properties(command_line.cpp PROPERTIES
  COMPILE_DEFINITIONS WARPGLASS_VERSION="${PROJECT_VERSION}")

add_executable(warpglass main.cpp)
target_link_libraries(warpglass PRIVATE wg_cli)
set_target_properties(warpglass PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

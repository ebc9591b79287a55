# A library, so that the tests drive the same window that the program shows.
warpglass_module(wg_ui app/ui WITHOUT main.cpp PUBLIC wg_import wg_measure wg_program wg_sweep wg_source wg_widgets)
warpglass_precompile(wg_ui <QtWidgets>)
target_compile_definitions(wg_ui PRIVATE QT_NO_KEYWORDS) # the core has members named `slots`
target_compile_definitions(wg_ui PRIVATE WARPGLASS_VERSION="${PROJECT_VERSION}")

# The examples, the manual and the icon are compiled in, so the window needs no file beside it.
find_package(Qt6 REQUIRED COMPONENTS Core)
file(GLOB_RECURSE bundled CONFIGURE_DEPENDS
  ${PROJECT_SOURCE_DIR}/resources/examples/* ${PROJECT_SOURCE_DIR}/resources/include/*
  ${PROJECT_SOURCE_DIR}/resources/desktop/*.svg ${PROJECT_SOURCE_DIR}/docs/* ${PROJECT_SOURCE_DIR}/LICENSES/*)
qt_add_resources(wg_ui bundled PREFIX / BASE ${PROJECT_SOURCE_DIR}
  FILES ${bundled} ${PROJECT_SOURCE_DIR}/CONTRIBUTING.md ${PROJECT_SOURCE_DIR}/CHANGELOG.md
    ${PROJECT_SOURCE_DIR}/LICENSE)

add_executable(warpglass-ui main.cpp)
target_link_libraries(warpglass-ui PRIVATE wg_ui)
add_dependencies(warpglass-ui warpglass) # it measures through that program
target_compile_definitions(warpglass-ui PRIVATE WARPGLASS_VERSION="${PROJECT_VERSION}")
set_target_properties(warpglass-ui PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

cmake_minimum_required(VERSION 3.25)
project(Warpglass VERSION 0.1.0 LANGUAGES CXX)

option(WARPGLASS_UI "Build the window, which needs Qt 6 and QCustomPlot" ON)
option(WARPGLASS_PRECOMPILE "Precompile the libraries' headers, which speeds up a build without unity" OFF)
option(WARPGLASS_TESTS "Build the tests and benchmarks" ON)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# Contraction would fuse a kernel's separate multiply and add, and change its results.
add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers -ffp-contract=off)
if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  add_compile_options(-Wno-deprecated-declarations) # libstdc++ 12's own std::stable_sort sets it off
endif()
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  add_compile_options(-march=x86-64-v2) # lane masks and reuse distances are counted with popcnt
endif()

find_program(CCACHE ccache)
if(CCACHE)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CCACHE})
endif()

find_package(Threads REQUIRED)
find_package(Boost 1.81 REQUIRED CONFIG)
find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(tomlplusplus REQUIRED)

include(GNUInstallDirs)
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME cli)
include(cmake/modules.cmake)

add_subdirectory(resources)
add_subdirectory(core)
add_subdirectory(app/cli)
add_subdirectory(app/runtime)
if(WARPGLASS_UI)
  add_subdirectory(views)
  add_subdirectory(app/ui)
endif()
include(cmake/packaging.cmake)
if(WARPGLASS_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

option(WARPGLASS_FUZZ "Build the libFuzzer target for the PTX front end, which needs clang" OFF)
if(NOT WARPGLASS_FUZZ)
  return()
endif()
if(NOT CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  message(FATAL_ERROR "WARPGLASS_FUZZ needs clang: configure with -DCMAKE_CXX_COMPILER=clang++-19")
endif()

# Public options, so that every program in this tree links the sanitizers that these modules now need.
set(sanitizers -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all)
target_compile_options(wg_ptx PUBLIC ${sanitizers} -D_GLIBCXX_ASSERTIONS)
target_link_options(wg_ptx PUBLIC ${sanitizers})

add_executable(parser_fuzz parser_fuzz.cpp)
target_link_libraries(parser_fuzz PRIVATE wg_address)
target_link_options(parser_fuzz PRIVATE -fsanitize=fuzzer)

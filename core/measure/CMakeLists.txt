warpglass_room(wg_measure core/measure PUBLIC wg_core PRIVATE ${CMAKE_DL_LIBS})

# Only the toolkit's headers are used. Its libraries are loaded when a GPU is measured.
find_program(WARPGLASS_NVCC nvcc HINTS ENV CUDA_HOME PATH_SUFFIXES bin PATHS /usr/local/cuda)
file(REAL_PATH ${WARPGLASS_NVCC} toolkit)
cmake_path(SET toolkit NORMALIZE ${toolkit}/../..)
set(toolkit_folders include extras/CUPTI/include targets/${CMAKE_SYSTEM_PROCESSOR}-linux/include)
find_path(WARPGLASS_CUDA_INCLUDE cuda.h HINTS ${toolkit} PATH_SUFFIXES ${toolkit_folders})
find_path(WARPGLASS_CUPTI_INCLUDE cupti_range_profiler.h HINTS ${toolkit} PATH_SUFFIXES ${toolkit_folders})

option(WARPGLASS_GPU "Measure on this machine's GPU, if the headers of CUDA 12.6.2 or later are found" ON)
if(WARPGLASS_GPU AND WARPGLASS_CUDA_INCLUDE AND WARPGLASS_CUPTI_INCLUDE)
  add_library(wg_cuda_headers INTERFACE)
  target_include_directories(wg_cuda_headers SYSTEM INTERFACE
    ${WARPGLASS_CUDA_INCLUDE} ${WARPGLASS_CUPTI_INCLUDE})
  target_link_libraries(wg_measure PRIVATE wg_cuda_headers)
  target_compile_definitions(wg_measure PRIVATE WARPGLASS_HAS_CUDA)
else()
  message(STATUS "Building without CUDA's headers: `warpglass measure` will need --via")
  file(GLOB gpu_sources ${CMAKE_CURRENT_LIST_DIR}/gpu/*.cpp)
  set_source_files_properties(${gpu_sources} PROPERTIES HEADER_FILE_ONLY ON)
endif()

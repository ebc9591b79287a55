warpglass_room(wg_support core/support PUBLIC fmt::fmt-header-only Threads::Threads)
# Only the headers: the package's target links a shared library, which a copied program would lack.
target_include_directories(wg_support SYSTEM PRIVATE
  $<TARGET_PROPERTY:tomlplusplus::tomlplusplus,INTERFACE_INCLUDE_DIRECTORIES>)
warpglass_room(wg_trace core/trace)
warpglass_room(wg_report core/report PUBLIC wg_support PRIVATE nlohmann_json::nlohmann_json)
warpglass_room(wg_ptx core/ptx PUBLIC wg_support)
warpglass_room(wg_address core/address PUBLIC wg_ptx)
warpglass_room(wg_device core/device PUBLIC wg_support PRIVATE wg_resources)
warpglass_room(wg_compile core/compile PUBLIC wg_ptx
  PRIVATE wg_resources nlohmann_json::nlohmann_json)
warpglass_room(wg_launch core/launch PUBLIC wg_ptx wg_compile)
warpglass_room(wg_cache core/cache PUBLIC wg_device wg_trace PRIVATE Boost::headers)
warpglass_room(wg_exec core/exec PUBLIC wg_cache wg_launch Boost::headers)
warpglass_room(wg_analysis core/analysis PUBLIC wg_report wg_trace Boost::headers)

# Nearly all of a prediction's time is spent in these. Builds that optimise less, for sanitizers, are let be.
if(CMAKE_CXX_FLAGS_RELEASE MATCHES "-O2")
  foreach(target wg_trace wg_cache wg_exec wg_analysis)
    target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O3>)
  endforeach()
endif()

# The files beside this one tie the rooms together, and so may include any of them.
file(GLOB sources CONFIGURE_DEPENDS *.cpp *.h)
add_library(wg_core STATIC ${sources})
warpglass_unite_by_folder(wg_core)
target_include_directories(wg_core PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(wg_core PUBLIC wg_address wg_analysis wg_exec)

# Rooms that build on those say for themselves what they need.
file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(list IN LISTS lists)
  include(${list})
endforeach()

# warpglass_module(TARGET FOLDER [WITHOUT name...] [PUBLIC target...] [PRIVATE target...])
#
# A library of the sources under FOLDER, a path from the project's root. WITHOUT names the files and
# subfolders that belong to other targets. The module's include path shows its own files and nothing else, so
# code can include only the modules that it links.
function(warpglass_module target folder)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "" "WITHOUT;PUBLIC;PRIVATE")
  set(home ${PROJECT_SOURCE_DIR}/${folder})
  set(root ${PROJECT_BINARY_DIR}/modules/${target})
  file(REMOVE_RECURSE ${root})
  file(MAKE_DIRECTORY ${root}/${folder})

  file(GLOB entries CONFIGURE_DEPENDS RELATIVE ${home} ${home}/*)
  list(REMOVE_ITEM entries CMakeLists.txt ${arg_WITHOUT})
  foreach(entry IN LISTS entries)
    file(CREATE_LINK ${home}/${entry} ${root}/${folder}/${entry} SYMBOLIC)
  endforeach()
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${home}/*.cpp)
  foreach(name IN LISTS arg_WITHOUT)
    file(GLOB_RECURSE excluded ${home}/${name}/*.cpp)
    list(REMOVE_ITEM sources ${home}/${name} ${excluded})
  endforeach()

  if(NOT sources)
    add_library(${target} INTERFACE)
    target_include_directories(${target} INTERFACE ${root})
    target_link_libraries(${target} INTERFACE ${arg_PUBLIC})
    return()
  endif()
  add_library(${target} STATIC ${sources})
  warpglass_unite_by_folder(${target})
  target_include_directories(${target} PUBLIC ${root})
  target_link_libraries(${target} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
  warpglass_precompile(${target})
endfunction()

# warpglass_precompile(TARGET [<header>...]). The project's own headers are never precompiled, so a file that
# forgets to include one does not compile.
function(warpglass_precompile target)
  if(WARPGLASS_PRECOMPILE)
    target_precompile_headers(${target} PRIVATE
      <algorithm> <filesystem> <functional> <map> <ranges> <stop_token> <fmt/format.h> ${ARGN})
  endif()
endfunction()

# With CMAKE_UNITY_BUILD, each folder of a target is compiled and linted as one unit. Most of the time for
# a file goes on the headers that it includes, so this makes a cold build several times faster.
function(warpglass_unite_by_folder target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    cmake_path(ABSOLUTE_PATH source)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()

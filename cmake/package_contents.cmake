# CPack reads this once for each generator. The tarball is for servers, which have no Qt.
if(CPACK_GENERATOR STREQUAL "TGZ")
  list(TRANSFORM CPACK_INSTALL_CMAKE_PROJECTS REPLACE "^ALL$" "cli")
endif()

# cmake -D program=PATH -D template=PATH -D version=X.Y.Z -D page=PATH.1 -P man_page.cmake
#
# Writes PATH.1.gz. The options and the examples come from --help, so that the two cannot differ.
cmake_minimum_required(VERSION 3.25)

function(read_help result)
  execute_process(COMMAND ${program} ${ARGN} --help OUTPUT_VARIABLE text COMMAND_ERROR_IS_FATAL ANY)
  set(${result} "${text}" PARENT_SCOPE)
endfunction()

# The text stays in quotes throughout, since it has semicolons.
function(to_roff result text)
  string(REPLACE "\\" "\\e" text "\n${text}\n")
  string(REPLACE "-" "\\-" text "${text}")
  string(REGEX REPLACE "\nUsage: [^ ]*/" "\nUsage: " text "${text}")
  string(REGEX REPLACE "\n +(warpglass[^\n]*)" "\n.IP\n\\1" text "${text}")
  string(REGEX REPLACE "(\n  [^ \n]+( [^ \n]+)*)\n     +" "\\1  " text "${text}")
  string(REGEX REPLACE "\n     +" " " text "${text}")
  string(REGEX REPLACE "\n  ([^ \n]+( [^ \n]+)*)  +" "\n.TP\n\\\\fB\\1\\\\fR\n\\\\&" text "${text}")
  string(REGEX REPLACE "\n\n+" "\n.PP\n" text "${text}")
  string(REGEX REPLACE "\n(Usage: [^\n]*)" "\n.br\n\\1\n.br" text "${text}")
  string(REGEX REPLACE "^\n(\\.br\n)?|\n(\\.PP\n)?$" "" text "${text}")
  set(${result} "${text}" PARENT_SCOPE)
endfunction()

read_help(overview)
if(overview MATCHES "\nSubcommands:(.*)\nExamples:")
  string(REGEX MATCHALL "\n  [a-z]+" commands "${CMAKE_MATCH_1}")
  list(TRANSFORM commands STRIP)
  foreach(command IN LISTS commands)
    read_help(text ${command})
    to_roff(roff "${text}")
    string(APPEND help ".SS ${command}\n${roff}\n")
  endforeach()
  string(STRIP "${help}" help)
else()
  to_roff(help "${overview}")
endif()

configure_file(${template} ${page} @ONLY)
file(ARCHIVE_CREATE OUTPUT ${page}.gz PATHS ${page} FORMAT raw COMPRESSION GZip)

# find_package(ptxgen CONFIG) and FetchContent give:
#
#   ptxgen::ptxgen    an interface target for the ready headers
#
#   ptxgen_render(<name> [SPECS <dir>...] [BUNDLED] [INSTRUCTIONS <name>...] [TARGETS <sm>...]
#                 [NAMESPACE <ns>] [INCLUDE_PREFIX <prefix>] [TEMPLATES <dir>...] [EMIT <output>...]
#                 [USED_BY <path>...] [OUT <dir>])
#                     an interface target <name> for headers that are rendered again whenever a spec changes
#
# What the call leaves out comes from the ptxgen.toml of the current source folder, if there is one.

if(CMAKE_VERSION VERSION_LESS 3.18)
  message(FATAL_ERROR "ptxgen needs CMake 3.18 or later")
endif()
cmake_policy(VERSION 3.18...3.25)

function(_ptxgen_require_cxx17 name)
  foreach(language IN ITEMS CXX CUDA HIP)
    if(CMAKE_${language}_COMPILER_LOADED)
      string(TOLOWER "${language}_std_17" feature)
      target_compile_features(${name} INTERFACE ${feature})
    endif()
  endforeach()
endfunction()

if(NOT TARGET ptxgen::ptxgen)
  get_filename_component(_ptxgen_include "${CMAKE_CURRENT_LIST_DIR}/../generated/include" ABSOLUTE)
  add_library(ptxgen::ptxgen INTERFACE IMPORTED)
  target_include_directories(ptxgen::ptxgen INTERFACE "${_ptxgen_include}")
  _ptxgen_require_cxx17(ptxgen::ptxgen)
  unset(_ptxgen_include)
  # An imported target's headers are system headers by default, and nvcc hides the hazard warnings of those.
  if(CMAKE_VERSION VERSION_GREATER_EQUAL 3.25)
    set_target_properties(ptxgen::ptxgen PROPERTIES SYSTEM OFF)
  endif()
endif()

# The command of the environment that holds this file comes before any on PATH.
find_program(PTXGEN_EXECUTABLE ptxgen
  HINTS ${_ptxgen_scripts} # from signposts/locate.cmake
    "${CMAKE_CURRENT_LIST_DIR}/../../../../../../bin" "${CMAKE_CURRENT_LIST_DIR}/../../../../../Scripts"
  DOC "The ptxgen command")

function(_ptxgen_run result)
  execute_process(COMMAND ${PTXGEN_EXECUTABLE} render ${ARGN} WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
    RESULT_VARIABLE status OUTPUT_VARIABLE output ERROR_VARIABLE errors OUTPUT_STRIP_TRAILING_WHITESPACE ENCODING UTF-8)
  if(NOT status EQUAL 0)
    # A plain message keeps `file:line:column: error:` on one line, where editors can follow it.
    message("${errors}")
    message(FATAL_ERROR "ptxgen render failed (${status})")
  elseif(errors)
    message("${errors}")
  endif()
  set(${result} "${output}" PARENT_SCOPE)
endfunction()

# The headers in `out` that ptxgen wrote. Others may lie beside them, and `ninja clean` deletes whatever is named here.
function(_ptxgen_rendered_headers result out)
  _ptxgen_run(headers ${ARGN} --list-headers)
  string(REPLACE "\n" ";" headers "${headers}")
  set(${result} "${headers}" PARENT_SCOPE)

  # The list is made again when a header or a spec comes or goes, and when the settings change.
  file(GLOB_RECURSE watched CONFIGURE_DEPENDS "${out}/include/*")
  _ptxgen_run(inputs ${ARGN} --list-inputs)
  string(REPLACE "\n" ";" inputs "${inputs}")
  foreach(input IN LISTS inputs)
    if(IS_DIRECTORY "${input}")
      file(GLOB_RECURSE watched FOLLOW_SYMLINKS CONFIGURE_DEPENDS "${input}/*.yaml" "${input}/*.yml")
    elseif(input MATCHES "[.]toml$")
      set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${input}")
    endif()
  endforeach()
endfunction()

# A build step that renders when something in its depfile has changed.
function(_ptxgen_render_on_change name out)
  set(stamp "${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${name}.ptxgen")
  # Ninja must know which headers the step may rewrite, to recompile their users in the same run.
  set(headers "")
  if(CMAKE_GENERATOR MATCHES "Ninja")
    _ptxgen_rendered_headers(headers "${out}" ${ARGN})
  endif()
  # Ninja would run a step that has no plain input a second time, so this file is one.
  add_custom_command(OUTPUT "${stamp}" BYPRODUCTS ${headers}
    DEPENDS "${CMAKE_CURRENT_FUNCTION_LIST_FILE}" DEPFILE "${stamp}.d"
    COMMAND ${PTXGEN_EXECUTABLE} render ${ARGN} --depfile "${stamp}.d" --stamp "${stamp}"
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}" COMMENT "Rendering ${name} with ptxgen" VERBATIM)
  add_custom_target(${name}_ptxgen_render ALL DEPENDS "${stamp}")
  add_dependencies(${name} ${name}_ptxgen_render)
endfunction()

# Makes the build configure again, and so render, when an input has changed or a header is gone.
function(_ptxgen_configure_on_change out)
  file(GLOB_RECURSE watched CONFIGURE_DEPENDS "${out}/include/*")
  _ptxgen_run(inputs ${ARGN} --list-inputs)
  string(REPLACE "\n" ";" inputs "${inputs}")
  foreach(input IN LISTS inputs)
    if(IS_DIRECTORY "${input}")
      file(GLOB_RECURSE input FOLLOW_SYMLINKS CONFIGURE_DEPENDS "${input}/*.yaml" "${input}/*.yml" "${input}/*.j2")
    endif()
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${input})
  endforeach()
endfunction()

# A fetched copy of ptxgen has no command of its own, and one of another version would render other headers.
function(_ptxgen_check_command)
  include("${CMAKE_CURRENT_FUNCTION_LIST_DIR}/ptxgenConfigVersion.cmake")
  set(advice "Install ptxgen ${PACKAGE_VERSION} with pip, and put it on PATH or set PTXGEN_EXECUTABLE.")
  if(NOT PTXGEN_EXECUTABLE)
    message(FATAL_ERROR "ptxgen_render needs the ptxgen command. ${advice}")
  endif()
  execute_process(COMMAND ${PTXGEN_EXECUTABLE} --version OUTPUT_VARIABLE said OUTPUT_STRIP_TRAILING_WHITESPACE)
  if(NOT said MATCHES "^ptxgen ${PACKAGE_VERSION}")
    message(FATAL_ERROR "`${PTXGEN_EXECUTABLE} --version` gives '${said}'. ${advice}")
  endif()
endfunction()

# The first render is part of configuring, so the headers exist for editors before the first build.
function(ptxgen_render name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "BUNDLED" "NAMESPACE;INCLUDE_PREFIX;OUT"
    "SPECS;INSTRUCTIONS;TARGETS;TEMPLATES;EMIT;USED_BY")
  if(arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "ptxgen_render: unknown arguments: ${arg_UNPARSED_ARGUMENTS}")
  endif()
  _ptxgen_check_command()
  if(NOT arg_OUT)
    set(arg_OUT "ptxgen/${name}")
  endif()
  get_filename_component(out "${arg_OUT}" ABSOLUTE BASE_DIR "${CMAKE_CURRENT_BINARY_DIR}")

  set(options --out "${out}")
  if(arg_BUNDLED)
    list(APPEND options --bundled)
  endif()
  set(keywords SPECS INSTRUCTIONS TARGETS NAMESPACE INCLUDE_PREFIX TEMPLATES EMIT USED_BY)
  set(flags --specs --instruction --target --namespace --include-prefix --templates --emit --used-by)
  foreach(keyword flag IN ZIP_LISTS keywords flags)
    foreach(value IN LISTS arg_${keyword})
      list(APPEND options ${flag} "${value}")
    endforeach()
  endforeach()

  _ptxgen_run(summary ${options})
  message(STATUS "ptxgen: ${summary}")
  add_library(${name} INTERFACE)
  target_include_directories(${name} INTERFACE "$<BUILD_INTERFACE:${out}/include>")
  if(NOT arg_EMIT OR "cuda" IN_LIST arg_EMIT)
    _ptxgen_require_cxx17(${name})
  endif()

  # Not every generator reads a depfile before CMake 3.21, and only one rule may claim the headers of a folder.
  get_property(claimed GLOBAL PROPERTY _PTXGEN_OUTPUT_FOLDERS)
  if(CMAKE_VERSION VERSION_LESS 3.21 OR out IN_LIST claimed)
    _ptxgen_configure_on_change("${out}" ${options})
  else()
    set_property(GLOBAL APPEND PROPERTY _PTXGEN_OUTPUT_FOLDERS "${out}")
    _ptxgen_render_on_change(${name} "${out}" ${options})
  endif()
endfunction()

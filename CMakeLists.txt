# For FetchContent and add_subdirectory. It builds nothing, and gives what find_package(ptxgen) does.

cmake_minimum_required(VERSION 3.18...3.25)
project(ptxgen LANGUAGES NONE)

include(cmake/ptxgenConfig.cmake)
# An imported target is otherwise seen only in this folder. One that find_package made earlier is left as it is.
get_target_property(made_in ptxgen::ptxgen SOURCE_DIR)
if(made_in STREQUAL CMAKE_CURRENT_SOURCE_DIR)
  set_target_properties(ptxgen::ptxgen PROPERTIES IMPORTED_GLOBAL TRUE)
endif()

# Answers find_package(ptxgen <version>). A release serves every earlier one with the same major version.

# An installed package has this folder inside it, and a checkout beside it.
set(_ptxgen_module "${CMAKE_CURRENT_LIST_DIR}/../ptxgen/__init__.py")
if(NOT EXISTS "${_ptxgen_module}")
  set(_ptxgen_module "${CMAKE_CURRENT_LIST_DIR}/../../__init__.py")
endif()
file(STRINGS "${_ptxgen_module}" _ptxgen_line REGEX "^__version__ = ")
string(REGEX MATCH "([0-9]+)(\\.[0-9]+)*" PACKAGE_VERSION "${_ptxgen_line}")
set(_ptxgen_major "${CMAKE_MATCH_1}")

set(PACKAGE_VERSION_COMPATIBLE FALSE)
if(PACKAGE_VERSION VERSION_LESS PACKAGE_FIND_VERSION)
  return()
elseif(PACKAGE_FIND_VERSION_RANGE)
  if(PACKAGE_VERSION VERSION_LESS PACKAGE_FIND_VERSION_MAX
     OR (PACKAGE_VERSION VERSION_EQUAL PACKAGE_FIND_VERSION_MAX AND PACKAGE_FIND_VERSION_RANGE_MAX STREQUAL "INCLUDE"))
    set(PACKAGE_VERSION_COMPATIBLE TRUE)
  endif()
elseif(PACKAGE_FIND_VERSION_MAJOR EQUAL _ptxgen_major)
  set(PACKAGE_VERSION_COMPATIBLE TRUE)
  if(PACKAGE_VERSION VERSION_EQUAL PACKAGE_FIND_VERSION)
    set(PACKAGE_VERSION_EXACT TRUE)
  endif()
endif()

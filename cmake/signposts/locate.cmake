# The wheel has this folder in two places where find_package looks, and from each it points to the real package.
#
#   <site-packages>/ptxgen/cmake     for CMAKE_PREFIX_PATH=<site-packages>, which scikit-build sets
#   <prefix>/share/cmake/ptxgen      for CMAKE_PREFIX_PATH=<prefix>, or an environment whose bin is on PATH

get_filename_component(_ptxgen_package "${CMAKE_CURRENT_LIST_DIR}/../_bundled/cmake" ABSOLUTE)
if(NOT EXISTS "${_ptxgen_package}")
  get_filename_component(_ptxgen_prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
  set(_ptxgen_scripts "${_ptxgen_prefix}/bin")
  if(CMAKE_HOST_WIN32)
    set(_ptxgen_scripts "${_ptxgen_prefix}/Scripts")
  endif()
  execute_process(COMMAND "${_ptxgen_scripts}/ptxgen" --cmake-dir
    RESULT_VARIABLE _ptxgen_status OUTPUT_VARIABLE _ptxgen_package OUTPUT_STRIP_TRAILING_WHITESPACE ENCODING UTF-8)
  if(NOT _ptxgen_status EQUAL 0)
    message(FATAL_ERROR "${_ptxgen_scripts}/ptxgen --cmake-dir failed (${_ptxgen_status})")
  endif()
endif()

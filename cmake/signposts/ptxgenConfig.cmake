include("${CMAKE_CURRENT_LIST_DIR}/locate.cmake")
include("${_ptxgen_package}/ptxgenConfig.cmake")

# Checking a caller's shader takes two large libraries, which an app that only runs blobs does not need.
find_path(SPIRV_CROSS_INCLUDE_DIR spirv_cross_c.h PATH_SUFFIXES spirv_cross ${vkc_required})
find_library(SPIRV_CROSS_LIBRARY spirv-cross-c-shared ${vkc_required})
find_path(SPIRV_TOOLS_INCLUDE_DIR spirv-tools/libspirv.h ${vkc_required})
find_library(SPIRV_TOOLS_LIBRARY NAMES SPIRV-Tools-shared SPIRV-Tools ${vkc_required})
if(NOT (SPIRV_CROSS_INCLUDE_DIR AND SPIRV_CROSS_LIBRARY AND SPIRV_TOOLS_INCLUDE_DIR AND SPIRV_TOOLS_LIBRARY))
  message(STATUS "The library of SPIRV-Cross or SPIRV-Tools is missing, so vkc::custom is left out")
  return()
endif()

vkc_add_room(vkc_custom BELOW vkc_compiler)
target_include_directories(vkc_custom SYSTEM PRIVATE ${SPIRV_CROSS_INCLUDE_DIR} ${SPIRV_TOOLS_INCLUDE_DIR})
target_link_libraries(vkc_custom PRIVATE ${SPIRV_CROSS_LIBRARY} ${SPIRV_TOOLS_LIBRARY})
vkc_add_library(custom ROOMS vkc_custom LINKS ${SPIRV_CROSS_LIBRARY} ${SPIRV_TOOLS_LIBRARY})

# Checking a caller's shader takes two large libraries, which an app that only runs blobs does not need.
vkc_add_room(vkc_custom BELOW vkc_compiler)
add_library(vkc::custom ALIAS vkc_custom)

find_path(SPIRV_CROSS_INCLUDE_DIR spirv_cross_c.h PATH_SUFFIXES spirv_cross REQUIRED)
find_library(SPIRV_CROSS_LIBRARY spirv-cross-c-shared REQUIRED)
find_path(SPIRV_TOOLS_INCLUDE_DIR spirv-tools/libspirv.h REQUIRED)
find_library(SPIRV_TOOLS_LIBRARY NAMES SPIRV-Tools-shared SPIRV-Tools REQUIRED)
target_include_directories(vkc_custom SYSTEM PRIVATE ${SPIRV_CROSS_INCLUDE_DIR} ${SPIRV_TOOLS_INCLUDE_DIR})
target_link_libraries(vkc_custom PRIVATE ${SPIRV_CROSS_LIBRARY} ${SPIRV_TOOLS_LIBRARY})

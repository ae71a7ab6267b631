# Unlike vkc itself, an app usually links the Vulkan loader.
find_library(VULKAN_LOADER NAMES vulkan vulkan-1 HINTS ENV VULKAN_SDK PATH_SUFFIXES lib)
if(NOT VULKAN_LOADER)
  message(STATUS "There is no Vulkan loader to link, so vkc-live and the examples that draw are left out")
  return()
endif()

include(${PROJECT_SOURCE_DIR}/cmake/glsl.cmake)
add_library(vkc_engine STATIC engine.cpp resources.cpp)
target_include_directories(vkc_engine PUBLIC .)
target_link_libraries(vkc_engine PUBLIC vkc_runtime ${VULKAN_LOADER} PRIVATE vkc_runtime_private)
vkc_warnings(vkc_engine)

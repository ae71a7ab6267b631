vkc_add_room(vkc_runtime)

# Only Vulkan's headers are needed: the loader is opened at run time, or is the caller's.
find_path(VULKAN_HEADERS vulkan/vulkan_core.h REQUIRED HINTS ENV VULKAN_SDK PATH_SUFFIXES include)
target_include_directories(vkc_runtime SYSTEM PUBLIC ${VULKAN_HEADERS})
find_path(SPIRV_HEADERS spirv/unified1/spirv.hpp REQUIRED HINTS ENV VULKAN_SDK PATH_SUFFIXES include)
target_include_directories(vkc_runtime SYSTEM PRIVATE ${SPIRV_HEADERS})
target_link_libraries(vkc_runtime PRIVATE vkc_shaders ${CMAKE_DL_LIBS} Threads::Threads)

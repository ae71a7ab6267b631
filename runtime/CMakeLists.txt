vkc_add_room(vkc_runtime)

# Debian ships volk as source. It loads Vulkan at run time, so nothing links against the loader.
find_path(VOLK_DIR volk.c REQUIRED)
target_sources(vkc_runtime PRIVATE ${VOLK_DIR}/volk.c)
target_include_directories(vkc_runtime_private SYSTEM INTERFACE ${VOLK_DIR})
find_package(Threads REQUIRED)
target_link_libraries(vkc_runtime PRIVATE ${CMAKE_DL_LIBS} Threads::Threads)

add_library(vkc_example_support STATIC support.cpp)
target_link_libraries(vkc_example_support PUBLIC vkc::vkc vkc::onnx PRIVATE vkc_tools vkc_tools_private)
vkc_warnings(vkc_example_support)

# NAME.cpp becomes the target example_NAME and the program build/examples/NAME.
file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
list(REMOVE_ITEM sources support.cpp)
if(NOT TARGET vkc_engine)
  list(REMOVE_ITEM sources renderer.cpp terrain.cpp)
endif()
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  add_executable(example_${name} ${source})
  target_link_libraries(example_${name} PRIVATE vkc_example_support)
  set_target_properties(example_${name} PROPERTIES
    OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  vkc_warnings(example_${name})
endforeach()
target_link_libraries(example_custom_shader PRIVATE vkc::custom)

# This belongs to a project of its own, which the tests build. A target here gives the lint its flags.
add_library(example_app OBJECT EXCLUDE_FROM_ALL app/mask.cpp)
target_link_libraries(example_app PRIVATE vkc::onnx)

# Debian has Android's header for assets, which is all of Android that this needs to compile.
find_path(ANDROID_HEADERS android/asset_manager.h PATH_SUFFIXES android)
if(ANDROID_HEADERS)
  add_library(example_android OBJECT android/segmenter.cpp)
  target_include_directories(example_android SYSTEM PRIVATE ${ANDROID_HEADERS})
  target_link_libraries(example_android PRIVATE vkc::vkc)
  vkc_warnings(example_android)
endif()

if(TARGET vkc_engine)
  target_link_libraries(example_renderer PRIVATE vkc_engine)
  target_link_libraries(example_terrain PRIVATE vkc_engine)
  vkc_embed_glsl(example_renderer
    shaders/screen.vert shaders/picture.frag shaders/mask.frag shaders/box.vert shaders/box.frag)
  vkc_embed_glsl(example_terrain shaders/screen.vert shaders/picture.frag shaders/waves.comp)
endif()

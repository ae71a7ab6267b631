if(NOT CMAKE_CROSSCOMPILING)
  find_package(CLI11 REQUIRED)
  find_package(nlohmann_json REQUIRED)
endif()
find_path(STB_INCLUDE_DIR stb_image.h PATH_SUFFIXES stb REQUIRED)
find_library(STB_LIBRARY stb REQUIRED)

add_subdirectory(blobs_only)
set(importer vkc_blobs_only)
if(TARGET vkc_onnx)
  set(importer vkc_onnx)
endif()

# Everything but main() and what draws is a library, so that tests can link it.
vkc_add_room(vkc_tools BELOW ${importer})
get_target_property(sources vkc_tools SOURCES)
list(REMOVE_ITEM sources ${CMAKE_CURRENT_SOURCE_DIR}/main.cpp)
list(FILTER sources EXCLUDE REGEX "/tools/(blobs_only|engine|live)/[^/]+$")
set_target_properties(vkc_tools PROPERTIES SOURCES "${sources}")
target_include_directories(vkc_tools SYSTEM PRIVATE ${STB_INCLUDE_DIR})
target_link_libraries(vkc_tools PRIVATE nlohmann_json::nlohmann_json ${STB_LIBRARY})
include(picture/page.cmake)
vkc_embed_page()

add_library(vkc_main OBJECT main.cpp)
target_link_libraries(vkc_main PUBLIC vkc_tools vkc_tools_private PRIVATE CLI11::CLI11)
target_compile_definitions(vkc_main PRIVATE VKC_VERSION="${PROJECT_VERSION}")
vkc_warnings(vkc_main)

add_executable(vkc live/hand_over.cpp)
target_link_libraries(vkc PRIVATE vkc_main)
vkc_warnings(vkc)

add_subdirectory(engine)
add_subdirectory(live)

# Only the two commands define what it calls, so no other program may be made to link it.
set_source_files_properties(commands/live.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
# These two are mostly header-only libraries, run once, and take far longer to optimise than to run.
set_source_files_properties(main.cpp formats/json.cpp PROPERTIES COMPILE_OPTIONS -O0 SKIP_UNITY_BUILD_INCLUSION ON)

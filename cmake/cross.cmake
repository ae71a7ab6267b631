# What a build for another system takes from the host. The host's libraries are for the wrong system, but these
# have all their code in portable headers, so no sysroot needs to hold them. Each is copied to a folder of its own,
# because the folder that it came from also has the headers of the host's C library.

# FlatBuffers' headers must be those of the flatc that writes the code, so its prefix is searched first.
find_program(FLATC flatc REQUIRED)

# vkc_copy_host_headers(VARIABLE name...): sets VARIABLE to a folder with these files or folders, and no others.
function(vkc_copy_host_headers variable first)
  cmake_path(GET FLATC PARENT_PATH programs)
  find_path(VKC_HOST_${variable} ${first} HINTS ${programs}/../include REQUIRED NO_CMAKE_FIND_ROOT_PATH
    DOC "The host's folder that holds ${first}")
  set(copy ${PROJECT_BINARY_DIR}/host_headers/${first})
  foreach(name IN ITEMS ${first} ${ARGN})
    if(EXISTS ${VKC_HOST_${variable}}/${name})
      file(REAL_PATH ${VKC_HOST_${variable}}/${name} original)
      file(COPY ${original} DESTINATION ${copy})
    endif()
  endforeach()
  set(${variable} ${copy} PARENT_SCOPE)
endfunction()

# vkc_import_host_library(TARGET FOLDER [library...]): in place of a package's target, unless the app has that.
function(vkc_import_host_library target folder)
  if(NOT TARGET ${target})
    vkc_copy_host_headers(${folder}_INCLUDE_DIR ${folder})
    add_library(${target} INTERFACE IMPORTED)
    target_include_directories(${target} INTERFACE ${${folder}_INCLUDE_DIR})
    target_link_libraries(${target} INTERFACE ${ARGN})
  endif()
endfunction()

# vkc_compile_host_headers(TARGET FOLDER CODE)
function(vkc_compile_host_headers target folder code)
  file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/${target}.cpp CONTENT "${code}")
  add_library(${target} STATIC ${PROJECT_BINARY_DIR}/generated/${target}.cpp)
  target_include_directories(${target} SYSTEM PRIVATE ${PROJECT_BINARY_DIR}/host_headers/${folder})
endfunction()

vkc_copy_host_headers(FLATBUFFERS_INCLUDE_DIR flatbuffers)
vkc_copy_host_headers(XXHASH_INCLUDE_DIR xxhash.h)
vkc_copy_host_headers(SPIRV_HEADERS spirv)
if(NOT ANDROID)  # The NDK has its own.
  vkc_copy_host_headers(VULKAN_HEADERS vulkan vk_video)
endif()

if(NOT TARGET fmt::fmt)
  # Used header-only, all of it would be compiled again in every source file.
  vkc_compile_host_headers(vkc_fmt fmt [[
#include <fmt/format-inl.h>
namespace fmt::detail {
template thousands_sep_result<char> thousands_sep_impl<char>(locale_ref);
template char decimal_point_impl<char>(locale_ref);
}
]])
  # The templates that other files link to must exist as functions.
  target_compile_options(vkc_fmt PRIVATE -fno-inline)
  vkc_import_host_library(fmt::fmt fmt vkc_fmt)
endif()

if(VKC_BUILD_TOOLS)
  vkc_import_host_library(CLI11::CLI11 CLI)
  vkc_import_host_library(nlohmann_json::nlohmann_json nlohmann)
  vkc_copy_host_headers(STB_INCLUDE_DIR stb)
  string(APPEND STB_INCLUDE_DIR /stb)
  vkc_compile_host_headers(vkc_stb stb [[
#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STB_TRUETYPE_IMPLEMENTATION
#include <stb/stb_image.h>
#include <stb/stb_image_write.h>
#include <stb/stb_truetype.h>
]])
  set(STB_LIBRARY vkc_stb)
endif()

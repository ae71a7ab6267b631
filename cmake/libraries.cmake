# The libraries as an app gets them. They are made from the rooms' object files, so nothing is compiled twice.

# Elsewhere the C++ library is linked into an app whole, and what is shared is the C API.
set(vkc_forms static)
if(CMAKE_SYSTEM_NAME STREQUAL Linux)
  list(APPEND vkc_forms shared)
endif()

# vkc_write_exports(FILE): a linker script that keeps what the public headers define. Visibility alone would also
# keep the standard library's templates, and the private classes that those headers name as friends.
function(vkc_write_exports script)
  set(include ${PROJECT_SOURCE_DIR}/*/include/vkc)
  file(GLOB headers CONFIGURE_DEPENDS ${include}/*.h ${include}/*/*.h)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${headers})
  set(names "")
  foreach(header IN LISTS headers)
    file(READ ${header} text)
    string(REGEX REPLACE "\\[\\[nodiscard]] " "" text "${text}")
    string(REGEX MATCHALL "\n(class|struct) [A-Za-z0-9]+ [{:f]|[ *&][a-z_0-9]+\\(" found "${text}")
    list(APPEND names ${found})
  endforeach()
  list(REMOVE_DUPLICATES names)
  set(patterns "_ZN3vkc[a-z]*;")  # The operators.
  foreach(found IN LISTS names)
    string(REGEX REPLACE "^(\n[a-z]+)?[ *&]([A-Za-z_0-9]+).*" "\\2" name "${found}")
    string(LENGTH ${name} length)
    string(APPEND patterns "\n_ZN3vkc${length}${name}*;")
    if(name MATCHES "^[A-Z]")
      string(APPEND patterns " _ZN[KRO]3vkc${length}${name}*; _ZNK[RO]3vkc${length}${name}*;")
    endif()
  endforeach()
  file(CONFIGURE OUTPUT ${script} CONTENT "{ global: ${patterns}\nlocal: *; };\n")
endfunction()
set(vkc_exports ${PROJECT_BINARY_DIR}/generated/exports.map)
vkc_write_exports(${vkc_exports})

include(CheckLinkerFlag)
set(vkc_packed_relocations LINKER:-z,pack-relative-relocs,--fatal-warnings)
check_linker_flag(CXX ${vkc_packed_relocations} VKC_PACKS_RELOCATIONS)

# vkc_add_library(PART ROOMS top room... [LINKS library...]): vkc::PART, and a target NAME_FORM for each form.
function(vkc_add_library part)
  cmake_parse_arguments(PARSE_ARGV 1 library "" "" "ROOMS;LINKS")
  string(REPLACE vkc_vkc vkc name vkc_${part})
  list(GET library_ROOMS 0 top)
  list(TRANSFORM library_ROOMS REPLACE ".+" "$<TARGET_OBJECTS:\\0>" OUTPUT_VARIABLE objects)
  foreach(form IN LISTS vkc_forms)
    string(TOUPPER ${form} type)
    add_library(${name}_${form} ${type} ${objects})
    set_target_properties(${name}_${form} PROPERTIES
      OUTPUT_NAME ${name} EXPORT_NAME ${part} LINKER_LANGUAGE CXX
      ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
    target_compile_features(${name}_${form} INTERFACE cxx_std_20)
    target_include_directories(${name}_${form} INTERFACE
      "$<BUILD_INTERFACE:$<TARGET_PROPERTY:${top},INTERFACE_INCLUDE_DIRECTORIES>>")
    if(NOT part STREQUAL vkc)
      target_link_libraries(${name}_${form} INTERFACE vkc_${form})
    endif()
  endforeach()
  target_link_libraries(${name}_static PRIVATE ${library_LINKS})

  if(TARGET ${name}_shared)
    # libvkc.so exports no private symbol, so the libraries above it take a hidden copy of the rooms below them.
    # That is sound because vkc has no global state, and tells primitives apart by name and not by address.
    target_link_libraries(${name}_shared PRIVATE ${top})
    target_link_options(${name}_shared PRIVATE
      LINKER:--exclude-libs,ALL,--gc-sections,--version-script=${vkc_exports})
    if(VKC_PACKS_RELOCATIONS)
      target_link_options(${name}_shared PRIVATE ${vkc_packed_relocations})
    endif()
    set_target_properties(${name}_shared PROPERTIES LINK_DEPENDS ${vkc_exports}
      VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
  endif()

  # vkc's own programs also call private functions, so they link the rooms.
  if(BUILD_SHARED_LIBS AND TARGET ${name}_shared AND NOT PROJECT_IS_TOP_LEVEL)
    set(top ${name}_shared)
  endif()
  add_library(vkc::${part} ALIAS ${top})
endfunction()

# The Python package. It can be imported from the folder python/ of the build, and pip makes a wheel of it.
if(NOT Python_EXECUTABLE AND EXISTS ${PROJECT_SOURCE_DIR}/build/venv/bin/python)
  set(Python_EXECUTABLE ${PROJECT_SOURCE_DIR}/build/venv/bin/python)
endif()
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
find_package(nanobind CONFIG)
if(NOT nanobind_FOUND)
  message(FATAL_ERROR "expected nanobind in ${Python_EXECUTABLE}, found none; run scripts/setup python")
endif()

set(package ${PROJECT_BINARY_DIR}/python/vkc)
nanobind_add_module(vkc_python NB_SUPPRESS_WARNINGS
  native/argument.cpp native/functions.cpp native/module.cpp)
set_target_properties(vkc_python PROPERTIES OUTPUT_NAME _native LIBRARY_OUTPUT_DIRECTORY ${package})
target_link_libraries(vkc_python PRIVATE vkc_onnx vkc_onnx_private)
target_compile_definitions(vkc_python PRIVATE VKC_VERSION="${PROJECT_VERSION}")
vkc_warnings(vkc_python)
if(CMAKE_SYSTEM_NAME STREQUAL Linux)
  # Another module in the process may hold its own vkc or protobuf messages.
  target_link_options(vkc_python PRIVATE LINKER:--exclude-libs,ALL)
endif()

# The module only hands arguments on, so a test build does not wait for the optimiser.
if(NOT SKBUILD)
  target_compile_options(vkc_python PRIVATE -O0)
  target_compile_options(nanobind-static PRIVATE -O0)
endif()
vkc_batch_sources(vkc_python)
vkc_batch_sources(nanobind-static)

file(MAKE_DIRECTORY ${package})
file(GLOB python_files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/vkc vkc/*.py vkc/*.pyi vkc/py.typed)
foreach(name IN LISTS python_files)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/vkc/${name} ${package}/${name} SYMBOLIC COPY_ON_ERROR)
endforeach()

if(SKBUILD)
  install(TARGETS vkc_python LIBRARY DESTINATION vkc COMPONENT python)
  install(PROGRAMS $<TARGET_FILE:vkc> DESTINATION ${SKBUILD_SCRIPTS_DIR} COMPONENT python)
endif()

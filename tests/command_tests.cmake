# The tests that drive the vkc command from outside.

set(python ${PROJECT_SOURCE_DIR}/build/venv/bin/python)
set(vkc $<TARGET_FILE:vkc>)
add_test(NAME setup COMMAND ${PROJECT_SOURCE_DIR}/scripts/setup layers test)
set_tests_properties(setup PROPERTIES FIXTURES_SETUP python)

# vkc_add_command_test(NAME FIXTURE command...)
function(vkc_add_command_test name fixture)
  add_test(NAME ${name} COMMAND ${ARGN} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES FIXTURES_REQUIRED "python;${fixture}" ENVIRONMENT VKC=${vkc})
endfunction()

# vkc_add_long_test(NAME PURPOSE PATH): pytest after `scripts/setup PURPOSE`, only under `ctest -C long`.
function(vkc_add_long_test name purpose path)
  add_test(NAME ${name} CONFIGURATIONS long WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
    COMMAND sh -c "scripts/setup ${purpose} && \"$0\" -m pytest -q ${path}" ${python})
  set_tests_properties(${name} PROPERTIES
    FIXTURES_REQUIRED python TIMEOUT 3600 ENVIRONMENT "VKC=${vkc};VKC_CORPUS=${corpus}")
endfunction()

# vkc_add_conformance(SUITE FIXTURE [argument...]): both back ends, each against its list of passing cases.
function(vkc_add_conformance suite fixture)
  foreach(backend IN ITEMS cpu vulkan)
    vkc_add_command_test(conformance_${suite}_${backend} ${fixture} ${python} tests/conformance/check.py
      ${vkc} tests/conformance/${suite}_${backend}.txt --backend ${backend} --validate ${ARGN})
  endforeach()
endfunction()

# Starts a Python that loads vkc's libraries; see tools/hosting.py. Python and Mono never free all that they hold,
# and Mono handles its own segmentation faults.
set(as_host ${CMAKE_COMMAND} -E env)
if(CMAKE_CXX_FLAGS MATCHES "-fsanitize=address")
  execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=libclang_rt.asan-${CMAKE_SYSTEM_PROCESSOR}.so
    OUTPUT_VARIABLE sanitizer_runtime OUTPUT_STRIP_TRAILING_WHITESPACE)
  list(APPEND as_host LD_PRELOAD=${sanitizer_runtime} VKC_SANITIZER_RUNTIME=${sanitizer_runtime}
    ASAN_OPTIONS=detect_leaks=0:handle_segv=0:use_sigaltstack=0)
endif()

set(corpus ../shared)
if(DEFINED ENV{VKC_CORPUS})
  set(corpus $ENV{VKC_CORPUS})
endif()
cmake_path(ABSOLUTE_PATH corpus BASE_DIRECTORY ${PROJECT_SOURCE_DIR} NORMALIZE)
if(EXISTS ${corpus}/onnx-scope.txt)
  set(scope --scope ${corpus}/onnx-scope.txt)
endif()

vkc_add_command_test(command_line python ${python} -m pytest -q tests/tools --ignore-glob "*/test_corpus*.py")
vkc_add_command_test(public_api python ${python} -m pytest -q tests/api)
if(TARGET vkc-live)
  vkc_add_command_test(live python ${python} -m pytest -q tests/live --ignore-glob "*/test_corpus*.py")
endif()
if(VKC_INSTALL)
  vkc_add_command_test(package python ${python} -m pytest -q tests/package --ignore-glob "*/test_corpus*.py")
endif()
vkc_add_conformance(node python ${scope})

set(with_package ${as_host} PYTHONPATH=${PROJECT_BINARY_DIR}/python VKC_CORPUS=${corpus})
if(TARGET vkc_python)
  vkc_add_command_test(python_package python ${with_package} ${python} -m pytest -q tests/python
    --ignore-glob "*/test_corpus*.py")
endif()
# The manual's commands name the system's compiler, which cannot link to sanitized libraries.
if(VKC_INSTALL AND TARGET vkc_python AND TARGET vkc-live AND NOT sanitizer_runtime)
  vkc_add_command_test(manual python ${with_package} GALLIVM_PERF=nopt ${python} -m pytest -q tests/manual)
endif()
vkc_add_long_test(page_in_browser browser tests/browser)

add_executable(vkc_convert_images images/libraries/convert.cpp)
target_link_libraries(vkc_convert_images PRIVATE vkc::vkc)
vkc_warnings(vkc_convert_images)
vkc_add_command_test(image_libraries python
  ${CMAKE_COMMAND} -E env VKC_CONVERT=$<TARGET_FILE:vkc_convert_images> ${python} -m pytest -q tests/images/libraries)

file(GLOB example_checks CONFIGURE_DEPENDS examples/test_*.py)
foreach(check IN LISTS example_checks)
  cmake_path(GET check STEM stem)
  if(EXISTS ${corpus}/models/manifest.json OR NOT stem MATCHES "^test_corpus_")
    string(REGEX REPLACE "^test_(corpus_)?" example_ name ${stem})
    vkc_add_command_test(${name} python ${CMAKE_COMMAND} -E env VKC_CORPUS=${corpus} ${python} -m pytest -q ${check})
  endif()
endforeach()

include(bounds/tests.cmake)
include(c_api/tests.cmake)
include(platforms/tests.cmake)

if(NOT EXISTS ${corpus}/models/manifest.json)
  message(STATUS "No test corpus in ${corpus}, so the tests on real models are left out")
  return()
endif()

set(generated ${PROJECT_BINARY_DIR}/corpus)
vkc_add_command_test(make_models python ${python} ${corpus}/tools/make_model_tests.py ${generated}/models)
vkc_add_command_test(make_cases python ${python} ${corpus}/cases/make_cases.py ${generated}/cases)
set_tests_properties(make_models PROPERTIES FIXTURES_SETUP models)
set_tests_properties(make_cases PROPERTIES FIXTURES_SETUP cases)
vkc_add_conformance(models models --cases ${generated}/models)
vkc_add_conformance(cases cases --cases ${generated}/cases --atol 1e-4)

vkc_add_command_test(deeplab python
  ${CMAKE_COMMAND} -E env VKC_CORPUS=${corpus} ${python} -m pytest -q tests/tools/test_corpus.py)
# Not on the condition that vkc-live was built, so that CI fails without it.
vkc_add_command_test(live_on_photos python
  ${CMAKE_COMMAND} -E env VKC_CORPUS=${corpus} ${python} -m pytest -q tests/live/test_corpus.py)
# Likewise for the Python module.
vkc_add_command_test(python_deeplab python ${with_package} ${python} -m pytest -q tests/python/test_corpus.py)
vkc_add_long_test(python_installed lint tests/python/test_corpus_installed.py)
vkc_add_command_test(three_sizes models
  ${CMAKE_COMMAND} -E env VKC_MODEL_CASES=${generated}/models ${python} -m pytest -q tests/tools/test_corpus_sizes.py)

add_executable(vkc_chunked_models frames/corpus/chunked_models_test.cpp frames/streams.cpp)
target_link_libraries(vkc_chunked_models PRIVATE vkc_test_support vkc_tools vkc_tools_private)
target_compile_options(vkc_chunked_models PRIVATE -O0)
vkc_warnings(vkc_chunked_models)
vkc_add_command_test(chunked_models models ${CMAKE_COMMAND} -E env VKC_MODEL_CASES=${generated}/models
  ${corpus}/tools/with-driver lavapipe26 $<TARGET_FILE:vkc_chunked_models>)

set(models deeplabv3_mnv2_257 selfie_seg bodypix_050 yolox_nano squeezenet_fp16 mnist_cntk)
list(TRANSFORM models PREPEND ${generated}/models/)
set(flags_on_swiftshader --floor)
foreach(driver IN ITEMS lavapipe lavapipe26 swiftshader)
  vkc_add_command_test(models_on_${driver} models
    ${corpus}/tools/with-driver ${driver} ${vkc} test --validate ${flags_on_${driver}} ${models})
endforeach()

add_test(NAME cooperative_matrices
  COMMAND ${corpus}/tools/with-driver lavapipe26 $<TARGET_FILE:vkc_kernels_tests> --no-skip -tc=cooperative*)

# Too slow for every change, so these run only with `ctest -C drivers`.
add_test(NAME all_models_on_the_floor CONFIGURATIONS drivers COMMAND ${vkc} test --floor --validate ${generated}/models)
set_tests_properties(all_models_on_the_floor PROPERTIES FIXTURES_REQUIRED "python;models" TIMEOUT 3600)
foreach(driver IN ITEMS lavapipe26 swiftshader)
  foreach(suite IN ITEMS models cases)
    add_test(NAME all_${suite}_on_${driver} CONFIGURATIONS drivers
      COMMAND ${corpus}/tools/with-driver ${driver} ${vkc} test ${generated}/${suite} --atol 1e-4)
    set_tests_properties(all_${suite}_on_${driver} PROPERTIES FIXTURES_REQUIRED "python;${suite}" TIMEOUT 3600)
  endforeach()
endforeach()

# A .tar.gz of everything, and two .deb files: vkc-live is apart, as it brings FFmpeg and a window system.
set(CPACK_GENERATOR DEB TGZ)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The vkc authors <vkc@example.invalid>" CACHE STRING "The maintainer of the packages")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "ONNX models on the GPU through Vulkan")
set(CPACK_PACKAGE_FILE_NAME vkc-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/debian.cmake)
set(CPACK_COMPONENTS_ALL vkc)
if(TARGET vkc-live)
  list(APPEND CPACK_COMPONENTS_ALL vkc-live)
endif()

set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)

set(CPACK_DEBIAN_VKC_PACKAGE_NAME vkc)
set(CPACK_DEBIAN_VKC_DESCRIPTION
  "vkc compiles a model with its pre- and post-processing, and runs it within a\ntime budget for each frame. \
This has the command, the C++ and C libraries,\ntheir headers and the manual.")
# These are opened at run time, so dpkg-shlibdeps cannot see them.
set(CPACK_DEBIAN_VKC_PACKAGE_DEPENDS "libvulkan1, mesa-vulkan-drivers | vulkan-icd, fonts-dejavu-core")
# For vkc/vulkan.h, for --validate, and to link the static libraries.
set(CPACK_DEBIAN_VKC_PACKAGE_SUGGESTS
  "vkc-live, libvulkan-dev, vulkan-validationlayers, libfmt-dev, libprotobuf-dev, libspirv-cross-c-shared-dev, spirv-tools")

set(CPACK_DEBIAN_VKC-LIVE_PACKAGE_NAME vkc-live)
set(CPACK_DEBIAN_VKC-LIVE_DESCRIPTION
  "This adds the command \"vkc live\", which shows a model's results over a camera,\na video or photos.")
set(CPACK_DEBIAN_VKC-LIVE_PACKAGE_DEPENDS "vkc (= ${PROJECT_VERSION})")
include(CPack)
